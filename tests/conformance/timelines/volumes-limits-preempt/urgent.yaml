apiVersion: v1
kind: Pod
metadata:
  name: urgent
  labels:
    app: urgent
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: urgent:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: d
    persistentVolumeClaim:
      claimName: d
  priorityClassName: high
