apiVersion: batch/v1
kind: Job
metadata:
  name: endless
spec:
  parallelism: 3
  template:
    metadata:
      labels:
        app: endless
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: endless:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
---
apiVersion: batch/v1
kind: Job
metadata:
  name: bounded
spec:
  activeDeadlineSeconds: 72
  template:
    metadata:
      labels:
        app: bounded
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: bounded:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
---
apiVersion: batch/v1
kind: Job
metadata:
  name: queue
spec:
  parallelism: 2
  template:
    metadata:
      labels:
        app: queue
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
        sim/run-for: 32s
    spec:
      containers:
      - name: main
        image: queue:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: OnFailure
