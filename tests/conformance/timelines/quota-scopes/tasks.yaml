apiVersion: v1
kind: Pod
metadata:
  name: task-1
  labels:
    app: task
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
    sim/run-for: 15s
spec:
  containers:
  - name: main
    image: task:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  activeDeadlineSeconds: 3600
  restartPolicy: Never
---
apiVersion: v1
kind: Pod
metadata:
  name: task-2
  labels:
    app: task
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
    sim/run-for: 15s
spec:
  containers:
  - name: main
    image: task:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  activeDeadlineSeconds: 3600
  restartPolicy: Never
---
apiVersion: v1
kind: Pod
metadata:
  name: task-3
  labels:
    app: task
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
    sim/run-for: 15s
spec:
  containers:
  - name: main
    image: task:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  activeDeadlineSeconds: 3600
  restartPolicy: Never
---
apiVersion: v1
kind: Pod
metadata:
  name: task-4
  labels:
    app: task
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
    sim/run-for: 15s
spec:
  containers:
  - name: main
    image: task:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  activeDeadlineSeconds: 3600
  restartPolicy: Never
---
apiVersion: v1
kind: Pod
metadata:
  name: task-5
  labels:
    app: task
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
    sim/run-for: 15s
spec:
  containers:
  - name: main
    image: task:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  activeDeadlineSeconds: 3600
  restartPolicy: Never
