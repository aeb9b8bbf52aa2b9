"""The benchmark of reading files."""
