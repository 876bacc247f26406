"""Reading manifests and dumps."""
