# A pod selector, a timeout for each of several nodes, and deletion in place of eviction.
until: 145s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: cordon n3
- at: 8s
  kubectl: apply -f app.yaml
- at: 22s
  kubectl: uncordon n3
- at: 26s
  kubectl: drain n1 --pod-selector app=web
- at: 44s
  kubectl: drain -l pool=old --timeout=18s
- at: 96s
  kubectl: drain n1 n2 --disable-eviction --grace-period=15
