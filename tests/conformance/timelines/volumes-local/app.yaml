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
        sim/shutdown: 2s
    spec:
      containers:
      - name: main
        image: db:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 1
  serviceName: db
  volumeClaimTemplates:
  - metadata:
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      storageClassName: local
      resources:
        requests:
          storage: 5Gi
