apiVersion: apps/v1
kind: Deployment
metadata:
  name: hasty
spec:
  selector:
    matchLabels:
      app: hasty
  template:
    metadata:
      labels:
        app: hasty
      annotations:
        sim/startup: 1s
        sim/shutdown: 16s
    spec:
      containers:
      - name: main
        image: hasty:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      tolerations:
      - key: node.kubernetes.io/unreachable
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 18
  replicas: 2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: patient
spec:
  selector:
    matchLabels:
      app: patient
  template:
    metadata:
      labels:
        app: patient
      annotations:
        sim/startup: 16s
        sim/shutdown: 16s
    spec:
      containers:
      - name: main
        image: patient:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      tolerations:
      - key: node.kubernetes.io/unreachable
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 50
  replicas: 2
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  selector:
    matchLabels:
      app: db
  template:
    metadata:
      labels:
        app: db
      annotations:
        sim/startup: 1s
        sim/shutdown: 16s
    spec:
      containers:
      - name: main
        image: db:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      nodeSelector:
        kubernetes.io/hostname: n1
      tolerations:
      - key: node.kubernetes.io/unreachable
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 18
  replicas: 1
  serviceName: db
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: patient
spec:
  selector:
    matchLabels:
      app: patient
  maxUnavailable: 1
