apiVersion: v1
kind: Pod
metadata:
  name: waiter
  labels:
    app: waiter
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: waiter:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: c
    persistentVolumeClaim:
      claimName: c
---
apiVersion: v1
kind: Pod
metadata:
  name: sharer
  labels:
    app: sharer
  annotations:
    sim/startup: 1s
    sim/shutdown: 2s
spec:
  containers:
  - name: main
    image: sharer:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: b
    persistentVolumeClaim:
      claimName: b
  priorityClassName: high
