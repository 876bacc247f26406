# Prefer spot, fall back to on-demand. The first burst gets spot nodes. The second comes while spot
# is out of stock, so the autoscaler backs off and buys on-demand ones. Each is given back afterwards.
name: spot-fallback
until: 3h
cluster:
  - pool: spot
    count: 2
    min: 2
    max: 10
    size: {cpu: 4, memory: 16Gi}
    zones: [a, b]
    price: 0.06
    boot: 90s
    out-of-stock: [{at: 1h, for: 1h}]
  - {pool: on-demand, count: 0, max: 10, size: {cpu: 4, memory: 16Gi}, zones: [a, b], price: 0.19, boot: 90s}
  - workers.yaml
node-autoscaler:
  expander: priority,least-waste
  priorities: priority-expander.yaml
  balance-similar-node-groups: true
timeline:
  - {at: 5m, kubectl: scale deployment/worker --replicas=18}
  - {at: 30m, kubectl: scale deployment/worker --replicas=4}
  - {at: 70m, kubectl: scale deployment/worker --replicas=18}
  - {at: 100m, kubectl: scale deployment/worker --replicas=4}
