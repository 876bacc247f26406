apiVersion: v1
kind: Pod
metadata:
  name: first
  labels:
    app: first
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: first:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: data
    persistentVolumeClaim:
      claimName: solo
---
apiVersion: v1
kind: Pod
metadata:
  name: reader
  labels:
    app: reader
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: reader:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: data
    persistentVolumeClaim:
      claimName: shared
---
apiVersion: v1
kind: Pod
metadata:
  name: classless
  labels:
    app: classless
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: classless:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: data
    persistentVolumeClaim:
      claimName: classless
---
apiVersion: v1
kind: Pod
metadata:
  name: claimless
  labels:
    app: claimless
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: claimless:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: data
    persistentVolumeClaim:
      claimName: missing
---
apiVersion: v1
kind: Pod
metadata:
  name: scratch
  labels:
    app: scratch
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: scratch:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  volumes:
  - name: tmp
    ephemeral:
      volumeClaimTemplate:
        spec:
          accessModes:
          - ReadWriteOnce
          storageClassName: local
          resources:
            requests:
              storage: 5Gi
