"""The benchmark of MPI ranks."""
