apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
      annotations:
        sim/startup: 14s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: web:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 7
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
        tier: back
      annotations:
        sim/startup: 14s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: api:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 4
---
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
        tier: back
      annotations:
        sim/startup: 14s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: db:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
  replicas: 3
  podManagementPolicy: Parallel
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      labels:
        app: agent
      annotations:
        sim/startup: 1s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: agent:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: logs
spec:
  selector:
    matchLabels:
      app: logs
  template:
    metadata:
      labels:
        app: logs
      annotations:
        sim/startup: 1s
        sim/shutdown: 1s
    spec:
      containers:
      - name: main
        image: logs:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: loose-1
  labels:
    app: loose
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: loose:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
---
apiVersion: v1
kind: Pod
metadata:
  name: loose-2
  labels:
    app: loose
  annotations:
    sim/startup: 1s
    sim/shutdown: 1s
spec:
  containers:
  - name: main
    image: loose:v1
    resources:
      requests:
        cpu: 100m
        memory: 64Mi
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  minAvailable: 50%
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: back
spec:
  selector:
    matchLabels:
      tier: back
  maxUnavailable: 30%
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: agent
spec:
  selector:
    matchLabels:
      app: agent
  maxUnavailable: 1
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: logs
spec:
  selector:
    matchLabels:
      app: logs
  minAvailable: 1
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: loose
spec:
  selector:
    matchLabels:
      app: loose
  maxUnavailable: 1
