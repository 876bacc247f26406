# A full node takes a pod that shares a disk. Preemption or deletion frees a slot; deleting the CSINode wakes no pod.
until: 125s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 20s
  kubectl: apply -f first.yaml
- at: 25s
  kubectl: apply -f more.yaml
- at: 40s
  kubectl: apply -f urgent.yaml
- at: 60s
  kubectl: delete pod dear
- at: 75s
  kubectl: delete pod sharer
- at: 92s
  kubectl: apply -f late.yaml
- at: 108s
  kubectl: delete csinode n1
