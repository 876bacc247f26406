apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations: {sim/startup: 2s, sim/shutdown: 1s}
    spec:
      nodeSelector: {kubernetes.io/hostname: n1}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
      containers:
        - name: main
          image: web:v1
          ports: [{name: http, containerPort: 8080}, {containerPort: 9090}]
          readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 5}
          livenessProbe: {tcpSocket: {port: 8080}}
          resources: {requests: {cpu: 0.5, memory: 0.5Gi}, limits: {memory: 1Gi}}
        - {name: proxy, image: "proxy:v1"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: greedy, namespace: tight, labels: {app: greedy}}
spec:
  replicas: 3
  selector: {matchLabels: {app: greedy}}
  template:
    metadata:
      labels: {app: greedy}
      annotations: {sim/startup: 1s}
    spec:
      nodeSelector: {kubernetes.io/hostname: n1}
      containers: [{name: main, image: "greedy:v1"}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, labels: {app: db}}
spec:
  replicas: 2
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata:
      labels: {app: db}
      annotations: {sim/startup: 1s, sim/shutdown: 1s}
    spec:
      nodeSelector: {kubernetes.io/hostname: n3}
      tolerations:
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 1}
      terminationGracePeriodSeconds: 5
      containers: [{name: main, image: "db:v1"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, labels: {app: agent}}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata:
      labels: {app: agent}
      annotations: {sim/startup: 1s}
    spec:
      containers: [{name: main, image: "agent:v1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  completions: 2
  template:
    metadata:
      labels: {app: report}
      annotations: {sim/startup: 1s, sim/run-for: 2s}
    spec:
      restartPolicy: Never
      nodeSelector: {kubernetes.io/hostname: n1}
      containers: [{name: main, image: "report:v1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: broken}
spec:
  backoffLimit: 0
  template:
    metadata:
      labels: {app: broken}
      annotations: {sim/startup: 1s, sim/run-for: 2s, sim/exit-code: "3"}
    spec:
      restartPolicy: Never
      nodeSelector: {kubernetes.io/hostname: n1}
      containers: [{name: main, image: "broken:v1"}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: 0 3 * * *
  timeZone: Europe/Paris
  suspend: true
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: main, image: "nightly:v1"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: filler
  annotations: {sim/startup: 1s, sim/shutdown: 1s}
spec:
  nodeSelector: {kubernetes.io/hostname: n2}
  containers: [{name: main, image: "filler:v1", resources: {limits: {example.com/gpu: 2}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: unready
  annotations: {sim/startup: never}
spec:
  nodeSelector: {kubernetes.io/hostname: n2}
  containers: [{name: main, image: "unready:v1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: gated}
spec:
  schedulingGates: [{name: example.com/wait}]
  containers: [{name: main, image: "gated:v1"}]
