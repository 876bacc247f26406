# Zone labels, ReadWriteOncePod, an ephemeral volume, and a claim deleted while in use.
until: 125s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 26s
  kubectl: apply -f second.yaml
- at: 44s
  kubectl: delete pod first
- at: 64s
  kubectl: delete pvc shared --wait=false
- at: 68s
  kubectl: apply -f late.yaml
- at: 86s
  kubectl: delete pod reader
- at: 104s
  kubectl: apply -f again.yaml
