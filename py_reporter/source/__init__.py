"""Source text: positions, keys, syntax and patches."""
