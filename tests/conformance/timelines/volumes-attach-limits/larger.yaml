apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  name: n2
spec:
  drivers:
  - name: ebs.csi.aws.com
    nodeID: n2
    allocatable:
      count: 3
