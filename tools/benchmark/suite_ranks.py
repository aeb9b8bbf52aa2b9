"""Times the samples on MPI ranks beside one process, and checks what they send against the cost model.

The status is 1 if an answer is wrong or a target is missed.
"""

import argparse
import json
import math
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmark import traffic_model
from benchmark.graphs import Graph
from benchmark.processes import BUILD, FALC, ROOT, BenchError, Words, conclude, run, say

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet", "--bind-to", "none", "-n"]
SHAPES = ("social", "road", "mesh")
DEFINES = {"sssp": ["-D", "Weight=int"], "mst": ["-D", "Weight=int"], "pagerank": ["-D", "Rank=float"]}
# The most time that two ranks may take, in times one process's: the geometric mean, and any one cell.
CLOSE_JOBS, CLOSE_MEAN, CLOSE_WORST = ("bfs", "sssp", "pagerank", "wcc"), 1.3, 2.5
HARD_JOBS, HARD_WORST = ("mst", "triangles"), 3.0
VALUE_BYTES = 4


@dataclass(frozen=True)
class Run:
    stats: dict[str, Any]
    output: Path

    @property
    def seconds(self) -> float:
        return float(statistics.median(self.stats["run_seconds"]))


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.scale = options.scale or (18 if options.quick else 22)
        self.judged = self.scale >= 22
        self.problems: list[str] = []
        self._options = options
        self._scratch = scratch

    def require(self, holds: bool, what: str) -> None:
        if self.judged and not holds:
            self.problems.append(what)

    def graph(self, shape: str, scale: int, shuffled: bool = False) -> Path:
        path: Path = self._options.graphs / f"{'shuffled-' * shuffled}{shape}-{scale}.falg"
        if not path.exists():
            say(f"generating {path.name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            run([FALC, "graph", "generate", shape, scale, path, *["--shuffle"] * shuffled])
        return path

    def arguments(self, job: str, shape: str, scale: int) -> Words:
        if job not in ("bfs", "sssp"):
            return [self.graph(shape, scale)]
        return [
            self.graph(shape, scale),
            "--source",
            Graph(self._options.graphs, shape, scale, False).sources(1)[0],
        ]

    def run(self, job: str, ranks: int, arguments: Words, trials: int = 0) -> Run:
        """0 ranks is one process without MPI."""
        executable = self._scratch / f"{job}{'-mpi' * (ranks > 0)}"
        env = {"FALC_CACHE": str(self._scratch / "cache")}
        start: Words = [*MPIRUN, ranks, executable] if ranks else [executable]
        if not executable.exists():
            options = [*DEFINES.get(job, []), *["--mpi"] * (ranks > 0)]
            run([FALC, "build", *options, ROOT / f"samples/{job}.fal", "-o", executable])
            # Compiling the kernels is no part of the time or the memory.
            run([*start, *self.arguments(job, "mesh", 12)], env)
        output, stats = self._scratch / f"{job}-{ranks}.txt", self._scratch / "stats.json"
        run(
            [
                *start,
                *arguments,
                "--repeat",
                trials or self._options.trials,
                "--output",
                output,
                "--stats",
                stats,
            ],
            env,
        )
        return Run(json.loads(stats.read_text()), output)

    def mirrors(self, graph: Path, parts: int, method: str) -> int:
        command: Words = [FALC, "graph", "partition", graph, "--parts", parts, "--partition", method]
        lines = run(command, {"FALC_CACHE": str(self._scratch / "cache")}).splitlines()
        return int(dict(line.split(": ") for line in lines)["mirrors"])


def _require_same(job: str, one: Run, other: Run) -> None:
    if job == "pagerank":
        ranks = [np.loadtxt(each.output, usecols=-1) for each in (one, other)]
        same = np.allclose(ranks[0], ranks[1], rtol=2e-3, atol=0)
    else:
        same = one.output.read_bytes() == other.output.read_bytes()
    if not same:
        raise BenchError(f"{job} gives another answer on ranks")


def _speed(bench: Bench) -> None:
    print("| job | graph | one process, s | 2 ranks, s | ratio | exchanges | MB sent | saving |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for job in (*CLOSE_JOBS, *HARD_JOBS):
        for shape in SHAPES:
            scale = min(bench.scale, 20) if job in HARD_JOBS else bench.scale
            arguments = bench.arguments(job, shape, scale)
            one, two = bench.run(job, 0, arguments), bench.run(job, 2, arguments)
            _require_same(job, one, two)
            ratio, sent, saving = two.seconds / one.seconds, two.stats["bytes_sent"], ""
            bench.require(
                ratio <= (HARD_WORST if job in HARD_JOBS else CLOSE_WORST), f"{job} on {shape}: {ratio:.2f}"
            )
            ratios += [ratio] if job in CLOSE_JOBS else []
            if job in ("bfs", "sssp"):
                mirrors = bench.mirrors(bench.graph(shape, scale), 2, two.stats["partitioner"])
                times = one.stats["rounds"] * mirrors * VALUE_BYTES / sent
                bench.require(times >= 10, f"{job} on {shape} saves only {times:.1f} times the bytes")
                saving = f"{times:.0f}"
            print(
                f"| {job} | {shape}-{scale} | {one.seconds:.3f} | {two.seconds:.3f} | {ratio:.2f} "
                f"| {two.stats['exchanges']} | {sent / 1e6:.2f} | {saving} |",
                flush=True,
            )
    mean = math.exp(statistics.mean(map(math.log, ratios)))
    print(f"\nGeometric mean for {', '.join(CLOSE_JOBS)}: {mean:.2f} (target: at most {CLOSE_MEAN})")
    bench.require(mean <= CLOSE_MEAN, f"two ranks take {mean:.2f} times as long")


def _metis(bench: Bench) -> None:
    mesh = bench.graph("mesh", bench.scale, shuffled=True)
    first = bench.run("pagerank", 2, [mesh], 1)
    cached, ranges = (bench.run("pagerank", 2, [mesh, "--partition", how]) for how in ("auto", "range"))
    gain = ranges.seconds / cached.seconds
    print(
        f"Shuffled mesh: auto picks {first.stats['partitioner']}, and prepares for "
        f"{first.stats['prepare_seconds']:.1f} s, or {cached.stats['prepare_seconds']:.1f} s once cached. "
        f"pagerank runs {gain:.2f} times as fast as with range (target: 1.5)."
    )
    bench.require(first.stats["partitioner"] == "metis" and gain >= 1.5, "METIS does not pay on the mesh")
    social = bench.run("pagerank", 2, [bench.graph("social", bench.scale)], 1).stats
    print(
        f"Social: auto picks {social['partitioner']} in {social['partition_seconds']:.2f} s "
        "(target: under 1)."
    )
    bench.require(
        social["partitioner"] == "range" and social["partition_seconds"] < 1, "auto on the social graph"
    )


def _memory(bench: Bench) -> None:
    scale = bench.scale + 2
    one, four = (
        bench.run("pagerank", ranks, [bench.graph("mesh", scale)], 1).stats["peak_host_bytes"]
        for ranks in (0, 4)
    )
    print(
        f"pagerank on mesh-{scale}: {one >> 20} MiB alone, {four >> 20} MiB on the largest of 4 ranks: "
        f"{four / one:.0%} (target: under 45%)."
    )
    bench.require(four < 0.45 * one, "a rank's memory")


def _model(bench: Bench) -> None:
    """Counts do not depend on the machine, so these graphs are small, and always judged."""
    scale, iterations = 18, 8
    print("| graph | ranks | exchanges | model | messages per rank | model | KB per rank | model |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for shape, method in (("uniform", "range"), ("mesh", "metis")):
        for ranks in (2, 4, 8, 16):
            stats = bench.run(
                "pagerank",
                ranks,
                [bench.graph(shape, scale), "--partition", method, "--iterations", iterations],
                1,
            ).stats
            measured = traffic_model.Traffic(
                stats["exchanges"], stats["messages"] / ranks, stats["bytes_sent"] / ranks
            )
            changing = traffic_model.changing_share(shape, 1 << scale, iterations)
            model = traffic_model.pagerank(shape, 1 << scale, ranks, iterations, changing)
            print(f"| {shape}-{scale} | {ranks} | {measured.beside(model)} |", flush=True)
            if not measured.is_near(model):
                bench.problems.append(f"the model misses on {shape} with {ranks} ranks")
    for shape in ("uniform", "mesh"):
        model = traffic_model.pagerank(shape, 1 << 30, 1024, iterations)
        print(
            f"| {shape}-30 | 1024 | | {model.exchanges} | | {model.messages:.0f} "
            f"| | {model.bytes / 1e3:.0f} |"
        )


PARTS: dict[str, Callable[[Bench], None]] = {
    "speed": _speed,
    "metis": _metis,
    "memory": _memory,
    "model": _model,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/bench ranks", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="what to measure (all)")
    add("--graphs", type=Path, metavar="DIR", default=BUILD / "bench", help="keeps the graphs (build/bench)")
    add("--scale", type=int, choices=range(12, 29), metavar="N", help="2^N points (22)")
    add("--quick", action="store_true", help="2^18 points, where speeds are not judged")
    add("--trials", type=int, default=5, metavar="N", help="timed runs (5)")
    options = parser.parse_args()
    print(f"On {len(os.sched_getaffinity(0))} cores, which the ranks share out:")
    with tempfile.TemporaryDirectory(prefix="falc-bench-") as scratch:
        bench = Bench(options, Path(scratch))
        for part in options.parts:
            print(flush=True)
            try:
                PARTS[part](bench)
            except BenchError as error:
                bench.problems.append(str(error))
    return conclude(bench.problems)


if __name__ == "__main__":
    sys.exit(main())
