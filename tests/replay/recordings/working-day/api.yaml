apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
      annotations: {sim/startup: 5s, sim/shutdown: 1s}
    spec:
      containers:
      - name: main
        image: api:v1
        resources:
          requests: {cpu: 100m, memory: 64Mi}
  replicas: 3
