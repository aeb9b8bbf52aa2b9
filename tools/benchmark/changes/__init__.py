"""The benchmark of graphs that change."""
