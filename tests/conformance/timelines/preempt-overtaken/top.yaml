apiVersion: v1
kind: Pod
metadata:
  name: top
  labels:
    app: top
  annotations:
    sim/startup: 1s
    sim/shutdown: 8s
spec:
  containers:
  - name: main
    image: top:v1
    resources:
      requests:
        cpu: '4'
        memory: 64Mi
  priorityClassName: top
  nodeSelector:
    kubernetes.io/hostname: n1
