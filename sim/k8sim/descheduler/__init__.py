"""The descheduler: evicts pods that a DeschedulerPolicy finds out of place."""
