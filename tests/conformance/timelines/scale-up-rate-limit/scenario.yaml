# 600 pods at 20 requests a second. When that ended shows in the deadline, and the small one's wait in its readiness.
until: 110s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 22s
  kubectl: scale deployment/small --replicas=1
