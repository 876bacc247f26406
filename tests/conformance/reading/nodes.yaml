apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: {kubernetes.io/hostname: n1, topology.kubernetes.io/zone: a, node-role.kubernetes.io/worker: ""}
status:
  capacity: {cpu: "4", memory: 16Gi, pods: "110", example.com/gpu: "2"}
  allocatable: {cpu: 3900m, memory: 15Gi, pods: "110", example.com/gpu: "2"}
  addresses: [{type: InternalIP, address: 192.0.2.1}, {type: Hostname, address: n1}]
  nodeInfo: {kubeletVersion: v1.34.3, osImage: Linux, kernelVersion: 6.8.0, containerRuntimeVersion: "containerd://2.1"}
---
apiVersion: v1
kind: Node
metadata:
  name: n2
  labels: {kubernetes.io/hostname: n2, topology.kubernetes.io/zone: a}
spec:
  taints: [{key: team, value: data, effect: PreferNoSchedule}]
status:
  capacity: {cpu: "4", memory: 16Gi, pods: "110", example.com/gpu: "2"}
  allocatable: {cpu: 3900m, memory: 15Gi, pods: "110", example.com/gpu: "2"}
  addresses: [{type: InternalIP, address: 192.0.2.2}, {type: Hostname, address: n2}]
  nodeInfo: {kubeletVersion: v1.34.3, osImage: Linux, kernelVersion: 6.8.0, containerRuntimeVersion: "containerd://2.1"}
---
apiVersion: v1
kind: Node
metadata:
  name: n3
  labels: {kubernetes.io/hostname: n3, topology.kubernetes.io/zone: b}
status:
  capacity: {cpu: "4", memory: 16Gi, pods: "110", example.com/gpu: "2"}
  allocatable: {cpu: 3900m, memory: 15Gi, pods: "110", example.com/gpu: "2"}
  addresses: [{type: InternalIP, address: 192.0.2.3}, {type: Hostname, address: n3}]
  nodeInfo: {kubeletVersion: v1.34.3, osImage: Linux, kernelVersion: 6.8.0, containerRuntimeVersion: "containerd://2.1"}
