# Four ways to keep replicas apart, on three nodes.
until: 2m
cluster:
  - {pool: node, count: 3, size: {cpu: 4, memory: 16Gi}}
  # The fourth replica has nowhere to go, and neither has a rollout's first new pod.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: hard}
    spec:
      replicas: 4
      selector: {matchLabels: {app: hard}}
      template:
        metadata: {labels: {app: hard}}
        spec:
          containers: [{name: main, image: hard:v1}]
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - labelSelector: {matchLabels: {app: hard}}
                  topologyKey: kubernetes.io/hostname
  # A new pod may join an old one, so its rollout completes.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: by-revision}
    spec:
      replicas: 3
      selector: {matchLabels: {app: by-revision}}
      template:
        metadata: {labels: {app: by-revision}}
        spec:
          containers: [{name: main, image: by-revision:v1}]
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - labelSelector: {matchLabels: {app: by-revision}}
                  topologyKey: kubernetes.io/hostname
                  matchLabelKeys: [pod-template-hash]
  # A preference doubles up when it must.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: soft}
    spec:
      replicas: 4
      selector: {matchLabels: {app: soft}}
      template:
        metadata: {labels: {app: soft}}
        spec:
          containers: [{name: main, image: soft:v1}]
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 100
                  podAffinityTerm:
                    labelSelector: {matchLabels: {app: soft}}
                    topologyKey: kubernetes.io/hostname
  # maxSkew 1 keeps nodes even. It is no limit of one a node.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: even}
    spec:
      replicas: 6
      selector: {matchLabels: {app: even}}
      template:
        metadata: {labels: {app: even}}
        spec:
          containers: [{name: main, image: even:v1}]
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: even}}
timeline:
  - {at: 20s, kubectl: rollout restart deployment hard by-revision}
