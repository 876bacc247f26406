apiVersion: v1
kind: Pod
metadata:
  name: first
  labels:
    app: first
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: first:v1
    resources:
      requests:
        cpu: '4'
        memory: 64Mi
  priorityClassName: high
