"""The ways to run a program, all of which must give its answer."""

import itertools
import os
import shlex
import tempfile
import zlib
from dataclasses import dataclass

from harness.core import falc


def define_options(defines):
    return [word for define in defines for word in ("-D", define)]


@dataclass(frozen=True)
class Target:
    compiler_options: tuple[str, ...] = ()
    run_options: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    restarts: bool = False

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
            env={**dict(self.env), **(env or {})},
        )


def with_options(options, env=()):
    return Target(run_options=tuple(shlex.split(options)), env=env)


# The status of a run that has saved and stopped.
STOPPED = 75
UNOPTIMISED_KERNELS = {"POCL_EXTRA_BUILD_FLAGS": "-cl-opt-disable"}
TWO_DEVICES = (("POCL_DEVICES", "pthread pthread"),)
EXHAUSTIVE = bool(os.environ.get("FALC_TEST_EXHAUSTIVE"))
CHOSEN = os.environ.get("FALC_TEST_OPTIONS", "")

# The plain translation is the oracle for the others.
PLAIN = Target(compiler_options=("-O0",))
OPTIMISED = with_options(CHOSEN)

# These share their kernels with OPTIMISED, or with each other, so they cost little.
IN_ONE_PROCESS = [
    with_options("--queued-rounds --copy-buffers"),
    with_options("--device 0,1 --shuffle-slots", TWO_DEVICES),
    with_options("--partitions 3 --partition metis --copy-buffers"),
    with_options("--partitions 5 --partition range --shuffle-slots"),
    with_options("--device-memory 1M --copy-buffers"),
]
RESTARTED = Target(restarts=True)
# Each of these needs another build of the kernels or of the host code.
SCHEDULES = [
    with_options("--schedule gpu --copy-buffers"),
    with_options("--schedule fpga"),
    with_options("--schedule gpu --partitions 2"),
]
ON_RANKS = [
    with_options("--ranks 3 --shuffle-slots"),
    with_options("--ranks 2 --partition metis --largest-message 1K"),
    with_options("--ranks 2 --device 0,1 --partition range", TWO_DEVICES),
]
EXHAUSTIVE_ONLY = [with_options("--ranks 8")]


def _pick(choices, key, share=1.0):
    """One of the choices for that share of the keys, and none for the others."""
    number = zlib.crc32(key.encode())
    return [choices[number // 1000 % len(choices)]] if choices and number % 1000 < 1000 * share else []


def targets_for(program, case="", cases=1.0):
    """PLAIN, OPTIMISED and a selection of the others, such that over all tests each meets every construct.

    Only the share `cases` of a program's cases meet the others at all.
    """
    if CHOSEN:
        return [PLAIN, OPTIMISED]
    if EXHAUSTIVE:
        return [PLAIN, OPTIMISED, *IN_ONE_PROCESS, RESTARTED, *SCHEDULES, *ON_RANKS, *EXHAUSTIVE_ONLY]
    key = f"{program} {case}"
    (kind,) = _pick(
        [_pick(SCHEDULES, f"schedule {program}", 0.4), _pick(ON_RANKS, f"ranks {key}", 0.4)], program
    )
    others = [IN_ONE_PROCESS[0], *_pick([*IN_ONE_PROCESS[1:], RESTARTED], key), *kind]
    return [PLAIN, OPTIMISED, *(others if _pick([others], f"few {key}", cases) else [])]


def quick_build_for(target):
    """PoCL's own optimiser takes most of a small test's time, so only OPTIMISED's kernels get it."""
    return (
        {} if target in (OPTIMISED, RESTARTED, IN_ONE_PROCESS[0], IN_ONE_PROCESS[-1]) else UNOPTIMISED_KERNELS
    )


def all_kinds_for(case):
    """One target of every kind, and another in one process."""
    if CHOSEN or EXHAUSTIVE:
        return targets_for(case)
    queued, two_devices, *partitioned, capped = IN_ONE_PROCESS
    gpu, fpga, _ = SCHEDULES
    another = _pick([queued, *partitioned], case)
    return [PLAIN, OPTIMISED, gpu, fpga, two_devices, ON_RANKS[0], capped, RESTARTED, *another]
