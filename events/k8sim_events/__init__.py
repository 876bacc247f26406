"""The event log of a simulated Kubernetes cluster: its types, its fold, its store, its tables."""

__version__ = "0.2.0"
