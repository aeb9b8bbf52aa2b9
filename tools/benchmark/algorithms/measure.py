"""Times a job on a graph beside its peer."""

import io
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmark.algorithms.answers import Answer
from benchmark.algorithms.jobs import JOBS
from benchmark.algorithms.peers import Places
from benchmark.graphs import Graph
from benchmark.processes import ROOT, Cost, Values, Words, run, run_with_peak
from benchmark.suite import Bench


@dataclass(frozen=True)
class Cell:
    job: str
    graph: str
    ours: Cost
    # None if the peer was not found.
    baseline: Cost | None
    baseline_name: str = ""

    @property
    def speedup(self) -> float:
        assert self.baseline
        return self.baseline.seconds / self.ours.seconds


def _mean_cost(costs: Sequence[Cost]) -> Cost:
    peak = max((cost.peak_bytes for cost in costs if cost.peak_bytes), default=None)
    return Cost(statistics.mean(cost.seconds for cost in costs), peak)


class Timer:
    """Builds one job's program, and times it on any graph."""

    def __init__(self, name: str, places: Places, bench: Bench) -> None:
        self._name = name
        self._bench = bench
        self._job = job = JOBS[name]
        self._places = places
        self._peer = job.peer
        if self._peer and (lack := self._peer.lack(places)):
            print(f"{lack}: {name} is timed without it.", flush=True)
            self._peer = None
        folder = places.falcon if job.from_falcon else ROOT
        assert folder
        self._executable = bench.build(folder.resolve() / job.program, *job.compiler_options)
        self._warm = False

    def _run(self, arguments: Words) -> tuple[Cost, str]:
        """Gives the cost, and what the program printed."""
        command: Words = [self._executable, *arguments, "--stats", self._bench.stats_file]
        # OpenCL compiles a kernel at its first launch, which is no part of the time or the memory.
        if not self._warm:
            run(command)
            self._warm = True
        printed, peak = run_with_peak(command)
        stats = self._bench.stats()
        return Cost(stats["prepare_seconds"] + statistics.median(stats["run_seconds"]), peak), printed

    def _measure_ours(self, graph: Graph, source: int | None, trials: int) -> tuple[Cost, Values]:
        """The values are the last column of the output, with -1 for `none`."""
        job, file = self._job, graph.file(self._job.suffix)
        if job.from_falcon:
            runs = [self._run(["-t", 0, file]) for _ in range(trials)]
            cost = Cost(statistics.median(cost.seconds for cost, _ in runs), runs[-1][0].peak_bytes)
            return cost, np.array(re.findall(r"MAXDIST=(\d+)", runs[-1][1]), dtype=np.float64)
        start: Words = [] if source is None else ["--source", source]
        cost, printed = self._run([file, *job.arguments, *start, "--repeat", trials])
        return cost, np.loadtxt(io.StringIO(printed.replace("none", "-1")), usecols=-1, ndmin=1)

    def measure(self, graph: Graph, sources: int, trials: int) -> Cell:
        """Throws BenchError for a wrong answer."""
        ours: list[Cost] = []
        theirs: list[Cost] = []
        peer_name = ""
        starts: list[int | None] = [*graph.sources(sources)] if self._job.has_source else [None]
        for source in starts:
            cost, values = self._measure_ours(graph, source, trials)
            ours.append(cost)
            outcome = self._peer.measure(self._places, graph, source, trials) if self._peer else None
            if outcome:
                theirs.append(outcome.cost)
                peer_name = outcome.peer
            self._job.check(Answer(graph, source, values, outcome))
        baseline = _mean_cost(theirs) if theirs else None
        return Cell(self._name, graph.name, _mean_cost(ours), baseline, peer_name)
