# Pods that are slow to start, held by a CPU limit, or never Ready in a bad rollout.
until: 325s
load:
- workload: deployment/slow
  rate:
  - {at: 0s, rate: 20}
  - {at: 63s, rate: 60}
  - {at: 78s, rate: 100}
  - {at: 198s, rate: 30}
  cost: {cpu: 10m}
- workload: deployment/capped
  rate:
  - {at: 0s, rate: 20}
  - {at: 63s, rate: 150}
  cost: {cpu: 10m}
- workload: deployment/broken
  rate:
  - {at: 0s, rate: 40}
  - {at: 108s, rate: 70}
  - {at: 198s, rate: 20}
  cost: {cpu: 10m}
timeline:
- {at: 0s, kubectl: apply -f cluster.yaml}
- {at: 5s, kubectl: apply -f app.yaml}
- {at: 20s, kubectl: create -f autoscalers.yaml}
- {at: 70s, kubectl: 'patch deployment broken -p ''{"spec":{"template":{"metadata":{"annotations":{"sim/startup":"never"}}}}}'''}
