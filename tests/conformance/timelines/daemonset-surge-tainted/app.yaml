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
        sim/startup: 10s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: agent:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  updateStrategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
