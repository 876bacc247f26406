apiVersion: v1
kind: Pod
metadata:
  name: hermit
  labels:
    app: hermit
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: hermit:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels:
            app: visitor
---
apiVersion: v1
kind: Pod
metadata:
  name: noisy
  labels:
    app: noisy
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: noisy:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
