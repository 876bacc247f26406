# Which zones count for a spread. Zone c has only a tainted node.
until: 2m
cluster:
  - {pool: worker, count: 2, size: {cpu: 4, memory: 16Gi}, zones: [a, b]}
  - pool: control
    count: 1
    size: {cpu: 4, memory: 16Gi}
    zones: [c]
    taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]
  # By default c counts, with no pods, and holds the other zones to one each.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: plain}
    spec:
      replicas: 4
      selector: {matchLabels: {app: plain}}
      template:
        metadata: {labels: {app: plain}}
        spec:
          containers: [{name: main, image: plain:v1}]
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: plain}}
  # Honor leaves c out.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: honours}
    spec:
      replicas: 4
      selector: {matchLabels: {app: honours}}
      template:
        metadata: {labels: {app: honours}}
        spec:
          containers: [{name: main, image: honours:v1}]
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: honours}}
              nodeTaintsPolicy: Honor
  # With fewer zones than minDomains, pods wait for another zone to appear.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: insists}
    spec:
      replicas: 4
      selector: {matchLabels: {app: insists}}
      template:
        metadata: {labels: {app: insists}}
        spec:
          containers: [{name: main, image: insists:v1}]
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: insists}}
              nodeTaintsPolicy: Honor
              minDomains: 3
