apiVersion: v1
kind: Pod
metadata:
  name: cheap
  labels:
    app: cheap
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: cheap:v1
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
  name: dear
  labels:
    app: dear
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: dear:v1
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
  name: diskless
  labels:
    app: diskless
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: diskless:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  priorityClassName: low
