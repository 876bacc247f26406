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
        sim/startup: 13s
        sim/shutdown: 13s
    spec:
      containers:
      - name: main
        image: agent:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
