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
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: agent:v1
        resources:
          requests:
            cpu: '1'
            memory: 64Mi
      priorityClassName: high
      nodeSelector:
        role: edge
