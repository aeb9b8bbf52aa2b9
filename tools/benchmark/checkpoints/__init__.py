"""The benchmark of checkpoints."""
