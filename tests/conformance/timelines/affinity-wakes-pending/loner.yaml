apiVersion: v1
kind: Pod
metadata:
  name: loner
  labels:
    app: loner
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: loner:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
  nodeSelector:
    kubernetes.io/hostname: n2
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels:
            app: cache
