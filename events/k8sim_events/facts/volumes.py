"""Facts about volumes and claims."""
