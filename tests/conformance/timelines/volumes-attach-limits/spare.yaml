apiVersion: v1
kind: Node
metadata:
  name: n4
  labels:
    kubernetes.io/hostname: n4
    topology.kubernetes.io/zone: a
spec: {}
status:
  capacity:
    cpu: '4'
    memory: 16Gi
    pods: '110'
  allocatable:
    cpu: '4'
    memory: 16Gi
    pods: '110'
