# Finished pods hold no room, and go at once under a taint or a drain.
until: 100s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 54s
  kubectl: taint nodes n1 repair=1:NoExecute
- at: 66s
  kubectl: drain n2
- at: 80s
  kubectl: apply -f spare.yaml
