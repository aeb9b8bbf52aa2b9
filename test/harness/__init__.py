"""What the suites share: the runner, the targets, inputs, oracles and the generator of programs."""
