"""The benchmark. Each folder is a suite that `tools/bench SUITE` starts, and the modules here serve all."""
