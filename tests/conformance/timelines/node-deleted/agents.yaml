apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      labels:
        app: agent
      annotations:
        sim/startup: 1s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: agent:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: survivor
  labels:
    app: survivor
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: survivor:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  nodeSelector:
    kubernetes.io/hostname: n3
