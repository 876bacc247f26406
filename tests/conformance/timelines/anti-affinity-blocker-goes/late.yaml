apiVersion: v1
kind: Pod
metadata:
  name: visitor
  labels:
    app: visitor
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: visitor:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: picky
  labels:
    app: picky
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: picky:v1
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
            app: noisy
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels:
            app: greedy
