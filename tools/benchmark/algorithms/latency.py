"""Times whole commands on small graphs, where starting up is nearly all there is."""

import statistics
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmark.graphs import Graph
from benchmark.processes import FALC, ROOT, Words, run

MOST_EDITED_SECONDS = 3.0
MOST_CACHED_SECONDS = 0.15

# The samples that take a graph, with what else they need. It has 1,024 points.
SAMPLES: dict[str, Words] = {
    "bfs": ["--source", 0],
    "sssp": ["--source", 0],
    "betweenness": ["--source", 0],
    **dict.fromkeys("pagerank wcc scc cdlp lcc triangles kcore coloring mst louvain".split(), ()),
    "ktruss": ["--k", 3],
    "dynamic_sssp": ["/dev/null", "--source", 0],
}


def _seconds(command: Words, env: Mapping[str, str] | None = None) -> float:
    start = time.perf_counter()
    run(command, env)
    return time.perf_counter() - start


def _judge(what: str, seconds: float, most: float) -> Iterator[str]:
    line = f"{what}: {seconds:.3f} s (target: at most {most} s)"
    print(line, flush=True)
    if seconds > most:
        yield line


def time_cached_samples(graphs: Path) -> Iterator[str]:
    """Prints the times, and gives those that miss the target."""
    file = Graph(graphs, "uniform", 10, False).file(".wsg")
    for name, arguments in SAMPLES.items():
        command: Words = [FALC, "run", ROOT / f"samples/{name}.fal", file, *arguments]
        run(command)
        seconds = statistics.median(_seconds(command) for _ in range(5))
        yield from _judge(f"{name} on 1,024 points, cached", seconds, MOST_CACHED_SECONDS)


def time_edit(scratch: Path) -> Iterator[str]:
    """Empty caches stand for an edit: no edit can leave more to compile."""
    command: Words = [FALC, "run", ROOT / "samples/sssp.fal", ROOT / "samples/data/roads.txt", "--source", 1]
    caches = [tempfile.mkdtemp(dir=scratch) for _ in range(3)]
    times = [_seconds(command, {"FALC_CACHE": f"{at}/falc", "POCL_CACHE_DIR": f"{at}/pocl"}) for at in caches]
    yield from _judge("from an edited sssp to its answer", statistics.median(times), MOST_EDITED_SECONDS)
