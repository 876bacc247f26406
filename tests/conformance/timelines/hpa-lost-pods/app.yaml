apiVersion: apps/v1
kind: Deployment
metadata: {name: busy}
spec:
  replicas: 3
  selector:
    matchLabels: {app: busy}
  template:
    metadata:
      labels: {app: busy}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: busy:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: calm}
spec:
  replicas: 3
  selector:
    matchLabels: {app: calm}
  template:
    metadata:
      labels: {app: calm}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: calm:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
