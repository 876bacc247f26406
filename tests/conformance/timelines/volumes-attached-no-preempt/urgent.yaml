apiVersion: v1
kind: Pod
metadata:
  name: urgent-disk
  labels:
    app: urgent-disk
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: urgent-disk:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: b
    persistentVolumeClaim:
      claimName: b
  priorityClassName: high
---
apiVersion: v1
kind: Pod
metadata:
  name: urgent-share
  labels:
    app: urgent-share
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: urgent-share:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: d
    persistentVolumeClaim:
      claimName: d
  priorityClassName: high
