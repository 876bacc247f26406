# Of several preferences the heavier wins, and those that a node meets add up.
until: 2m
cluster:
  - {pool: red, count: 1, size: {cpu: 4, memory: 16Gi}, labels: {disk: fast}}
  - {pool: green, count: 1, size: {cpu: 4, memory: 16Gi}, labels: {network: fast, cpu: fast}}
  - {pool: blue, count: 1, size: {cpu: 4, memory: 16Gi}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: orders, labels: {app: orders}}
    spec:
      containers: [{name: main, image: orders:v1}]
      nodeSelector: {pool: red}
  - apiVersion: v1
    kind: Pod
    metadata: {name: search, labels: {app: search}}
    spec:
      containers: [{name: main, image: search:v1}]
      nodeSelector: {pool: green}
  # 70 beats 30: it joins orders.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: follower}
    spec:
      replicas: 0
      selector: {matchLabels: {app: follower}}
      template:
        metadata: {labels: {app: follower}}
        spec:
          containers: [{name: main, image: follower:v1}]
          affinity:
            podAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 70
                  podAffinityTerm:
                    labelSelector: {matchLabels: {app: orders}}
                    topologyKey: kubernetes.io/hostname
                - weight: 30
                  podAffinityTerm:
                    labelSelector: {matchLabels: {app: search}}
                    topologyKey: kubernetes.io/hostname
  # 40 and 40 beat 50: it takes the green node.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: chooser}
    spec:
      replicas: 1
      selector: {matchLabels: {app: chooser}}
      template:
        metadata: {labels: {app: chooser}}
        spec:
          containers: [{name: main, image: chooser:v1}]
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 50
                  preference: {matchExpressions: [{key: disk, operator: Exists}]}
                - weight: 40
                  preference: {matchExpressions: [{key: network, operator: Exists}]}
                - weight: 40
                  preference: {matchExpressions: [{key: cpu, operator: Exists}]}
  # A preference that no node meets stops nothing.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: hopeful}
    spec:
      replicas: 1
      selector: {matchLabels: {app: hopeful}}
      template:
        metadata: {labels: {app: hopeful}}
        spec:
          containers: [{name: main, image: hopeful:v1}]
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 100
                  preference: {matchExpressions: [{key: quantum, operator: Exists}]}
timeline:
  - {at: 10s, kubectl: scale deployment follower --replicas=1}
