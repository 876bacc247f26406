# Every filter must pass. A matching label is no use on a node that is too small.
until: 2m
cluster:
  - pool: control
    count: 1
    size: {cpu: 4, memory: 16Gi}
    taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]
  - {pool: worker, count: 3, size: {cpu: 2, memory: 4Gi}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: report}
    spec:
      replicas: 2
      selector: {matchLabels: {app: report}}
      template:
        metadata: {labels: {app: report}}
        spec:
          containers:
            - {name: main, image: report:v1, resources: {requests: {cpu: 3, memory: 6Gi}}}
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [{key: stage, operator: Exists}]
timeline:
  - {at: 20s, kubectl: label nodes worker-1 worker-2 stage=test}
  - at: 40s
    kubectl: set resources deployment report --requests=cpu=250m,memory=256Mi
