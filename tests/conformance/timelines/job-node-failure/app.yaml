apiVersion: batch/v1
kind: Job
metadata:
  name: batch
spec:
  completions: 3
  parallelism: 2
  template:
    metadata:
      labels:
        app: batch
      annotations:
        sim/startup: 0s
        sim/shutdown: 14s
        sim/run-for: 25s
    spec:
      containers:
      - name: main
        image: batch:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
      tolerations:
      - key: node.kubernetes.io/unreachable
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 15
---
apiVersion: batch/v1
kind: Job
metadata:
  name: patient
spec:
  template:
    metadata:
      labels:
        app: patient
      annotations:
        sim/startup: 0s
        sim/shutdown: 14s
        sim/run-for: 15s
    spec:
      containers:
      - name: main
        image: patient:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
