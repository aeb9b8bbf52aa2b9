"""The ways to run a program, all of which must give its answer."""

import os
import shlex
from dataclasses import dataclass

from harness.core import falc


def define_options(defines):
    return [word for define in defines for word in ("-D", define)]


@dataclass(frozen=True)
class Target:
    compiler_options: tuple[str, ...] = ()
    run_options: tuple[str, ...] = ()

    def run(self, program, arguments, defines=(), env=None):
        return falc(
            "run",
            *self.compiler_options,
            *define_options(defines),
            program,
            *self.run_options,
            *arguments,
            env=env,
        )


PLAIN = Target(compiler_options=("-O0",))
CHOSEN_OPTIONS = tuple(shlex.split(os.environ.get("FALC_TEST_OPTIONS", "")))
OPTIMISED = Target(run_options=CHOSEN_OPTIONS)

# The plain translation comes first: it is the oracle for the others.
TARGETS = [
    PLAIN,
    OPTIMISED,
    Target(run_options=("--queued-rounds", "--copy-buffers")),
    Target(run_options=("--partitions", "2", "--shuffle-slots")),
][: 2 if CHOSEN_OPTIONS else None]
