apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
spec:
  selector:
    matchLabels:
      app: cache
  template:
    metadata:
      labels:
        app: cache
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: cache:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      nodeSelector:
        kubernetes.io/hostname: n2
  replicas: 1
