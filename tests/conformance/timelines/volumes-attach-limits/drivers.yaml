apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  name: n4
spec:
  drivers:
  - name: ebs.csi.aws.com
    nodeID: n4
    allocatable:
      count: 1
