"""What the suites share: their common options, and the state of one run."""

import argparse
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmark.processes import BUILD, FALC, ROOT, BenchError, run

KEPT_INPUTS = BUILD / "bench"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


COMMON_OPTIONS: dict[str, dict[str, Any]] = {
    "--gap": {"type": Path, "metavar": "DIR", "help": "the folder of GAP's binaries"},
    "--networkit": {"type": Path, "metavar": "PYTHON", "help": "a Python that can import networkit"},
    "--graphs": {
        "type": Path,
        "metavar": "DIR",
        "default": KEPT_INPUTS,
        "help": "keeps the graphs (build/bench)",
    },
    "--trials": {"type": positive, "metavar": "N", "default": 3, "help": "timed runs (%(default)s)"},
}


def parser_with(command: str, description: str, *common_options: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=command, description=description)
    for name in common_options:
        parser.add_argument(name, **COMMON_OPTIONS[name])
    return parser


class Bench:
    """Targets count only if the run is `judged`. On small inputs OpenCL's fixed time and memory dominate."""

    def __init__(self, options: argparse.Namespace, scratch: Path, judged: bool) -> None:
        self.options = options
        self.scratch = scratch
        self.judged = judged
        self.stats_file = scratch / "stats.json"
        # Wrong answers and missed targets.
        self.problems: list[str] = []

    def require(self, target_is_met: bool, problem: str) -> None:
        if self.judged and not target_is_met:
            self.problems.append(problem)

    @contextmanager
    def attempt(self, what: str = "") -> Iterator[None]:
        """Notes a failure, so that the rest can still be measured."""
        try:
            yield
        except BenchError as error:
            self.problems.append(f"{what}: {error}" if what else str(error))

    def build(self, source: str | Path, *options: str) -> Path:
        """Builds a Fal program once. A relative path starts at the root of the repository."""
        executable = self.scratch / re.sub(r"\W", "_", Path(source).stem + "".join(options))
        if not executable.exists():
            run([FALC, "build", *options, ROOT / source, "-o", executable])
        return executable

    def stats(self) -> dict[str, Any]:
        """Those of the last run that was given `stats_file`."""
        return json.loads(self.stats_file.read_text())


def run_parts(options: argparse.Namespace, parts: Iterable[Callable[[Bench], None]], judged: bool) -> int:
    """Prints the problems at the end, and gives the exit status."""
    with tempfile.TemporaryDirectory(prefix="falc-bench-") as scratch:
        bench = Bench(options, Path(scratch), judged)
        for part in parts:
            with bench.attempt():
                part(bench)
    for problem in bench.problems:
        print(f"FAILED {problem}")
    return 1 if bench.problems else 0
