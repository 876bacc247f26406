apiVersion: apps/v1
kind: Deployment
metadata:
  name: train
spec:
  selector:
    matchLabels:
      app: train
  template:
    metadata:
      labels:
        app: train
      annotations:
        sim/startup: 1s
        sim/shutdown: 12s
    spec:
      containers:
      - name: main
        image: train:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      resourceClaims:
      - name: gpu
        resourceClaimTemplateName: one-gpu
  replicas: 6
