# A StatefulSet's pod whose disk is in a dead zone stays Pending until the zone is back.
until: 168s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 5s
  kubectl: apply -f app.yaml
- at: 28s
  fail:
    selector: topology.kubernetes.io/zone=a
    for: 110s
- at: 98s
  kubectl: delete pod db-0 --force --grace-period=0
