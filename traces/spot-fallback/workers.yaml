apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  replicas: 4
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      containers:
        - name: main
          image: worker:v1
          resources: {requests: {cpu: 1, memory: 2Gi}}
---
# With this on every node, three workers fit on one, not four.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs}
spec:
  selector: {matchLabels: {app: logs}}
  template:
    metadata: {labels: {app: logs}}
    spec:
      containers:
        - name: main
          image: logs:v1
          resources: {requests: {cpu: 200m, memory: 256Mi}}
