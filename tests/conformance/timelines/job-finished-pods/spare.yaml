apiVersion: v1
kind: Node
metadata:
  name: n3
  labels:
    kubernetes.io/hostname: n3
    topology.kubernetes.io/zone: a
status:
  capacity:
    cpu: '8'
    memory: 16Gi
    pods: '110'
  allocatable:
    cpu: '8'
    memory: 16Gi
    pods: '110'
