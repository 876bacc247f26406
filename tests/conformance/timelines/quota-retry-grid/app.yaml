apiVersion: v1
kind: ResourceQuota
metadata:
  name: cap
spec:
  hard:
    pods: '5'
---
apiVersion: v1
kind: Pod
metadata:
  name: hog-0
  labels:
    app: hog
  annotations:
    sim/startup: 0s
    sim/shutdown: 0s
spec:
  containers:
  - name: main
    image: hog:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: hog-1
  labels:
    app: hog
  annotations:
    sim/startup: 0s
    sim/shutdown: 0s
spec:
  containers:
  - name: main
    image: hog:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: hog-2
  labels:
    app: hog
  annotations:
    sim/startup: 0s
    sim/shutdown: 0s
spec:
  containers:
  - name: main
    image: hog:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: hog-3
  labels:
    app: hog
  annotations:
    sim/startup: 0s
    sim/shutdown: 0s
spec:
  containers:
  - name: main
    image: hog:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: hog-4
  labels:
    app: hog
  annotations:
    sim/startup: 0s
    sim/shutdown: 0s
spec:
  containers:
  - name: main
    image: hog:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
