"""Times a long pagerank with and without checkpoints.

The status is 1 if the answers differ or saving costs too much.
"""

import statistics
import sys

import numpy as np

from benchmark.graphs import Graph
from benchmark.processes import Words, run
from benchmark.suite import Bench, parser_with, run_parts

ITERATIONS, SECONDS_BETWEEN_SAVES, MOST_COST = 600, 10, 1.05


def _measure(bench: Bench) -> None:
    options, scratch = bench.options, bench.scratch
    graph = Graph(options.graphs, "social", 18 if options.quick else 22, False)
    every = SECONDS_BETWEEN_SAVES / (100 if options.quick else 1)
    pagerank = bench.build("samples/pagerank.fal", "-D", "Rank=float")
    command: Words = [pagerank, graph.file(".sg"), "--iterations", ITERATIONS, "--stats", bench.stats_file]
    ways: dict[str, Words] = {
        "plain": [],
        "saving": ["--checkpoint", scratch / "saves", "--checkpoint-every", str(every)],
    }
    seconds: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(options.trials):
        for way, words in ways.items():
            run([*command, *words, "--output", scratch / f"{way}.npy"])
            figures = bench.stats()
            seconds[way] += figures["run_seconds"]
    plain, saving = (statistics.median(seconds[way]) for way in ways)
    print("| without, s | saving, s | ratio | saves | held up by them, s |\n|--:|--:|--:|--:|--:|")
    saves = f"{figures['saves']} | {figures['save_seconds']:.3f}"
    print(f"| {plain:.2f} | {saving:.2f} | {saving / plain:.3f} | {saves} |")
    if not np.allclose(np.load(scratch / "plain.npy"), np.load(scratch / "saving.npy"), rtol=1e-4, atol=0):
        bench.problems.append("saving changes the ranks")
    bench.require(saving <= MOST_COST * plain, f"saving takes {saving / plain:.2f} times as long")


def main() -> int:
    parser = parser_with("tools/bench checkpoints", __doc__, "--graphs", "--trials")
    parser.add_argument("--quick", action="store_true", help="a sixteenth of the size, and no target")
    options = parser.parse_args()
    return run_parts(options, [_measure], judged=not options.quick)


if __name__ == "__main__":
    sys.exit(main())
