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
        sim/startup: 2s
        sim/shutdown: 0s
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests:
            cpu: 10m
            memory: 64Mi
  replicas: 200
