apiVersion: apps/v1
kind: Deployment
metadata:
  name: vip
spec:
  selector:
    matchLabels:
      app: vip
  template:
    metadata:
      labels:
        app: vip
      annotations:
        sim/startup: 1s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: vip:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      priorityClassName: high
  replicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: scavenger
spec:
  selector:
    matchLabels:
      app: scavenger
  template:
    metadata:
      labels:
        app: scavenger
      annotations:
        sim/startup: 1s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: scavenger:v1
  replicas: 5
---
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
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 4
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fourth
spec:
  selector:
    matchLabels:
      app: fourth
  template:
    metadata:
      labels:
        app: fourth
      annotations:
        sim/startup: 1s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: fourth:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 1
