apiVersion: v1
kind: Node
metadata:
  name: c1
  labels:
    kubernetes.io/hostname: c1
    topology.kubernetes.io/zone: c
status:
  capacity:
    cpu: '8'
    memory: 16Gi
    pods: '110'
  allocatable:
    cpu: '8'
    memory: 16Gi
    pods: '110'
