# A drain of a dead node leaves its pods terminating, until they are deleted by force.
until: 130s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: cordon n2
- at: 8s
  kubectl: apply -f app.yaml
- at: 12s
  kubectl: uncordon n2
- at: 15s
  fail:
    nodes:
    - n1
- at: 26s
  kubectl: drain n1 --ignore-daemonsets
- at: 84s
  kubectl: delete pod db-0 --force --grace-period=0
- at: 106s
  kubectl: delete pdb web
