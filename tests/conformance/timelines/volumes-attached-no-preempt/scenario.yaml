# A victim's VolumeAttachment would still count, so only a volume that needs none is preempted for.
until: 60s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 20s
  kubectl: apply -f first.yaml
- at: 35s
  kubectl: apply -f urgent.yaml
