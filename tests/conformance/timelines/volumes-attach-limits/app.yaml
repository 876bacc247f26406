apiVersion: apps/v1
kind: Deployment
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
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: db:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      volumes:
      - name: data
        ephemeral:
          volumeClaimTemplate:
            spec:
              accessModes:
              - ReadWriteOnce
              resources:
                requests:
                  storage: 5Gi
              storageClassName: disk
  replicas: 6
