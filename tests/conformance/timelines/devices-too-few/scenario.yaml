# Pods wait for their claim template, then for devices, which a scale-down and a drain free.
until: 140s
timeline:
- {at: 0s, kubectl: apply -f cluster.yaml}
- {at: 6s, kubectl: apply -f app.yaml}
- {at: 21s, kubectl: apply -f template.yaml}
- {at: 44s, kubectl: apply -f late.yaml}
- {at: 56s, kubectl: scale deployment/train --replicas=0}
- {at: 85s, kubectl: scale deployment/train --replicas=2}
- {at: 98s, kubectl: drain n1}
- {at: 124s, kubectl: apply -f more.yaml}
