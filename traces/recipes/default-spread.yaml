# One spread rule for every pod that has none of its own. Zone b has one node to zone a's five, and
# still gets half. The built-in defaults are soft: maxSkew 3 by hostname and 5 by zone.
until: 2m
scheduler:
  apiVersion: kubescheduler.config.k8s.io/v1
  kind: KubeSchedulerConfiguration
  profiles:
    - pluginConfig:
        - name: PodTopologySpread
          args:
            defaultingType: List
            defaultConstraints:
              - maxSkew: 1
                topologyKey: topology.kubernetes.io/zone
                whenUnsatisfiable: DoNotSchedule
cluster:
  - {pool: many, count: 5, size: {cpu: 4, memory: 16Gi}, zones: [a]}
  - {pool: few, count: 1, size: {cpu: 4, memory: 16Gi}, zones: [b]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      replicas: 8
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: main, image: web:v1}]
