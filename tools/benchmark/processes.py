"""Starts the programs that are measured."""

import io
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FALC_BUILD_DIR") or ROOT / "build").resolve()
FALC = BUILD / "bin/falc"

Words = Sequence[str | int | Path]
Values = NDArray[np.float64]


class BenchError(Exception):
    """A command failed, or an answer is wrong."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def conclude(problems: Sequence[str]) -> int:
    """Prints the wrong answers and missed targets, and gives the exit status."""
    for problem in problems:
        print(f"FAILED {problem}")
    return 1 if problems else 0


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A file that a later run finds complete, or not at all."""
    partial = path.with_name(path.name + ".part")
    with partial.open("wb") as file:
        yield file
    partial.rename(path)


def run(command: Words, env: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, env={**os.environ, **(env or {})})
    if result.returncode != 0:
        raise BenchError(f"{shlex.join(words)} failed: {(result.stderr or result.stdout).strip()}")
    return result.stdout


def run_with_peak(command: Words) -> tuple[str, int]:
    # A direct child would inherit this process's peak, which includes whole graphs.
    with tempfile.NamedTemporaryFile("r") as report:
        stdout = run(["/usr/bin/time", "--format=%M", f"--output={report.name}", *command])
        return stdout, int(report.read()) * 1024


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int | None


def mean_cost(costs: Sequence[Cost]) -> Cost:
    peak = max((cost.peak_bytes for cost in costs if cost.peak_bytes), default=None)
    return Cost(statistics.mean(cost.seconds for cost in costs), peak)


class Program:
    """A Fal program, built in a scratch folder."""

    def __init__(self, source: Path, compiler_options: Sequence[str], scratch: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=scratch))
        self._executable = self._folder / source.stem
        self._warm = False
        run([FALC, "build", *compiler_options, source, "-o", self._executable])

    def run(self, arguments: Words) -> tuple[Cost, str]:
        """Gives the cost, and what the program printed."""
        stats = self._folder / "stats.json"
        command: Words = [self._executable, *arguments, "--stats", stats]
        # OpenCL compiles a kernel at its first launch, which is no part of the time or the memory.
        if not self._warm:
            run(command)
            self._warm = True
        printed, peak = run_with_peak(command)
        figures = json.loads(stats.read_text())
        return Cost(figures["prepare_seconds"] + statistics.median(figures["run_seconds"]), peak), printed

    def measure(self, arguments: Words, trials: int) -> tuple[Cost, Values]:
        """Gives the cost of a typed `main`, and the last column of its output, with -1 for `none`."""
        cost, printed = self.run([*arguments, "--repeat", trials])
        return cost, np.loadtxt(io.StringIO(printed.replace("none", "-1")), usecols=-1, ndmin=1)
