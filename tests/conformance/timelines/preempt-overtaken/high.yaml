apiVersion: apps/v1
kind: Deployment
metadata:
  name: high
spec:
  selector:
    matchLabels:
      app: high
  template:
    metadata:
      labels:
        app: high
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: high:v1
        resources:
          requests:
            cpu: '4'
            memory: 64Mi
      priorityClassName: high
  replicas: 1
