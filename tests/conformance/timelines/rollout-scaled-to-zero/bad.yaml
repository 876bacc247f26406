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
        sim/startup: never
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: web:v2
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 4
  progressDeadlineSeconds: 20
