# Keep a service in the zone of its cache. When the cache is gone, a preference still lets it start
# and a requirement does not.
until: 2m
cluster:
  - {pool: node, count: 6, size: {cpu: 4, memory: 16Gi}, zones: [a, b, c]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: cache}
    spec:
      replicas: 1
      selector: {matchLabels: {app: cache}}
      template:
        metadata: {labels: {app: cache}}
        spec:
          containers: [{name: main, image: cache:v1}]
          nodeSelector: {topology.kubernetes.io/zone: b}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: prefers}
    spec:
      replicas: 0
      selector: {matchLabels: {app: prefers}}
      template:
        metadata: {labels: {app: prefers}}
        spec:
          containers: [{name: main, image: prefers:v1}]
          affinity:
            podAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 100
                  podAffinityTerm:
                    labelSelector: {matchLabels: {app: cache}}
                    topologyKey: topology.kubernetes.io/zone
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: requires}
    spec:
      replicas: 0
      selector: {matchLabels: {app: requires}}
      template:
        metadata: {labels: {app: requires}}
        spec:
          containers: [{name: main, image: requires:v1}]
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - labelSelector: {matchLabels: {app: cache}}
                  topologyKey: topology.kubernetes.io/zone
  - apiVersion: v1
    kind: Service
    metadata: {name: cache}
    spec: {selector: {app: cache}, ports: [{port: 6379}], trafficDistribution: PreferSameZone}
timeline:
  - {at: 10s, kubectl: scale deployment prefers requires --replicas=2}
  - {at: 30s, kubectl: scale deployment cache --replicas=0}
  - {at: 1m10s, kubectl: scale deployment prefers requires --replicas=3}
