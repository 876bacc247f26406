apiVersion: apps/v1
kind: Deployment
metadata:
  name: low
spec:
  selector:
    matchLabels:
      app: low
  template:
    metadata:
      labels:
        app: low
      annotations:
        sim/startup: 1s
        sim/shutdown: 20s
    spec:
      containers:
      - name: main
        image: low:v1
        resources:
          requests:
            cpu: '4'
            memory: 64Mi
      nodeSelector:
        kubernetes.io/hostname: n1
  replicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: some
spec:
  selector:
    matchLabels:
      app: some
  template:
    metadata:
      labels:
        app: some
      annotations:
        sim/startup: 1s
        sim/shutdown: 28s
    spec:
      containers:
      - name: main
        image: some:v1
        resources:
          requests:
            cpu: '4'
            memory: 64Mi
      nodeSelector:
        kubernetes.io/hostname: n2
      priorityClassName: some
  replicas: 1
