apiVersion: apps/v1
kind: Deployment
metadata: {name: slow}
spec:
  replicas: 2
  selector:
    matchLabels: {app: slow}
  template:
    metadata:
      labels: {app: slow}
      annotations: {sim/startup: 20s}
    spec:
      containers:
      - name: main
        image: slow:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: capped}
spec:
  replicas: 2
  selector:
    matchLabels: {app: capped}
  template:
    metadata:
      labels: {app: capped}
      annotations: {sim/startup: 20s}
    spec:
      containers:
      - name: main
        image: capped:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
          limits: {cpu: 300m}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: broken}
spec:
  replicas: 4
  selector:
    matchLabels: {app: broken}
  template:
    metadata:
      labels: {app: broken}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: broken:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
