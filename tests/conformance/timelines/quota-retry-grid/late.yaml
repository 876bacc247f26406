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
        sim/startup: 0s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 1
---
apiVersion: apps/v1
kind: StatefulSet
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
        sim/startup: 0s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: db:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 1
---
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
        sim/startup: 0s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: agent:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      nodeSelector:
        kubernetes.io/hostname: n1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: work
spec:
  template:
    metadata:
      labels:
        app: work
      annotations:
        sim/startup: 0s
        sim/shutdown: 0s
        sim/run-for: 10m
        sim/exit-code: '0'
    spec:
      containers:
      - name: main
        image: work:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
