apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
      annotations:
        sim/startup: 1s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      nodeSelector:
        disk: ssd
  replicas: 3
  strategy:
    rollingUpdate:
      maxSurge: 100%
      maxUnavailable: 0
