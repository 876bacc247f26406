apiVersion: v1
kind: Pod
metadata:
  name: late
  labels:
    app: late
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: late:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: e
    persistentVolumeClaim:
      claimName: e
