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
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 2
      maxUnavailable: 0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: solo
spec:
  selector:
    matchLabels:
      app: solo
  template:
    metadata:
      labels:
        app: solo
      annotations:
        sim/startup: 10s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: solo:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 2
  strategy:
    type: Recreate
