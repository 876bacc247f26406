apiVersion: v1
kind: Pod
metadata:
  name: low
  labels:
    app: low
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: low:v1
    resources:
      requests:
        cpu: '3'
        memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: small
  labels:
    app: small
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: small:v1
    resources:
      requests:
        cpu: '1'
        memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: middle
  labels:
    app: middle
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: middle:v1
    resources:
      requests:
        cpu: '3'
        memory: 64Mi
  priorityClassName: middle
---
apiVersion: v1
kind: Pod
metadata:
  name: gated
  labels:
    app: gated
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: gated:v1
    resources:
      requests:
        cpu: '4'
        memory: 64Mi
  priorityClassName: high
  schedulingGates:
  - name: example.com/wait
