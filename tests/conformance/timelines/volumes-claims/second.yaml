apiVersion: v1
kind: Pod
metadata:
  name: second
  labels:
    app: second
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: second:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: data
    persistentVolumeClaim:
      claimName: solo
