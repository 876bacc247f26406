apiVersion: apps/v1
kind: Deployment
metadata:
  name: kept
spec:
  selector:
    matchLabels:
      app: kept
  template:
    metadata:
      labels:
        app: kept
      annotations:
        sim/startup: 1s
        sim/shutdown: 12s
    spec:
      containers:
      - name: main
        image: kept:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 2
