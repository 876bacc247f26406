"""Cluster Autoscaler, and the cloud whose node groups it resizes."""
