"""The programs that ours are timed beside."""

import math
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from benchmark.graphs import Graph
from benchmark.processes import BUILD, BenchError, Cost, Values, Words, run_with_peak, say, written_whole


@dataclass(frozen=True)
class Places:
    """Where the user has the peers that no package gives."""

    gap: Path | None
    gbbs: Path | None
    networkit: Path | None
    falcon: Path | None


@dataclass(frozen=True)
class Outcome:
    peer: str
    cost: Cost
    # GAP and GBBS print only a summary of their answer. The others give all of it.
    report: str = ""
    values: Values | None = None


class Peer(Protocol):
    def lack(self, places: Places) -> str | None:
        """Says what is missing, if the peer cannot run."""

    def measure(self, places: Places, graph: Graph, source: int | None, trials: int) -> Outcome: ...


def _lack_of(program: Path | None, what: str, option: str) -> str | None:
    if program and program.is_file() and os.access(program, os.X_OK):
        return None
    return f"{what} was not found " + (f"at {program}" if program else f"(give {option})")


def _time_trials(peer: str, command: Words, label: str, trials: int) -> Outcome:
    """Runs a program that prints the seconds of each trial after `label`, at the start of a line."""
    report, peak = run_with_peak(command)
    times = [float(text) for text in re.findall(rf"^{label}\s*(\S+)", report, re.MULTILINE)]
    if len(times) != trials:
        raise BenchError(f"{command[0]} did not report {trials} trials: {report}")
    # GAP prints five decimals, so a tiny graph may seem to take no time.
    return Outcome(peer, Cost(max(statistics.median(times), 1e-5), peak), report)


def _time_with_answer(peer: str, command: Words, trials: int) -> Outcome:
    """Runs a program whose last arguments are its trials and a file for its answer, as doubles."""
    with tempfile.NamedTemporaryFile() as answer:
        cost = _time_trials(peer, [*command, trials, answer.name], "", trials).cost
        return Outcome(peer, cost, values=np.fromfile(answer.name))


@dataclass(frozen=True)
class Gap:
    """One of the GAP Benchmark Suite's programs."""

    binary: str
    arguments: Words = ()
    weighted: bool = False

    def lack(self, places: Places) -> str | None:
        return _lack_of(places.gap and places.gap / self.binary, f"GAP's {self.binary}", "--gap DIR")

    def measure(self, places: Places, graph: Graph, source: int | None, trials: int) -> Outcome:
        tuning: Words = ["-d", self._best_delta(places, graph)] if self.weighted else []
        return self._run(places, graph, source, trials, tuning)

    def _run(self, places: Places, graph: Graph, source: int | None, trials: int, tuning: Words) -> Outcome:
        assert places.gap
        file = graph.file(".wsg" if self.weighted else ".sg")
        options: Words = ["-n", trials, "-a", *self.arguments, *tuning]
        start: Words = [] if source is None else ["-r", source]
        command: Words = [places.gap.resolve() / self.binary, "-f", file, *start, *options]
        return _time_trials("GAP", command, "Trial Time:", trials)

    def _best_delta(self, places: Places, graph: Graph) -> int:
        """Doubles and halves delta from a guess until it is clearly slower, once for each graph."""
        saved = graph.file(".delta")
        if not saved.exists():
            say(f"searching GAP's best delta for {graph.name}")
            source, weights = graph.sources(1)[0], graph.outgoing.weights
            guess = max(0, round(math.log2(weights.mean() * graph.points / len(weights))))
            seconds: dict[int, float] = {}
            for powers in (range(guess, 24), range(guess - 1, -1, -1)):
                for power in powers:
                    seconds[power] = self._run(places, graph, source, 3, ["-d", 1 << power]).cost.seconds
                    if seconds[power] > 1.3 * min(seconds.values()):
                        break
            saved.write_text(f"{1 << min(seconds, key=seconds.__getitem__)}\n")
        return int(saved.read_text())


@dataclass(frozen=True)
class Gbbs:
    """One of the Graph Based Benchmark Suite's programs, built with 64-bit offsets."""

    binary: str
    weighted: bool = False

    def lack(self, places: Places) -> str | None:
        return _lack_of(places.gbbs and places.gbbs / self.binary, f"GBBS's {self.binary}", "--gbbs DIR")

    def measure(self, places: Places, graph: Graph, _source: int | None, trials: int) -> Outcome:
        assert places.gbbs
        options: Words = ["-b", "-stats", "-rounds", trials, *([] if graph.directed else ["-s"])]
        command: Words = [places.gbbs.resolve() / self.binary, *options, self._file(graph)]
        return _time_trials("GBBS", command, "### Running Time:", trials)

    def _file(self, graph: Graph) -> Path:
        saved = graph.file(".wgbbs" if self.weighted else ".gbbs")
        if not saved.exists():
            with written_whole(saved) as file:
                for side in graph.sides:
                    # It reads an edge as a std::tuple, which GCC's library lays out from the last field.
                    edges = (
                        np.column_stack([side.weights, side.neighbours]) if self.weighted else side.neighbours
                    )
                    size = 24 + side.offsets.nbytes + edges.nbytes
                    for part in (np.array([graph.points, len(edges), size]), side.offsets, edges):
                        file.write(part.tobytes())
        return saved


@dataclass(frozen=True)
class Igraph:
    """A call on an igraph.Graph. It runs in this process, so its memory is not measured."""

    call: Callable[[Any], Any]
    # From what the call returned to the answer, outside the timed part.
    answer: Callable[[Any], Any] = lambda result: result

    def lack(self, _places: Places) -> str | None:
        return None

    def measure(self, _places: Places, graph: Graph, _source: int | None, trials: int) -> Outcome:
        twin = graph.twin
        times: list[float] = []
        # Some calls take long, and those vary little.
        while len(times) < trials and sum(times) < 2:
            start = time.perf_counter()
            result = self.call(twin)
            times.append(time.perf_counter() - start)
        return Outcome("igraph", Cost(statistics.median(times), None), values=np.array(self.answer(result)))


NETWORKIT = """
import sys, time, numpy
from networkit import GraphFromCoo, centrality, community
ends = numpy.load(sys.argv[1]).astype(numpy.uint64)
graph = GraphFromCoo((ends[0], ends[1]), n=int(sys.argv[2]))
for _ in range(int(sys.argv[3])):
    start = time.perf_counter()
    result = {call}
    print(time.perf_counter() - start)
numpy.array({answer}, dtype=float).tofile(sys.argv[4])
"""


@dataclass(frozen=True)
class NetworKit:
    """Python expressions: a call on the undirected `graph`, and the answer from its `result`."""

    call: str
    answer: str = "[]"

    def lack(self, places: Places) -> str | None:
        return _lack_of(places.networkit, "NetworKit", "--networkit PYTHON")

    def measure(self, places: Places, graph: Graph, _source: int | None, trials: int) -> Outcome:
        assert places.networkit
        script = NETWORKIT.format(call=self.call, answer=self.answer)
        with tempfile.NamedTemporaryFile(suffix=".npy") as edges:
            np.save(edges.name, graph.links[:2])
            command: Words = [places.networkit, "-c", script, edges.name, graph.points]
            return _time_with_answer("NetworKit", command, trials)


@dataclass(frozen=True)
class Fastest:
    """The faster of two peers on each graph."""

    first: Peer
    second: Peer

    def lack(self, places: Places) -> str | None:
        return self.first.lack(places) or self.second.lack(places)

    def measure(self, places: Places, graph: Graph, source: int | None, trials: int) -> Outcome:
        outcomes = [peer.measure(places, graph, source, trials) for peer in (self.first, self.second)]
        return min(outcomes, key=lambda outcome: outcome.cost.seconds)


@dataclass(frozen=True)
class OpenMp:
    """One of the programs in openmp_peers.cpp."""

    name: str

    def lack(self, _places: Places) -> str | None:
        return None

    def measure(self, _places: Places, graph: Graph, source: int | None, trials: int) -> Outcome:
        command: Words = [BUILD / "bin/openmp_peers", self.name, graph.file(".wsg"), source or 0]
        return _time_with_answer("OpenMP", command, trials)
