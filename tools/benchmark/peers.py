"""The programs that ours are timed beside."""

import math
import os
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from benchmark.graphs import Graph
from benchmark.processes import BUILD, BenchError, Cost, Values, Words, run_with_peak, say


@dataclass(frozen=True)
class Outcome:
    cost: Cost
    # GAP prints only a summary of its answer. The others give all of it.
    report: str = ""
    values: Values | None = None


class Peer(Protocol):
    @property
    def name(self) -> str: ...

    def measure(self, graph: Graph, source: int | None, trials: int) -> Outcome: ...


@dataclass(frozen=True)
class Gap:
    """One of the GAP Benchmark Suite's programs."""

    binary: str
    arguments: Words = ()
    weighted: bool = False
    folder: Path | None = None
    name = "GAP"

    @property
    def found(self) -> bool:
        path = self.folder and self.folder / self.binary
        return bool(path and path.is_file() and os.access(path, os.X_OK))

    def measure(self, graph: Graph, source: int | None, trials: int) -> Outcome:
        return self._run(graph, source, trials, ["-d", self._best_delta(graph)] if self.weighted else [])

    def _run(self, graph: Graph, source: int | None, trials: int, tuning: Words) -> Outcome:
        assert self.folder
        file = graph.file(".wsg" if self.weighted else ".sg")
        options: Words = ["-n", trials, "-a", *self.arguments, *tuning]
        start: Words = [] if source is None else ["-r", source]
        report, peak = run_with_peak([self.folder.resolve() / self.binary, "-f", file, *start, *options])
        times = [float(text) for text in re.findall(r"^Trial Time:\s*(\S+)", report, re.MULTILINE)]
        if len(times) != trials:
            raise BenchError(f"{self.binary} did not report {trials} trials: {report}")
        # GAP prints five decimals, so a tiny graph may seem to take no time.
        return Outcome(Cost(max(statistics.median(times), 1e-5), peak), report)

    def _best_delta(self, graph: Graph) -> int:
        """Doubles and halves delta from a guess until it is clearly slower, once for each graph."""
        saved = graph.file(".delta")
        if not saved.exists():
            say(f"searching GAP's best delta for {graph.name}")
            source, weights = graph.sources(1)[0], graph.outgoing.weights
            guess = max(0, round(math.log2(weights.mean() * graph.points / len(weights))))
            seconds: dict[int, float] = {}
            for powers in (range(guess, 24), range(guess - 1, -1, -1)):
                for power in powers:
                    seconds[power] = self._run(graph, source, 3, ["-d", 1 << power]).cost.seconds
                    if seconds[power] > 1.3 * min(seconds.values()):
                        break
            saved.write_text(f"{1 << min(seconds, key=seconds.__getitem__)}\n")
        return int(saved.read_text())


@dataclass(frozen=True)
class Igraph:
    """A call on an igraph.Graph. It runs in this process, so its memory is not measured."""

    call: Callable[[Any], Any]
    # From the graph and what the call returned to the answer, outside the timed part.
    answer: Callable[[Any, Any], Any] = lambda _twin, result: result
    name = "igraph"

    def measure(self, graph: Graph, _source: int | None, trials: int) -> Outcome:
        twin = graph.twin
        times: list[float] = []
        # Some calls take long, and those vary little.
        while len(times) < trials and sum(times) < 5:
            start = time.perf_counter()
            result = self.call(twin)
            times.append(time.perf_counter() - start)
        return Outcome(Cost(statistics.median(times), None), values=np.array(self.answer(twin, result)))


class FirstFit:
    """The serial colouring of first_fit.cpp."""

    name = "serial"

    def measure(self, graph: Graph, _source: int | None, trials: int) -> Outcome:
        printed, peak = run_with_peak([BUILD / "bin/first_fit", graph.file(".sg"), trials])
        times, colours = printed.split("\n", 1)
        cost = Cost(statistics.median(map(float, times.split())), peak)
        return Outcome(cost, values=np.array(colours.split(), dtype=np.float64))
