"""Kubernetes objects as typed structs, with the rules that need nothing but the objects."""
