apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  completions: 4
  parallelism: 2
  template:
    metadata:
      labels: {app: report}
      annotations: {sim/startup: 1s, sim/shutdown: 1s, sim/run-for: 9s}
    spec:
      containers:
      - name: main
        image: report:v1
        resources:
          requests: {cpu: 100m, memory: 64Mi}
      restartPolicy: Never
---
apiVersion: v1
kind: Pod
metadata:
  name: once
  labels: {app: once}
  annotations: {sim/startup: 1s, sim/shutdown: 1s, sim/run-for: 14s}
spec:
  containers:
  - name: main
    image: once:v1
    resources:
      requests: {cpu: 100m, memory: 64Mi}
  restartPolicy: Never
