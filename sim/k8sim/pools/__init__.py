"""Node pools: as a scenario states them, and the nodes that they make."""
