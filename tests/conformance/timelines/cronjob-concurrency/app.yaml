apiVersion: batch/v1
kind: CronJob
metadata:
  name: allow
spec:
  schedule: '@every 1m'
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: allow
          annotations:
            sim/startup: 0s
            sim/shutdown: 20s
            sim/run-for: 80s
            sim/exit-code: '0'
        spec:
          containers:
          - name: main
            image: allow:v1
            resources:
              requests:
                cpu: 100m
                memory: 64Mi
          restartPolicy: Never
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: forbid
spec:
  schedule: '@every 1m'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: forbid
          annotations:
            sim/startup: 0s
            sim/shutdown: 20s
            sim/run-for: 80s
            sim/exit-code: '0'
        spec:
          containers:
          - name: main
            image: forbid:v1
            resources:
              requests:
                cpu: 100m
                memory: 64Mi
          restartPolicy: Never
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: replace
spec:
  schedule: '@every 1m'
  concurrencyPolicy: Replace
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: replace
          annotations:
            sim/startup: 0s
            sim/shutdown: 20s
            sim/run-for: 80s
            sim/exit-code: '0'
        spec:
          containers:
          - name: main
            image: replace:v1
            resources:
              requests:
                cpu: 100m
                memory: 64Mi
          restartPolicy: Never
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tidy
spec:
  schedule: '@every 1m'
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: tidy
          annotations:
            sim/startup: 0s
            sim/shutdown: 20s
            sim/run-for: 20s
            sim/exit-code: '0'
        spec:
          containers:
          - name: main
            image: tidy:v1
            resources:
              requests:
                cpu: 100m
                memory: 64Mi
          restartPolicy: Never
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: strict
spec:
  schedule: '@every 1m'
  startingDeadlineSeconds: 20
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: strict
          annotations:
            sim/startup: 0s
            sim/shutdown: 20s
            sim/run-for: 20s
            sim/exit-code: '0'
        spec:
          containers:
          - name: main
            image: strict:v1
            resources:
              requests:
                cpu: 100m
                memory: 64Mi
          restartPolicy: Never
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: resumed
spec:
  schedule: '* * * * *'
  concurrencyPolicy: Forbid
  suspend: true
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: resumed
          annotations:
            sim/startup: 0s
            sim/shutdown: 20s
            sim/run-for: 10m
            sim/exit-code: '0'
        spec:
          containers:
          - name: main
            image: resumed:v1
            resources:
              requests:
                cpu: 100m
                memory: 64Mi
          restartPolicy: Never
