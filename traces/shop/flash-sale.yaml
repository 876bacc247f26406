apiVersion: apps/v1
kind: Deployment
metadata: {name: flash-sale}
spec:
  replicas: 4
  selector: {matchLabels: {app: flash-sale}}
  template:
    metadata:
      labels: {app: flash-sale}
      annotations: {sim/startup: 10s, sim/shutdown: 2s}
    spec:
      priorityClassName: serving
      containers:
        - name: main
          image: flash-sale:v1
          resources: {requests: {cpu: 2500m, memory: 2Gi}}
