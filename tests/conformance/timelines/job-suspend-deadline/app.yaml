apiVersion: batch/v1
kind: Job
metadata:
  name: paused
spec:
  parallelism: 2
  completions: 2
  backoffLimit: 0
  activeDeadlineSeconds: 62
  ttlSecondsAfterFinished: 10
  template:
    metadata:
      labels:
        app: paused
      annotations:
        sim/startup: 0s
        sim/shutdown: 12s
        sim/run-for: 10m
        sim/exit-code: '0'
    spec:
      containers:
      - name: main
        image: paused:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
---
apiVersion: batch/v1
kind: Job
metadata:
  name: late
spec:
  activeDeadlineSeconds: 40
  template:
    metadata:
      labels:
        app: late
      annotations:
        sim/startup: 0s
        sim/shutdown: 12s
        sim/run-for: 10m
        sim/exit-code: '0'
    spec:
      containers:
      - name: main
        image: late:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
---
apiVersion: batch/v1
kind: Job
metadata:
  name: deleted
spec:
  ttlSecondsAfterFinished: 12
  template:
    metadata:
      labels:
        app: deleted
      annotations:
        sim/startup: 0s
        sim/shutdown: 24s
        sim/run-for: 60s
        sim/exit-code: '0'
    spec:
      containers:
      - name: main
        image: deleted:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
