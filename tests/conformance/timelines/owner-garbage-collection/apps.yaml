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
        sim/shutdown: 25s
    spec:
      containers:
      - name: main
        image: big:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 200
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kept
spec:
  selector:
    matchLabels:
      app: kept
  template:
    metadata:
      labels:
        app: kept
      annotations:
        sim/startup: 1s
        sim/shutdown: 12s
    spec:
      containers:
      - name: main
        image: kept:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 3
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenant
  namespace: team
spec:
  selector:
    matchLabels:
      app: tenant
  template:
    metadata:
      labels:
        app: tenant
      annotations:
        sim/startup: 1s
        sim/shutdown: 14s
    spec:
      containers:
      - name: main
        image: tenant:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 3
