apiVersion: batch/v1
kind: Job
metadata:
  name: one
spec:
  completions: 3
  parallelism: 3
  completionMode: Indexed
  template:
    metadata:
      labels:
        app: one
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
        sim/run-for: 12s
    spec:
      containers:
      - name: main
        image: one:v1
        resources:
          requests:
            cpu: '3'
            memory: 64Mi
      restartPolicy: Never
      nodeSelector:
        kubernetes.io/hostname: n1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: two
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        app: two
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
        sim/run-for: 12s
    spec:
      containers:
      - name: main
        image: two:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
      nodeSelector:
        kubernetes.io/hostname: n2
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
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests:
            cpu: '5'
            memory: 64Mi
  replicas: 1
