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
        sim/startup: 10s
        sim/shutdown: 18s
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 3
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  maxUnavailable: 1
