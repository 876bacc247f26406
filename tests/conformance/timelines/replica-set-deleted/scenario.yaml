# A deleted ReplicaSet is made again, and an orphaned one is adopted.
until: 120s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 28s
  kubectl: delete replicasets -l app=web
- at: 54s
  kubectl: delete deployment web --cascade=orphan
- at: 66s
  kubectl: apply -f app.yaml
- at: 78s
  kubectl: label pods -l app=web app=stray --overwrite
- at: 98s
  kubectl: delete pods -l app=stray
