"""Times a job on a graph beside its peer."""

import re
import statistics
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmark.answers import Answer
from benchmark.graphs import Graph
from benchmark.jobs import JOBS
from benchmark.peers import Places
from benchmark.processes import ROOT, Cost, Program, Values, Words, mean_cost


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


class Timer:
    """Builds one job's program, and times it on any graph."""

    def __init__(self, name: str, places: Places, scratch: Path) -> None:
        self._name = name
        self._job = job = JOBS[name]
        self._places = places
        self._peer = job.peer
        if self._peer and (lack := self._peer.lack(places)):
            print(f"{lack}: {name} is timed without it.", flush=True)
            self._peer = None
        folder = places.falcon if job.from_falcon else ROOT
        assert folder
        self._program = Program(folder / job.program, job.compiler_options, scratch)

    def _measure_ours(self, graph: Graph, source: int | None, trials: int) -> tuple[Cost, Values]:
        job, file = self._job, graph.file(self._job.suffix)
        if job.from_falcon:
            runs = [self._program.run(["-t", 0, file]) for _ in range(trials)]
            cost = Cost(statistics.median(cost.seconds for cost, _ in runs), runs[-1][0].peak_bytes)
            return cost, np.array(re.findall(r"MAXDIST=(\d+)", runs[-1][1]), dtype=np.float64)
        start: Words = [] if source is None else ["--source", source]
        return self._program.measure([file, *job.arguments, *start], trials)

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
        return Cell(self._name, graph.name, mean_cost(ours), mean_cost(theirs) if theirs else None, peer_name)
