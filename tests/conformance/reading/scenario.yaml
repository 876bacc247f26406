# Every kind, a rollout, a preemption, a quota and a dead node. Each pod has one node to go to.
until: 110s
timeline:
  - {at: 0s, kubectl: apply -f nodes.yaml}
  - {at: 3s, kubectl: apply -f policy.yaml}
  - {at: 10s, kubectl: apply -f apps.yaml}
  - {at: 20s, kubectl: set image deployment/web main=web:v2}
  - {at: 25s, fail: {nodes: [n3]}}
  - {at: 34s, kubectl: apply -f late.yaml}
  - {at: 40s, kubectl: cordon n2}
  - {at: 100s, kubectl: apply -f huge.yaml}
