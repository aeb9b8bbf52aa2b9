"""Starts the programs that are measured, and writes the files that later runs use again."""

import os
import shlex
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


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A file that a later run finds complete, or not at all."""
    partial = path.with_name(path.name + ".part")
    with partial.open("wb") as file:
        yield file
    partial.rename(path)


def completed(command: Words, env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, env={**os.environ, **(env or {})})
    if result.returncode != 0:
        raise BenchError(f"{shlex.join(words)} failed: {(result.stderr or result.stdout).strip()}")
    return result


def run(command: Words, env: Mapping[str, str] | None = None) -> str:
    return completed(command, env).stdout


def run_with_peak(command: Words) -> tuple[str, int]:
    # A direct child would inherit this process's peak, which includes whole graphs.
    with tempfile.NamedTemporaryFile("r") as report:
        stdout = run(["/usr/bin/time", "--format=%M", f"--output={report.name}", *command])
        return stdout, int(report.read()) * 1024


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int | None
