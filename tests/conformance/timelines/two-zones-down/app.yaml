apiVersion: apps/v1
kind: Deployment
metadata:
  name: strict
spec:
  selector:
    matchLabels:
      app: strict
  template:
    metadata:
      labels:
        app: strict
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: strict:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      tolerations:
      - key: node.kubernetes.io/unreachable
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 25
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels:
            app: strict
  replicas: 6
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lenient
spec:
  selector:
    matchLabels:
      app: lenient
  template:
    metadata:
      labels:
        app: lenient
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: lenient:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      tolerations:
      - key: node.kubernetes.io/unreachable
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 25
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels:
            app: lenient
        nodeTaintsPolicy: Honor
  replicas: 6
