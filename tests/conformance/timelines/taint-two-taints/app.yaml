apiVersion: apps/v1
kind: Deployment
metadata:
  name: only
spec:
  selector:
    matchLabels:
      app: only
  template:
    metadata:
      labels:
        app: only
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: only:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      tolerations:
      - key: first
        operator: Exists
        effect: NoExecute
  replicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shorter
spec:
  selector:
    matchLabels:
      app: shorter
  template:
    metadata:
      labels:
        app: shorter
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: shorter:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      tolerations:
      - key: first
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 60
      - key: second
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 5
  replicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: later
spec:
  selector:
    matchLabels:
      app: later
  template:
    metadata:
      labels:
        app: later
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: later:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      tolerations:
      - key: first
        operator: Exists
        effect: NoExecute
      - key: second
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 20
  replicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spared
spec:
  selector:
    matchLabels:
      app: spared
  template:
    metadata:
      labels:
        app: spared
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: spared:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      tolerations:
      - key: first
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 55
      - key: second
        operator: Exists
        effect: NoExecute
  replicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: everything
spec:
  selector:
    matchLabels:
      app: everything
  template:
    metadata:
      labels:
        app: everything
      annotations:
        sim/startup: 1s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: everything:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      tolerations:
      - operator: Exists
  replicas: 1
