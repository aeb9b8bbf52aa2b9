"""The benchmark that tools/bench starts."""
