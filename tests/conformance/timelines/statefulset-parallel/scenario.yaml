# Parallel creates and removes all at once, yet updates one at a time, down to the partition.
until: 165s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 32s
  kubectl: set image statefulset/db main=db:v2
- at: 88s
  kubectl: delete pod db-1 --wait=false
- at: 122s
  kubectl: scale statefulset/db --replicas=1
- at: 143s
  kubectl: scale statefulset/db --replicas=3
