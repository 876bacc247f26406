apiVersion: apps/v1
kind: Deployment
metadata: {name: low}
spec:
  replicas: 1
  selector:
    matchLabels: {app: low}
  template:
    metadata:
      labels: {app: low}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: low:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: high}
spec:
  replicas: 7
  selector:
    matchLabels: {app: high}
  template:
    metadata:
      labels: {app: high}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: high:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: 'off'}
spec:
  replicas: 0
  selector:
    matchLabels: {app: 'off'}
  template:
    metadata:
      labels: {app: 'off'}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: off:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: bare}
spec:
  replicas: 2
  selector:
    matchLabels: {app: bare}
  template:
    metadata:
      labels: {app: bare}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: bare:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
      - name: proxy
        image: proxy:v1
        resources: {}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: partly}
spec:
  replicas: 4
  selector:
    matchLabels: {app: partly}
  template:
    metadata:
      labels: {app: partly}
      annotations: {sim/startup: 5s}
    spec:
      containers:
      - name: main
        image: partly:v1
        resources:
          requests: {cpu: 200m, memory: 100Mi}
