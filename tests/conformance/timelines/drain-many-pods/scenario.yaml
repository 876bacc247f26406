# kubectl sends five evictions a second, so the second node waits for far longer than one shutdown.
until: 150s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: apply -f app.yaml
- at: 40s
  kubectl: drain n1 n2
