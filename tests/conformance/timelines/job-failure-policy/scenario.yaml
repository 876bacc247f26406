# Ignored failures still back off; FailJob ends a Job at once; each index has its own limit.
until: 130s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
