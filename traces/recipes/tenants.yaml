# Affinity across namespaces, and nodes that tenants do not share.
until: 2m
cluster:
  - {pool: node, count: 2, size: {cpu: 4, memory: 16Gi}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: north}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: south}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: north, namespace: north}
    spec:
      replicas: 3
      selector: {matchLabels: {app: north}}
      template:
        metadata: {labels: {app: north, tenant: north}}
        spec:
          containers: [{name: main, image: north:v1}]
          nodeSelector: {kubernetes.io/hostname: node-1}
  # It avoids the pods of any other tenant. An empty namespaceSelector means every namespace.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: south, namespace: south}
    spec:
      replicas: 0
      selector: {matchLabels: {app: south}}
      template:
        metadata: {labels: {app: south, tenant: south}}
        spec:
          containers: [{name: main, image: south:v1}]
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - labelSelector: {matchExpressions: [{key: tenant, operator: Exists}]}
                  mismatchLabelKeys: [tenant]
                  namespaceSelector: {}
                  topologyKey: kubernetes.io/hostname
  - apiVersion: v1
    kind: Pod
    metadata: {name: finds, labels: {app: finds}}
    spec:
      containers: [{name: main, image: finds:v1}]
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: north}}
              topologyKey: kubernetes.io/hostname
              namespaces: [north]
  # An empty list means the pod's own namespace.
  - apiVersion: v1
    kind: Pod
    metadata: {name: misses, labels: {app: misses}}
    spec:
      containers: [{name: main, image: misses:v1}]
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: north}}
              topologyKey: kubernetes.io/hostname
              namespaces: []
timeline:
  - {at: 10s, kubectl: scale deployment south --replicas=3 -n south}
