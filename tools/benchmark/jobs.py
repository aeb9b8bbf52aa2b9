"""What is timed. To add a job, give it a line here and a check in answers.py."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmark import answers
from benchmark.graphs import Graph
from benchmark.processes import Words, measure_gap, say


def _best_delta(binary: Path, graph: Graph) -> Words:
    """Doubles and halves GAP's delta from a guess until it is clearly slower, once for each graph."""
    saved = graph.file(".delta")
    if not saved.exists():
        say(f"searching GAP's best delta for {graph.name}")
        arguments: Words = ["-f", graph.file(".wsg"), "-r", graph.sources(1)[0]]
        weights = graph.outgoing.weights
        guess = max(0, round(math.log2(weights.mean() * graph.points / len(weights))))
        seconds: dict[int, float] = {}
        for powers in (range(guess, 24), range(guess - 1, -1, -1)):
            for power in powers:
                seconds[power] = measure_gap(binary, [*arguments, "-d", 1 << power], 3)[0].seconds
                if seconds[power] > 1.3 * min(seconds.values()):
                    break
        saved.write_text(f"{1 << min(seconds, key=seconds.__getitem__)}\n")
    return ["-d", int(saved.read_text())]


@dataclass(frozen=True)
class Peer:
    """One of GAP's programs, and how many times faster we mean to be."""

    binary: str
    check: Callable[[answers.Answer], None]
    arguments: Callable[[Path, Graph], Words] = lambda _binary, _graph: []
    target: float = 1.5


@dataclass(frozen=True)
class Job:
    program: str
    # Without one, the job is compared with its own plain translation.
    peer: Peer | None = None
    compiler_options: tuple[str, ...] = ()
    arguments: tuple[str | int, ...] = ()
    has_source: bool = True
    suffix: str = ".sg"
    largest_scale: int = 30


# The plain translation takes a pass over all points for each of a road network's thousands of rounds.
PLAIN_SCALE = 18

JOBS = {
    "bfs": Job("samples/bfs.fal", Peer("bfs", answers.check_bfs)),
    "sssp": Job(
        "samples/sssp.fal",
        Peer("sssp", answers.check_sssp, _best_delta),
        compiler_options=("-D", "Weight=int"),
        suffix=".wsg",
    ),
    "pagerank": Job(
        "samples/pagerank.fal",
        Peer("pr_spmv", answers.check_pagerank, lambda _binary, _graph: ["-i", answers.ITERATIONS, "-t", 0]),
        compiler_options=("-D", "Rank=float"),
        arguments=("--iterations", answers.ITERATIONS),
        has_source=False,
    ),
    "widest_path": Job("test/programs/schedules/widest_path.fal", suffix=".wsg", largest_scale=PLAIN_SCALE),
    "level_bfs": Job("test/programs/schedules/level_bfs.fal", largest_scale=PLAIN_SCALE),
}
