apiVersion: batch/v1
kind: Job
metadata:
  name: batch
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        app: batch
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
        sim/run-for: 30s
    spec:
      containers:
      - name: main
        image: batch:v1
        resources:
          requests:
            cpu: '1'
            memory: 64Mi
      restartPolicy: OnFailure
---
apiVersion: batch/v1
kind: Job
metadata:
  name: brittle
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        app: brittle
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
        sim/run-for: 60s
    spec:
      containers:
      - name: main
        image: brittle:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
