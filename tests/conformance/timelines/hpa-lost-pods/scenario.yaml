# Pods on a dead node have no metrics, which damps scaling both ways.
until: 325s
load:
- workload: deployment/busy
  rate:
  - {at: 0s, rate: 30}
  - {at: 48s, rate: 60}
  - {at: 153s, rate: 100}
  - {at: 213s, rate: 10}
  cost: {cpu: 10m}
  retries: true
- workload: deployment/calm
  rate:
  - {at: 0s, rate: 30}
  - {at: 48s, rate: 50}
  - {at: 183s, rate: 5}
  cost: {cpu: 10m}
  retries: true
timeline:
- {at: 0s, kubectl: apply -f cluster.yaml}
- {at: 5s, kubectl: cordon n2}
- {at: 10s, kubectl: apply -f app.yaml}
- {at: 20s, kubectl: uncordon n2}
- {at: 25s, kubectl: cordon n1}
- {at: 35s, kubectl: create -f autoscalers.yaml}
- at: 100s
  fail:
    nodes: [n1]
