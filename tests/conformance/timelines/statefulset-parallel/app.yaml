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
        sim/startup: 12s
        sim/shutdown: 10s
    spec:
      containers:
      - name: main
        image: db:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 4
  podManagementPolicy: Parallel
  ordinals:
    start: 1
  updateStrategy:
    rollingUpdate:
      partition: 2
