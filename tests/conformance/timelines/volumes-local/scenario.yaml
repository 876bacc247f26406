# Local volumes bind to their first consumer, and then hold it to their node.
until: 125s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 26s
  kubectl: apply -f disk.yaml
- at: 34s
  kubectl: scale statefulset/db --replicas=2
- at: 55s
  kubectl: drain n1
- at: 80s
  kubectl: uncordon n1
- at: 102s
  kubectl: scale statefulset/db --replicas=3
