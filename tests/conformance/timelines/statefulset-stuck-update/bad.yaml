apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: plain
spec:
  selector:
    matchLabels:
      app: plain
  template:
    metadata:
      labels:
        app: plain
      annotations:
        sim/startup: never
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: plain:v2
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 3
  serviceName: plain
  podManagementPolicy: Parallel
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: typed
spec:
  selector:
    matchLabels:
      app: typed
  template:
    metadata:
      labels:
        app: typed
      annotations:
        sim/startup: never
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: typed:v2
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 3
  serviceName: typed
  podManagementPolicy: Parallel
  updateStrategy:
    type: RollingUpdate
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ordered
spec:
  selector:
    matchLabels:
      app: ordered
  template:
    metadata:
      labels:
        app: ordered
      annotations:
        sim/startup: never
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: ordered:v2
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 3
  serviceName: ordered
