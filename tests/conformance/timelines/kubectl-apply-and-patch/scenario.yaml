# What apply keeps and drops, and the three kinds of patch. On a cordoned node, any change of
# the template shows as unscheduled pods.
until: 172s
timeline:
- at: 0s
  kubectl: apply -f cluster.yaml
- at: 4s
  kubectl: apply -f first.yaml
- at: 16s
  kubectl: apply -f second.yaml
- at: 30s
  kubectl: scale deploy web --replicas 4
- at: 42s
  kubectl: rollout restart deploy/web
- at: 54s
  kubectl: cordon n1
- at: 56s
  kubectl: apply -f second.yaml
- at: 70s
  kubectl: set env deploy/web MODE=fast
- at: 82s
  kubectl: patch deploy web --type=json -p '[{"op":"remove","path":"/spec/template/spec/containers/0/env"}]'
- at: 94s
  kubectl: patch deploy web -p '{"spec":{"template":{"spec":{"containers":[{"name":"proxy","image":"proxy:v1"}]}}}}'
- at: 106s
  kubectl: apply -f second.yaml
- at: 118s
  kubectl: patch deploy web -p '{"spec":{"template":{"spec":{"containers":[{"name":"proxy","$patch":"delete"}]}}}}'
- at: 130s
  kubectl: patch deploy web --type merge -p '{"spec":{"replicas":2}}'
- at: 142s
  kubectl: set resources deploy web --requests=cpu=3
- at: 154s
  kubectl: uncordon n1
