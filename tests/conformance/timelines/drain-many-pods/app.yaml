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
        sim/startup: 1s
        sim/shutdown: 40s
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      terminationGracePeriodSeconds: 60
      nodeSelector:
        kubernetes.io/hostname: n1
  replicas: 100
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: db
spec:
  selector:
    matchLabels:
      app: db
  template:
    metadata:
      labels:
        app: db
      annotations:
        sim/startup: 1s
        sim/shutdown: 25s
    spec:
      containers:
      - name: main
        image: db:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      nodeSelector:
        kubernetes.io/hostname: n2
  replicas: 1
