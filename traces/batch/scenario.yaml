# A generated batch workload, with a power cut laid over it.
until: 8h
pace: unlimited
traces:
  - {format: csv, files: [nodes.csv, tasks.csv]}
timeline:
  - {at: 2h, fail: {nodes: [node-1, node-2], for: 30m}}
