# A shop on three zones meets a rollout, a drain, a preemption and a zone outage.
name: shop
until: 1h
cluster:
  - {pool: general, count: 6, size: {cpu: 4, memory: 16Gi}, zones: [a, b, c], price: 0.19}
  - shop.yaml
timeline:
  - {at: 2m, kubectl: set image deployment/storefront main=storefront:v2}
  - {at: 8m, kubectl: drain general-2 --ignore-daemonsets --timeout=5m}
  - {after: previous, kubectl: uncordon general-2}
  - {at: 18m, kubectl: apply -f flash-sale.yaml}
  - {at: 26m, kubectl: delete -f flash-sale.yaml}
  - {at: 30m, fail: {selector: topology.kubernetes.io/zone=a, for: 15m}}
