# Nodes for one service. A taint keeps others off, a toleration lets the service on, and only a
# selector makes it go there.
until: 2m
cluster:
  - {pool: general, count: 2, size: {cpu: 4, memory: 16Gi}}
  - {pool: edge, count: 2, size: {cpu: 4, memory: 16Gi}, taints: ["dedicated=edge:NoSchedule"]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: proxy}
    spec:
      replicas: 4
      selector: {matchLabels: {app: proxy}}
      template:
        metadata: {labels: {app: proxy}}
        spec:
          containers: [{name: main, image: proxy:v1}]
          tolerations: [{key: dedicated, value: edge, effect: NoSchedule}]
          nodeSelector: {pool: edge}
  # A toleration alone is permission: these land on both pools.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: visitor}
    spec:
      replicas: 4
      selector: {matchLabels: {app: visitor}}
      template:
        metadata: {labels: {app: visitor}}
        spec:
          containers: [{name: main, image: visitor:v1}]
          tolerations: [{key: dedicated, value: edge, effect: NoSchedule}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop}
    spec:
      replicas: 4
      selector: {matchLabels: {app: shop}}
      template:
        metadata: {labels: {app: shop}}
        spec:
          containers: [{name: main, image: shop:v1}]
  # With no key, Exists tolerates every taint.
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: network}
    spec:
      selector: {matchLabels: {app: network}}
      template:
        metadata: {labels: {app: network}}
        spec:
          containers: [{name: main, image: network:v1}]
          tolerations: [{operator: Exists}]
