# Deleting an owner takes its pods at the collector's pace; orphans stay; a namespace takes all.
until: 140s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 5s
  kubectl: apply -f apps.yaml
- at: 30s
  kubectl: delete deployment big
- at: 31s
  kubectl: delete deployment kept --cascade=orphan
- at: 76s
  kubectl: apply -f kept.yaml
- at: 100s
  kubectl: delete namespace team
