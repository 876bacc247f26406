# Freed room goes by priority, and never to a pod that is gated.
until: 105s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 12s
  kubectl: apply -f queue.yaml
- at: 22s
  kubectl: delete pod first
- at: 42s
  kubectl: patch pod gated --type=json -p '[{"op":"remove","path":"/spec/schedulingGates"}]'
- at: 54s
  kubectl: delete pod middle
- at: 76s
  kubectl: apply -f spare.yaml
