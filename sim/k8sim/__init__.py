"""An event-sourced discrete-event simulator of Kubernetes."""
