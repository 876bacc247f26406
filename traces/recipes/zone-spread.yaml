# An even spread over zones that survives a rollout. matchLabelKeys makes each revision count only
# its own pods; without it, old pods that are about to go decide where new ones land.
until: 2m
cluster:
  - {pool: node, count: 6, size: {cpu: 4, memory: 16Gi}, zones: [a, b, c]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 6
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: main, image: web:v1}]
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: web}}
              matchLabelKeys: [pod-template-hash]
              minDomains: 3
            - maxSkew: 2
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: ScheduleAnyway
              labelSelector: {matchLabels: {app: web}}
timeline:
  - {at: 10s, kubectl: rollout restart deployment web}
