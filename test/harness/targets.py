"""The ways to run a program, all of which must give its answer."""

import itertools
import os
import shlex
import tempfile
import zlib
from dataclasses import dataclass, field

from harness.core import EXHAUSTIVE, falc


def define_options(defines):
    return [word for define in defines for word in ("-D", define)]


@dataclass(frozen=True)
class Target:
    compiler_options: tuple[str, ...] = ()
    run_options: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    restarts: bool = False

    def __str__(self):
        options = " ".join((*self.compiler_options, *self.run_options))
        return options or ("restarted" if self.restarts else "optimised")

    def run(self, program, arguments, defines=(), env=None):
        if not self.restarts:
            return self._run_once(program, arguments, defines, env)
        with tempfile.TemporaryDirectory() as saves:
            # Ever longer pieces, so that a long run ends too.
            for piece in itertools.count(1):
                options = ["--checkpoint", saves, "--checkpoint-every", 0, "--stop-after-saves", piece**2]
                result = self._run_once(program, [*options, *arguments], defines, env)
                if result.status != STOPPED:
                    return result

    def _run_once(self, program, arguments, defines, env):
        return falc(
            "run",
            *self.compiler_options,
            *define_options(defines),
            program,
            *self.run_options,
            *arguments,
            env={**self.env, **(env or {})},
        )


def with_options(options, env=None):
    return Target(run_options=tuple(shlex.split(options)), env=env or {})


# The status of a run that has saved and stopped.
STOPPED = 75
UNOPTIMISED_KERNELS = {"POCL_EXTRA_BUILD_FLAGS": "-cl-opt-disable"}
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
CHOSEN = os.environ.get("FALC_TEST_OPTIONS", "")

# The plain translation is the oracle for the others.
PLAIN = Target(compiler_options=("-O0",))
OPTIMISED = with_options(CHOSEN)

# These share their kernels with OPTIMISED, or with each other, so they cost little.
QUEUED = with_options("--queued-rounds --copy-buffers")
ON_TWO_DEVICES = with_options("--device 0,1 --shuffle-slots", TWO_DEVICES)
PARTITIONED = [
    with_options("--partitions 3 --partition metis --copy-buffers"),
    with_options("--partitions 5 --partition range --shuffle-slots"),
]
CAPPED = with_options("--device-memory 1M --copy-buffers")
RESTARTED = Target(restarts=True)
CHEAP = [ON_TWO_DEVICES, *PARTITIONED, CAPPED, RESTARTED]

# Each of these needs another build of the kernels or of the host code.
GPU = with_options("--schedule gpu --copy-buffers")
FPGA = with_options("--schedule fpga")
SCHEDULES = [GPU, FPGA, with_options("--schedule gpu --partitions 2")]
ON_THREE_RANKS = with_options("--ranks 3 --shuffle-slots")
ON_RANKS = [
    ON_THREE_RANKS,
    with_options("--ranks 2 --partition metis --largest-message 1K"),
    with_options("--ranks 2 --device 0,1 --partition range", TWO_DEVICES),
]
COSTLY_SHARE = 0.4


def _one_of(choices, key):
    return choices[zlib.crc32(key.encode()) // 1000 % len(choices)]


def _is_among(share, key):
    """True for that share of all keys, whatever `_one_of` gives for them."""
    return zlib.crc32(key.encode()) % 1000 < 1000 * share


def targets_for(program, case="", cases=1.0):
    """PLAIN, OPTIMISED and a selection of the others, such that over all tests each meets every construct.

    Only the share `cases` of a program's cases meet the others at all.
    """
    key = f"{program} {case}"
    targets = [PLAIN, OPTIMISED]
    if CHOSEN:
        return targets
    if EXHAUSTIVE:
        return [
            *targets,
            QUEUED,
            *CHEAP,
            *SCHEDULES,
            *ON_RANKS,
            with_options("--ranks 8"),
            with_options("--ranks 2 --schedule gpu --copy-buffers --device-memory 1M"),
        ]
    if _is_among(cases, f"few {key}"):
        targets += [QUEUED, _one_of(CHEAP, key)]
        # All cases of a program share its one costly build.
        costly, draw = _one_of([(SCHEDULES, f"schedule {program}"), (ON_RANKS, f"ranks {key}")], program)
        if _is_among(COSTLY_SHARE, draw):
            targets.append(_one_of(costly, draw))
    return targets


def quick_build_for(target):
    """PoCL's own optimiser takes most of a small test's time, so only OPTIMISED's kernels get it."""
    return {} if target in (OPTIMISED, RESTARTED, QUEUED, CAPPED) else UNOPTIMISED_KERNELS


def all_kinds_for(case):
    """One target of every kind, and another in one process."""
    if CHOSEN or EXHAUSTIVE:
        return targets_for(case)
    another = _one_of([QUEUED, *PARTITIONED], case)
    return [PLAIN, OPTIMISED, GPU, FPGA, ON_TWO_DEVICES, ON_THREE_RANKS, CAPPED, RESTARTED, another]
