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
        sim/startup: 8s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: db:v1
        resources:
          requests:
            cpu: '1'
            memory: 64Mi
  replicas: 3
  serviceName: db
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: db
spec:
  selector:
    matchLabels:
      app: db
  maxUnavailable: 3
