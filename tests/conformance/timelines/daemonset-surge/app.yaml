apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      labels:
        app: agent
      annotations:
        sim/startup: 12s
        sim/shutdown: 12s
    spec:
      containers:
      - name: main
        image: agent:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  minReadySeconds: 12
  updateStrategy:
    rollingUpdate:
      maxSurge: 30%
      maxUnavailable: 0
