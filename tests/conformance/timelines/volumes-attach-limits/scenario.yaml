# Full nodes cannot take a lost node's disks, until a limit rises or a new node's drivers register.
until: 170s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 10s
  kubectl: apply -f app.yaml
- at: 40s
  fail:
    nodes:
    - n1
- at: 41s
  kubectl: cordon n1
- at: 42s
  kubectl: delete pod --field-selector spec.nodeName=n1 --force --grace-period=0
- at: 43s
  kubectl: delete node n1
- at: 65s
  kubectl: cordon n2
- at: 66s
  kubectl: delete csinode n2
- at: 68s
  kubectl: apply -f larger.yaml
- at: 70s
  kubectl: uncordon n2
- at: 95s
  kubectl: apply -f spare.yaml
- at: 115s
  kubectl: apply -f drivers.yaml
- at: 140s
  kubectl: drain n3 --timeout=20s
