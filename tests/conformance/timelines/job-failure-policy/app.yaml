apiVersion: batch/v1
kind: Job
metadata:
  name: ignored
spec:
  backoffLimit: 0
  podFailurePolicy:
    rules:
    - action: Ignore
      onPodConditions:
      - type: Ready
        status: 'False'
  template:
    metadata:
      labels:
        app: ignored
      annotations:
        sim/startup: 0s
        sim/shutdown: 0s
        sim/run-for: 12s
        sim/exit-code: '1'
    spec:
      containers:
      - name: main
        image: ignored:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fatal
spec:
  podFailurePolicy:
    rules:
    - action: FailJob
      onPodConditions:
      - type: Ready
        status: 'False'
  template:
    metadata:
      labels:
        app: fatal
      annotations:
        sim/startup: 0s
        sim/shutdown: 0s
        sim/run-for: 12s
        sim/exit-code: '1'
    spec:
      containers:
      - name: main
        image: fatal:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
---
apiVersion: batch/v1
kind: Job
metadata:
  name: indexed
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 2
  backoffLimitPerIndex: 1
  template:
    metadata:
      labels:
        app: indexed
      annotations:
        sim/startup: 0s
        sim/shutdown: 0s
        sim/run-for: 12s
        sim/exit-code: '1'
    spec:
      containers:
      - name: main
        image: indexed:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
---
apiVersion: batch/v1
kind: Job
metadata:
  name: enough
spec:
  completionMode: Indexed
  completions: 6
  parallelism: 2
  successPolicy:
    rules:
    - succeededCount: 3
  template:
    metadata:
      labels:
        app: enough
      annotations:
        sim/startup: 0s
        sim/shutdown: 0s
        sim/run-for: 12s
        sim/exit-code: '0'
    spec:
      containers:
      - name: main
        image: enough:v1
        resources:
          requests:
            cpu: 100m
            memory: 64Mi
      restartPolicy: Never
