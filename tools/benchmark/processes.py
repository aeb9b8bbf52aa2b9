"""Starts the programs that are measured."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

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

    def __init__(self, source: str, compiler_options: Sequence[str], scratch: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(dir=scratch))
        self._executable = self._folder / Path(source).stem
        run([FALC, "build", *compiler_options, ROOT / source, "-o", self._executable])

    def warm_up(self, arguments: Words) -> None:
        """OpenCL compiles a kernel at its first launch, which is no part of the time or the memory."""
        run([self._executable, *arguments, "--output", self._folder / "output.txt"])

    def measure(self, arguments: Words, trials: int) -> tuple[Cost, Values]:
        """Gives the cost, and the last column of the output."""
        output, stats = self._folder / "output.txt", self._folder / "stats.json"
        options: Words = ["--repeat", trials, "--output", output, "--stats", stats]
        _, peak = run_with_peak([self._executable, *arguments, *options])
        figures = json.loads(stats.read_text())
        seconds = figures["prepare_seconds"] + statistics.median(figures["run_seconds"])
        return Cost(seconds, peak), np.loadtxt(output, usecols=-1, ndmin=1)
