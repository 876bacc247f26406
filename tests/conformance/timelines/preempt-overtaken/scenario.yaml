# A more urgent pod takes the room that was freed, and a cordon sends the preemptor elsewhere.
until: 120s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 8s
  kubectl: apply -f app.yaml
- at: 20s
  kubectl: apply -f high.yaml
- at: 29s
  kubectl: apply -f top.yaml
- at: 72s
  kubectl: cordon n1
- at: 74s
  kubectl: delete pod top
- at: 98s
  kubectl: uncordon n1
