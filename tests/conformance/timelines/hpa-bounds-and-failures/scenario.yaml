# Targets out of bounds, at zero or missing, and metrics that cannot be read.
until: 175s
load:
- workload: deployment/low
  rate:
  - {at: 0s, rate: 30}
  cost: {cpu: 10m}
- workload: deployment/high
  rate:
  - {at: 0s, rate: 40}
  cost: {cpu: 10m}
- workload: deployment/off
  rate:
  - {at: 0s, rate: 30}
  cost: {cpu: 10m}
- workload: deployment/bare
  rate:
  - {at: 0s, rate: 90}
  cost: {cpu: 10m}
- workload: deployment/partly
  rate:
  - {at: 0s, rate: 10}
  - {at: 93s, rate: 70}
  cost: {cpu: 10m}
timeline:
- {at: 0s, kubectl: apply -f cluster.yaml}
- {at: 5s, kubectl: apply -f app.yaml}
- {at: 20s, kubectl: create -f autoscalers.yaml}
- {at: 70s, kubectl: scale deployment off --replicas=1}
- {at: 115s, kubectl: 'patch hpa high -p ''{"spec":{"maxReplicas":2}}'''}
