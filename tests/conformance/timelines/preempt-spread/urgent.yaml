apiVersion: apps/v1
kind: Deployment
metadata:
  name: urgent
spec:
  selector:
    matchLabels:
      app: urgent
  template:
    metadata:
      labels:
        app: urgent
      annotations:
        sim/startup: 10s
        sim/shutdown: 8s
    spec:
      containers:
      - name: main
        image: urgent:v1
        resources:
          requests:
            cpu: '2'
            memory: 64Mi
      priorityClassName: high
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels:
            app: urgent
  replicas: 2
