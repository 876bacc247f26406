"""Dynamic resource allocation: which devices a claim selects, and which it gets."""
