# Two dead zones are evicted side by side, and spread ignores them only if told to.
until: 140s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 15s
  fail:
    selector: topology.kubernetes.io/zone!=c
