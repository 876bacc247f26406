apiVersion: apps/v1
kind: Deployment
metadata:
  name: serve
spec:
  selector:
    matchLabels:
      app: serve
  template:
    metadata:
      labels:
        app: serve
      annotations:
        sim/startup: 1s
        sim/shutdown: 12s
    spec:
      containers:
      - name: main
        image: serve:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      resourceClaims:
      - name: gpu
        resourceClaimTemplateName: one-gpu
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                app: serve
  replicas: 2
