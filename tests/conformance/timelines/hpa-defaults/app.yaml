apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: idle}
spec:
  replicas: 5
  selector:
    matchLabels: {app: idle}
  template:
    metadata:
      labels: {app: idle}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: idle:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: steady}
spec:
  replicas: 4
  selector:
    matchLabels: {app: steady}
  template:
    metadata:
      labels: {app: steady}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: steady:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
