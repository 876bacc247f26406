apiVersion: v1
kind: Node
metadata:
  name: n1
  labels:
    kubernetes.io/hostname: n1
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
---
apiVersion: v1
kind: Node
metadata:
  name: n2
  labels:
    kubernetes.io/hostname: n2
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
---
apiVersion: v1
kind: Node
metadata:
  name: n3
  labels:
    kubernetes.io/hostname: n3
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
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  name: n1
spec:
  drivers:
  - name: ebs.csi.aws.com
    nodeID: n1
    allocatable:
      count: 2
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  name: n2
spec:
  drivers:
  - name: ebs.csi.aws.com
    nodeID: n2
    allocatable:
      count: 2
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata:
  name: n3
spec:
  drivers:
  - name: ebs.csi.aws.com
    nodeID: n3
    allocatable:
      count: 2
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: disk
provisioner: ebs.csi.aws.com
volumeBindingMode: Immediate
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-0
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-0
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-1
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-1
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-2
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-2
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-3
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-3
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-4
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-4
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-5
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-5
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-6
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-6
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-7
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-7
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-8
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-8
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk-9
spec:
  capacity:
    storage: 10Gi
  accessModes:
  - ReadWriteOnce
  storageClassName: disk
  csi:
    driver: ebs.csi.aws.com
    volumeHandle: disk-9
