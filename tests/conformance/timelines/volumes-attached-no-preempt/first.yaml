apiVersion: v1
kind: Pod
metadata:
  name: cheap-disk
  labels:
    app: cheap-disk
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: cheap-disk:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: a
    persistentVolumeClaim:
      claimName: a
  priorityClassName: low
---
apiVersion: v1
kind: Pod
metadata:
  name: cheap-share
  labels:
    app: cheap-share
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: cheap-share:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: c
    persistentVolumeClaim:
      claimName: c
  priorityClassName: low
