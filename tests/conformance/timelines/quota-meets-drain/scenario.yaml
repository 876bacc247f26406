# Terminating pods hold their quota, so replacements wait for the next retry.
until: 110s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: cordon n2
- at: 8s
  kubectl: apply -f app.yaml
- at: 12s
  kubectl: uncordon n2
- at: 20s
  kubectl: drain n1 --ignore-daemonsets
- at: 70s
  kubectl: apply -f spare.yaml
- at: 76s
  kubectl: patch quota team -p '{"spec":{"hard":{"pods":"6"}}}'
