apiVersion: apps/v1
kind: Deployment
metadata: {name: memory}
spec:
  replicas: 2
  selector:
    matchLabels: {app: memory}
  template:
    metadata:
      labels: {app: memory}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: memory:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: container}
spec:
  replicas: 2
  selector:
    matchLabels: {app: container}
  template:
    metadata:
      labels: {app: container}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: container:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
      - name: proxy
        image: proxy:v1
        resources:
          requests: {cpu: 100m, memory: 50Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: whole}
spec:
  replicas: 2
  selector:
    matchLabels: {app: whole}
  template:
    metadata:
      labels: {app: whole}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: whole:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
      - name: proxy
        image: proxy:v1
        resources:
          requests: {cpu: 100m, memory: 50Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: pods}
spec:
  replicas: 2
  selector:
    matchLabels: {app: pods}
  template:
    metadata:
      labels: {app: pods}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: pods:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: object}
spec:
  replicas: 2
  selector:
    matchLabels: {app: object}
  template:
    metadata:
      labels: {app: object}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: object:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: external}
spec:
  replicas: 2
  selector:
    matchLabels: {app: external}
  template:
    metadata:
      labels: {app: external}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: external:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
