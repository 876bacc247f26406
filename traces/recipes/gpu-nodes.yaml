# GPU nodes, chosen by label and guarded by a taint.
until: 2m
cluster:
  - {pool: general, count: 1, size: {cpu: 4, memory: 16Gi}}
  - pool: small
    count: 1
    size: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}
    labels: {gpu-memory: "8"}
    taints: ["nvidia.com/gpu:NoSchedule"]
  - pool: large
    count: 1
    size: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}
    labels: {gpu-memory: "80"}
    taints: ["nvidia.com/gpu:NoSchedule"]
  # Gt compares integers: as text, "8" would come after "16". The large node has two GPUs, so the
  # third replica waits.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: train}
    spec:
      replicas: 3
      selector: {matchLabels: {app: train}}
      template:
        metadata: {labels: {app: train}}
        spec:
          containers:
            - {name: main, image: train:v1, resources: {limits: {nvidia.com/gpu: 1}}}
          tolerations: [{key: nvidia.com/gpu, operator: Exists}]
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [{key: gpu-memory, operator: Gt, values: ["16"]}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop}
    spec:
      replicas: 3
      selector: {matchLabels: {app: shop}}
      template:
        metadata: {labels: {app: shop}}
        spec:
          containers: [{name: main, image: shop:v1}]
