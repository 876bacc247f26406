# A deleted node's pods stay Ready until pod garbage collection takes them, and only then are
# replaced. A node that registers again within the quarantine keeps its pods.
until: 160s
timeline:
- {at: 0s, kubectl: apply -f cluster.yaml}
- {at: 3s, kubectl: cordon n2 n3}
- {at: 6s, kubectl: apply -f app.yaml}
- {at: 10s, kubectl: uncordon n2 n3}
- {at: 12s, kubectl: apply -f agents.yaml}
- {at: 18s, kubectl: delete node n3}
- {at: 22s, kubectl: apply -f n3.yaml}
- {at: 26s, kubectl: cordon n3}
- {at: 30s, kubectl: delete node n1}
