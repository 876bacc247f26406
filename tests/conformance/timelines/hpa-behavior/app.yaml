apiVersion: apps/v1
kind: Deployment
metadata: {name: most}
spec:
  replicas: 2
  selector:
    matchLabels: {app: most}
  template:
    metadata:
      labels: {app: most}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: most:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: least}
spec:
  replicas: 4
  selector:
    matchLabels: {app: least}
  template:
    metadata:
      labels: {app: least}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: least:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: never}
spec:
  replicas: 2
  selector:
    matchLabels: {app: never}
  template:
    metadata:
      labels: {app: never}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: never:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gaps}
spec:
  replicas: 1
  selector:
    matchLabels: {app: gaps}
  template:
    metadata:
      labels: {app: gaps}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: gaps:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
