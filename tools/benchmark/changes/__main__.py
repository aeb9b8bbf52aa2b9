"""Times dynamic_sssp beside sssp, traversal after many changes, and louvain beside PLM.

The status is 1 if an answer is wrong or a target is missed.
"""

import statistics
import sys
from pathlib import Path

import numpy as np

from benchmark.graphs import Graph
from benchmark.processes import Words, run
from benchmark.suite import Bench, parser_with, run_parts

BATCH, BATCHES = 1000, 100
LEAST_REPAIR_GAIN, MOST_TRAVERSAL_COST, LEAST_MODULARITY = 20, 1.3, 0.99
PLM = """
import sys, time, networkit, numpy
folder, trials = sys.argv[1], int(sys.argv[2])
edges, ours = numpy.load(folder + "/edges.npy"), numpy.load(folder + "/labels.npy")
graph = networkit.Graph(len(ours), weighted=True)
graph.addEdges((edges[2].astype(float), (edges[0].astype(numpy.uint64), edges[1].astype(numpy.uint64))))
quality = networkit.community.Modularity().getQuality
for _ in range(trials):
    start = time.perf_counter()
    found = networkit.community.PLM(graph).run().getPartition()
    print(time.perf_counter() - start, quality(found, graph))
labels = networkit.structures.Partition(len(ours), ours.astype(int).tolist())
labels.setUpperBound(len(ours))
print(0, quality(labels, graph))
"""


def _graph(bench: Bench, shape: str, scale: int) -> Graph:
    return Graph(bench.options.graphs, shape, scale - 4 * bench.options.quick, False)


def _time(bench: Bench, source: str, arguments: Words, output: str, trials: int) -> tuple[float, float]:
    """Gives the median of the run's seconds, and the seconds for layouts in each repeat."""
    files: Words = ["--output", bench.scratch / output, "--stats", bench.stats_file]
    run([bench.build(source, "-D", "Weight=int"), *arguments, "--repeat", trials, *files])
    stats = bench.stats()
    return statistics.median(stats["run_seconds"]), stats["prepare_seconds"] / trials


def _write_updates(graph: Graph, path: Path) -> Path:
    """Deletes random edges, and joins the ends of other random edges, so hubs get their share."""
    draw = np.random.default_rng(1)
    edges = graph.links
    count = BATCH * BATCHES // 2
    doomed = edges[:, draw.choice(edges.shape[1], count, replace=False)]
    ends = draw.choice(graph.outgoing.neighbours, (2, count))
    with path.open("w") as file:
        for i, weight in enumerate(draw.integers(1, 256, count)):
            file.write("- {} {} {}\n".format(*doomed[:, i]) + f"+ {ends[0, i]} {ends[1, i]} {weight}\n")
            file.write("\n" * ((2 * i + 2) % BATCH == 0))
    return path


def _repair(bench: Bench) -> None:
    graph = _graph(bench, "social", 22)
    updates = _write_updates(graph, bench.scratch / "updates.txt")
    source: Words = ["--source", graph.sources(1)[0]]
    file, trials = graph.file(".wsg"), bench.options.trials
    afresh, _ = _time(bench, "samples/sssp.fal", [file, *source], "fresh.txt", trials)
    _, first = _time(bench, "tools/benchmark/changes/repair.fal", [file, updates, *source], "times.txt", 1)
    batches = np.loadtxt(bench.scratch / "times.txt")[1:]
    gain = afresh / batches.mean()
    print(f"| sssp from scratch, s | a batch of {BATCH}, ms | the slowest, ms | gain | the first change, s |")
    print("|--:|--:|--:|--:|--:|")
    mean, slowest = 1e3 * batches.mean(), 1e3 * batches.max()
    print(f"| {afresh:.3f} | {mean:.1f} | {slowest:.1f} | {gain:.0f} | {first:.1f} |\n")
    bench.require(gain >= LEAST_REPAIR_GAIN, f"a batch is only {gain:.1f} times as fast as sssp")


def _traversal(bench: Bench) -> None:
    print("| graph | job | without gaps, s | after 10% of the edges changed, s | ratio |")
    print("|---|---|--:|--:|--:|")
    for shape in ("social", "road"):
        graph = _graph(bench, shape, 22)
        source, trials = graph.sources(1)[0], bench.options.trials
        arguments: Words = [graph.file(".wsg"), "--source", source, "--trials", trials]
        _time(bench, "tools/benchmark/changes/traverse.fal", arguments, "times.txt", 1)
        rows = np.loadtxt(bench.scratch / "times.txt").reshape(-1, 2, 3)
        for job, changed, fresh in zip(("bfs", "sssp", "pagerank"), *np.median(rows, axis=0), strict=True):
            print(f"| {graph.name} | {job} | {fresh:.3f} | {changed:.3f} | {changed / fresh:.2f} |")
            bench.require(changed <= MOST_TRAVERSAL_COST * fresh, f"{job} on the changed {graph.name}")
    print()


def _louvain(bench: Bench) -> None:
    if not bench.options.networkit:
        print("Give --networkit PYTHON to time louvain beside PLM.")
        return
    print("| graph | louvain, s | PLM, s | speed-up | modularity | PLM's |\n|---|--:|--:|--:|--:|--:|")
    for shape, scale in (("social", 18), ("web", 18), ("road", 20), ("mesh", 20)):
        graph = _graph(bench, shape, scale)
        ours = sum(
            _time(bench, "samples/louvain.fal", [graph.file(".wsg")], "labels.npy", bench.options.trials)
        )
        np.save(bench.scratch / "edges.npy", graph.links)
        lines = run([bench.options.networkit, "-c", PLM, bench.scratch, bench.options.trials]).splitlines()
        *trials, (_, quality) = np.loadtxt(lines)
        theirs, wanted = np.median(trials, axis=0)
        times = f"{ours:.2f} | {theirs:.2f} | {theirs / ours:.2f}"
        print(f"| {graph.name} | {times} | {quality:.4f} | {wanted:.4f} |")
        bench.require(ours <= theirs and quality >= LEAST_MODULARITY * wanted, f"louvain on {graph.name}")


PARTS = {"repair": _repair, "traversal": _traversal, "louvain": _louvain}


def main() -> int:
    parser = parser_with("tools/bench changes", __doc__, "--networkit", "--graphs", "--trials")
    parser.add_argument("--quick", action="store_true", help="a sixteenth of the size, and no targets")
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_args()
    parts = [part for name, part in PARTS.items() if options.only in (None, name)]
    return run_parts(options, parts, judged=not options.quick)


if __name__ == "__main__":
    sys.exit(main())
