apiVersion: batch/v1
kind: Job
metadata:
  name: many
spec:
  parallelism: 50
  completions: 200
  ttlSecondsAfterFinished: 20
  template:
    metadata:
      labels:
        app: many
      annotations:
        sim/startup: 0s
        sim/shutdown: 0s
        sim/run-for: 4s
        sim/exit-code: '0'
    spec:
      containers:
      - name: main
        image: many:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
