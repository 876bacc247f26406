# Room in a quota is used only at the next retry, which differs by controller.
until: 170s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 14s
  kubectl: apply -f late.yaml
- at: 62s
  kubectl: delete pod -l app=hog --wait=false
