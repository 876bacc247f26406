apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: serving}
value: 1000
---
# Spread over the zones, and protected by a budget: it rides out everything.
apiVersion: apps/v1
kind: Deployment
metadata: {name: storefront}
spec:
  replicas: 6
  selector: {matchLabels: {app: storefront}}
  template:
    metadata:
      labels: {app: storefront}
      annotations: {sim/startup: 20s, sim/shutdown: 5s}
    spec:
      priorityClassName: serving
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: storefront}}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: main
          image: storefront:v1
          resources: {requests: {cpu: 500m, memory: 512Mi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: storefront}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: storefront}}
---
# Two replicas, but both prefer the zone of the payment provider's link.
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout}
spec:
  replicas: 2
  selector: {matchLabels: {app: checkout}}
  template:
    metadata:
      labels: {app: checkout}
      annotations: {sim/startup: 30s, sim/shutdown: 5s}
    spec:
      priorityClassName: serving
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]
      containers:
        - name: main
          image: checkout:v1
          resources: {requests: {cpu: 500m, memory: 1Gi}}
---
# Of no priority, so it gives way when room runs short.
apiVersion: apps/v1
kind: Deployment
metadata: {name: recommender}
spec:
  replicas: 6
  selector: {matchLabels: {app: recommender}}
  template:
    metadata:
      labels: {app: recommender}
      annotations: {sim/startup: 45s, sim/shutdown: 10s}
    spec:
      containers:
        - name: main
          image: recommender:v1
          resources: {requests: {cpu: 1500m, memory: 4Gi}}
