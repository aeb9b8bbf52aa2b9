"""Times a job on a graph beside its baseline, and the way from an edit to an answer."""

import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmark.answers import Answer
from benchmark.graphs import Graph
from benchmark.jobs import JOBS
from benchmark.peers import Outcome, Peer
from benchmark.processes import FALC, ROOT, Cost, Program, Words, mean_cost, run


@dataclass(frozen=True)
class Cell:
    job: str
    shape: str
    scale: int
    directed: bool
    graph: str
    ours: Cost
    # The peer's, or for a job without a peer the plain translation's. None if the peer was not found.
    baseline: Cost | None


class Timer:
    """Builds one job's programs, and times them on any graph."""

    def __init__(self, name: str, peer: Peer | None, scratch: Path) -> None:
        self._name = name
        self._job = job = JOBS[name]
        self._peer = peer
        self._program = Program(job.program, job.compiler_options, scratch)
        self._plain = None if job.peer else Program(job.program, ["-O0", *job.compiler_options], scratch)

    def measure(self, graph: Graph, sources: int, trials: int) -> Cell:
        """Throws BenchError for a wrong answer."""
        job, file = self._job, graph.file(self._job.suffix)
        ours: list[Cost] = []
        baseline: list[Cost] = []
        starts: list[int | None] = [*graph.sources(sources)] if job.has_source else [None]
        for source in starts:
            arguments: Words = [file, *job.arguments, *([] if source is None else ["--source", str(source)])]
            if not ours:
                for program in filter(None, (self._program, self._plain)):
                    program.warm_up(arguments)
            cost, values = self._program.measure(arguments, trials)
            ours.append(cost)

            outcome = self._peer.measure(graph, source, trials) if self._peer else None
            if self._plain:
                cost, wanted = self._plain.measure(arguments, 1)
                outcome = Outcome(cost, values=wanted)
            if outcome:
                baseline.append(outcome.cost)
            job.check(Answer(graph, source, values, outcome))
        theirs = mean_cost(baseline) if baseline else None
        return Cell(self._name, graph.shape, graph.scale, graph.directed, graph.name, mean_cost(ours), theirs)


@dataclass(frozen=True)
class Latency:
    edited: float
    unchanged: float


def measure_latency(scratch: Path) -> Latency:
    """Empty caches stand for an edit: no edit can leave more to compile."""
    command: Words = [FALC, "run", ROOT / "samples/sssp.fal", ROOT / "samples/data/roads.txt", "--source", 1]

    def seconds(cache: str) -> float:
        start = time.perf_counter()
        run(command, {"FALC_CACHE": f"{cache}/falc", "POCL_CACHE_DIR": f"{cache}/pocl"})
        return time.perf_counter() - start

    caches = [tempfile.mkdtemp(dir=scratch) for _ in range(3)]
    edited = statistics.median(seconds(cache) for cache in caches)
    return Latency(edited, statistics.median(seconds(cache) for cache in caches * 3))
