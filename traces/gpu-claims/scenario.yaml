# Inference prefers a large GPU and makes do with two small ones. When a node of large GPUs dies,
# its two replicas fall back, but the small nodes have a pair left for only one. The other waits
# for a training job to end: no pod is ever preempted for a device.
name: gpu-claims
until: 1h
cluster:
  - {pool: large, count: 2, size: {cpu: 32, memory: 256Gi}, labels: {gpu: h100}}
  - {pool: small, count: 2, size: {cpu: 16, memory: 64Gi}, labels: {gpu: l4}}
  - devices.yaml
  - workloads.yaml
timeline:
  - {at: 10m, fail: {nodes: [large-1]}}
  - {at: 12m, kubectl: taint node large-1 node.kubernetes.io/out-of-service=nodeshutdown:NoExecute}
