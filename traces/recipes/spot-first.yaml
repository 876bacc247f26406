# Spot nodes while they have room, on-demand nodes after that.
until: 2m
cluster:
  - {pool: spot, count: 2, size: {cpu: 4, memory: 16Gi}, taints: ["spot:NoSchedule"]}
  - {pool: on-demand, count: 2, size: {cpu: 4, memory: 16Gi}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: worker}
    spec:
      replicas: 4
      selector: {matchLabels: {app: worker}}
      template:
        metadata: {labels: {app: worker}}
        spec:
          containers:
            - {name: main, image: worker:v1, resources: {requests: {cpu: 1}}}
          tolerations: [{key: spot, operator: Exists}]
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 100
                  preference: {matchExpressions: [{key: pool, operator: In, values: [spot]}]}
  # A hard rule has no fallback.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: spot-only}
    spec:
      replicas: 0
      selector: {matchLabels: {app: spot-only}}
      template:
        metadata: {labels: {app: spot-only}}
        spec:
          containers:
            - {name: main, image: spot-only:v1, resources: {requests: {cpu: 1}}}
          tolerations: [{key: spot, operator: Exists}]
          nodeSelector: {pool: spot}
timeline:
  - {at: 20s, kubectl: scale deployment worker --replicas=11}
  - {at: 40s, kubectl: scale deployment spot-only --replicas=1}
