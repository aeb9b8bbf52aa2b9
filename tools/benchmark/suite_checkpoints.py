"""Times a long pagerank with and without checkpoints.

The status is 1 if the answers differ or saving costs too much.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmark.graphs import Graph
from benchmark.processes import BUILD, FALC, ROOT, BenchError, Words, conclude, run

ITERATIONS, SECONDS_BETWEEN_SAVES, MOST_COST = 600, 10, 1.05


def _measure(options: argparse.Namespace, scratch: Path) -> list[str]:
    graph = Graph(options.graphs, "social", 18 if options.quick else 22, False)
    every = SECONDS_BETWEEN_SAVES / (100 if options.quick else 1)
    executable, stats = scratch / "pagerank", scratch / "stats.json"
    run([FALC, "build", "-D", "Rank=float", ROOT / "samples/pagerank.fal", "-o", executable])
    command: Words = [executable, graph.file(".sg"), "--iterations", ITERATIONS, "--stats", stats]
    ways: dict[str, Words] = {
        "plain": [],
        "saving": ["--checkpoint", scratch / "saves", "--checkpoint-every", str(every)],
    }
    seconds: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(options.trials):
        for way, words in ways.items():
            run([*command, *words, "--output", scratch / f"{way}.npy"])
            figures = json.loads(stats.read_text())
            seconds[way] += figures["run_seconds"]
    plain, saving = (statistics.median(seconds[way]) for way in ways)
    print("| without, s | saving, s | ratio | saves | held up by them, s |\n|--:|--:|--:|--:|--:|")
    saves = f"{figures['saves']} | {figures['save_seconds']:.3f}"
    print(f"| {plain:.2f} | {saving:.2f} | {saving / plain:.3f} | {saves} |")
    problems = []
    if not np.allclose(np.load(scratch / "plain.npy"), np.load(scratch / "saving.npy"), rtol=1e-4, atol=0):
        problems.append("saving changes the ranks")
    if saving > MOST_COST * plain and not options.quick:
        problems.append(f"saving takes {saving / plain:.2f} times as long")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/bench checkpoints", description=__doc__)
    parser.add_argument("--graphs", type=Path, default=BUILD / "bench", help="keeps the generated graphs")
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="a sixteenth of the size, and no target")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return conclude(_measure(parser.parse_args(), Path(scratch)))
        except BenchError as error:
            return conclude([str(error)])


if __name__ == "__main__":
    sys.exit(main())
