# Ways to name nodes. All are checked when a pod is placed, and never again.
until: 2m
cluster:
  - {pool: both, count: 1, size: {cpu: 4, memory: 16Gi}, labels: {disk: ssd, tier: gold}}
  - {pool: ssd, count: 1, size: {cpu: 4, memory: 16Gi}, labels: {disk: ssd}}
  - {pool: gold, count: 1, size: {cpu: 4, memory: 16Gi}, labels: {disk: hdd, tier: gold}}
  - {pool: bare, count: 1, size: {cpu: 4, memory: 16Gi}}
  # No scheduler is asked.
  - apiVersion: v1
    kind: Pod
    metadata: {name: named, labels: {app: named}}
    spec:
      containers: [{name: main, image: named:v1}]
      nodeName: bare-1
  # Every label must match.
  - apiVersion: v1
    kind: Pod
    metadata: {name: selected, labels: {app: selected}}
    spec:
      containers: [{name: main, image: selected:v1}]
      nodeSelector: {disk: ssd, tier: gold}
  # A DaemonSet shows every node that a rule admits. Expressions of one term must all hold.
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: all-of}
    spec:
      selector: {matchLabels: {app: all-of}}
      template:
        metadata: {labels: {app: all-of}}
        spec:
          containers: [{name: main, image: all-of:v1}]
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - {key: disk, operator: In, values: [ssd, nvme]}
                      - {key: tier, operator: DoesNotExist}
  # Of several terms, one is enough.
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: any-of}
    spec:
      selector: {matchLabels: {app: any-of}}
      template:
        metadata: {labels: {app: any-of}}
        spec:
          containers: [{name: main, image: any-of:v1}]
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [{key: disk, operator: In, values: [hdd]}]
                  - matchFields: [{key: metadata.name, operator: In, values: [bare-1]}]
  # NotIn also admits a node without the label.
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: none-of}
    spec:
      selector: {matchLabels: {app: none-of}}
      template:
        metadata: {labels: {app: none-of}}
        spec:
          containers: [{name: main, image: none-of:v1}]
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [{key: disk, operator: NotIn, values: [ssd]}]
timeline:
  - {at: 30s, kubectl: label node both-1 tier=silver --overwrite}
