# An important pod makes room for itself. A disruption budget steers the choice of victims and does
# not protect them.
until: 2m
cluster:
  - {pool: node, count: 1, size: {cpu: 4, memory: 16Gi}}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: batch}
    spec:
      replicas: 4
      selector: {matchLabels: {app: batch}}
      template:
        metadata: {labels: {app: batch}}
        spec:
          containers:
            - {name: main, image: batch:v1, resources: {requests: {cpu: 1}}}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: batch}
    spec: {maxUnavailable: 0, selector: {matchLabels: {app: batch}}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: checkout}
    spec:
      replicas: 0
      selector: {matchLabels: {app: checkout}}
      template:
        metadata: {labels: {app: checkout}}
        spec:
          containers:
            - {name: main, image: checkout:v1, resources: {requests: {cpu: 2}}}
          priorityClassName: urgent
timeline:
  - {at: 20s, kubectl: scale deployment checkout --replicas=1}
