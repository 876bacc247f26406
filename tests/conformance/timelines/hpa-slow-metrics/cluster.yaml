apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: {kubernetes.io/hostname: n1}
status:
  capacity: {cpu: '64', memory: 256Gi, pods: '110'}
  allocatable: {cpu: '64', memory: 256Gi, pods: '110'}
