apiVersion: apps/v1
kind: Deployment
metadata:
  name: big
spec:
  selector:
    matchLabels:
      app: big
  template:
    metadata:
      labels:
        app: big
      annotations:
        sim/startup: 1s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: big:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      schedulingGates:
      - name: example.com/hold
  replicas: 600
  progressDeadlineSeconds: 40
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: small
spec:
  selector:
    matchLabels:
      app: small
  template:
    metadata:
      labels:
        app: small
      annotations:
        sim/startup: 35s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: small:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 0
