"""Times the samples on MPI ranks beside one process, and checks what they send against the cost model.

The status is 1 if an answer is wrong or a target is missed.
"""

import os
import statistics
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.graphs import Graph
from benchmark.processes import FALC, BenchError, Words, run, say
from benchmark.ranks import traffic_model
from benchmark.suite import Bench, parser_with, run_parts

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet", "--bind-to", "none", "-n"]
SHAPES = ("social", "road", "mesh")
DEFINES = {"sssp": ["-D", "Weight=int"], "mst": ["-D", "Weight=int"], "pagerank": ["-D", "Rank=float"]}
# The most time that two ranks may take, in times one process's: the geometric mean, and any one cell.
CLOSE_JOBS, CLOSE_MEAN, CLOSE_WORST = ("bfs", "sssp", "pagerank", "wcc"), 1.3, 2.5
HARD_JOBS, HARD_WORST = ("mst", "triangles"), 3.0
SEARCHES = ("bfs", "sssp")
FULL_SCALE, QUICK_SCALE = 22, 18


@dataclass(frozen=True)
class Run:
    stats: dict[str, Any]
    output: Path

    @property
    def seconds(self) -> float:
        return float(statistics.median(self.stats["run_seconds"]))


def _graph(bench: Bench, shape: str, scale: int, shuffled: bool = False) -> Path:
    path: Path = bench.options.graphs / f"{'shuffled-' * shuffled}{shape}-{scale}.falg"
    if not path.exists():
        say(f"generating {path.name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        run([FALC, "graph", "generate", shape, scale, path, *["--shuffle"] * shuffled])
    return path


def _arguments(bench: Bench, job: str, shape: str, scale: int) -> Words:
    path = _graph(bench, shape, scale)
    if job not in SEARCHES:
        return [path]
    return [path, "--source", Graph(bench.options.graphs, shape, scale, False).sources(1)[0]]


def _own_cache(bench: Bench) -> dict[str, str]:
    """So that no partition is found from an earlier run."""
    return {"FALC_CACHE": str(bench.scratch / "cache")}


@cache
def _command(bench: Bench, job: str, ranks: int) -> Words:
    """0 ranks is one process without MPI."""
    executable = bench.build(f"samples/{job}.fal", *DEFINES.get(job, []), *["--mpi"] * (ranks > 0))
    command: Words = [*MPIRUN, ranks, executable] if ranks else [executable]
    # Compiling the kernels is no part of the time or the memory.
    run([*command, *_arguments(bench, job, "mesh", 12)], _own_cache(bench))
    return command


def _run(bench: Bench, job: str, ranks: int, arguments: Words, trials: int = 0) -> Run:
    output = bench.scratch / f"{job}-{ranks}.txt"
    more: Words = [
        "--repeat",
        trials or bench.options.trials,
        "--output",
        output,
        "--stats",
        bench.stats_file,
    ]
    run([*_command(bench, job, ranks), *arguments, *more], _own_cache(bench))
    return Run(bench.stats(), output)


def _mirrors(bench: Bench, graph: Path, parts: int, method: str) -> int:
    command: Words = [FALC, "graph", "partition", graph, "--parts", parts, "--partition", method]
    lines = run(command, _own_cache(bench)).splitlines()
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
    print("\n| job | graph | one process, s | 2 ranks, s | ratio | exchanges | MB sent | saving |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for job in (*CLOSE_JOBS, *HARD_JOBS):
        for shape in SHAPES:
            scale = min(bench.options.scale, 20) if job in HARD_JOBS else bench.options.scale
            arguments = _arguments(bench, job, shape, scale)
            one, two = _run(bench, job, 0, arguments), _run(bench, job, 2, arguments)
            _require_same(job, one, two)
            ratio, sent, saving = two.seconds / one.seconds, two.stats["bytes_sent"], ""
            bench.require(
                ratio <= (HARD_WORST if job in HARD_JOBS else CLOSE_WORST), f"{job} on {shape}: {ratio:.2f}"
            )
            ratios += [ratio] if job in CLOSE_JOBS else []
            if job in SEARCHES:
                mirrors = _mirrors(bench, _graph(bench, shape, scale), 2, two.stats["partitioner"])
                times = one.stats["rounds"] * mirrors * traffic_model.VALUE_BYTES / sent
                bench.require(times >= 10, f"{job} on {shape} saves only {times:.1f} times the bytes")
                saving = f"{times:.0f}"
            print(
                f"| {job} | {shape}-{scale} | {one.seconds:.3f} | {two.seconds:.3f} | {ratio:.2f} "
                f"| {two.stats['exchanges']} | {sent / 1e6:.2f} | {saving} |",
                flush=True,
            )
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean for {', '.join(CLOSE_JOBS)}: {mean:.2f} (target: at most {CLOSE_MEAN})")
    bench.require(mean <= CLOSE_MEAN, f"two ranks take {mean:.2f} times as long")


def _metis(bench: Bench) -> None:
    mesh = _graph(bench, "mesh", bench.options.scale, shuffled=True)
    first = _run(bench, "pagerank", 2, [mesh], 1)
    cached, ranges = (_run(bench, "pagerank", 2, [mesh, "--partition", how]) for how in ("auto", "range"))
    gain = ranges.seconds / cached.seconds
    print(
        f"\nShuffled mesh: auto picks {first.stats['partitioner']}, and prepares for "
        f"{first.stats['prepare_seconds']:.1f} s, or {cached.stats['prepare_seconds']:.1f} s once cached. "
        f"pagerank runs {gain:.2f} times as fast as with range (target: 1.5)."
    )
    bench.require(first.stats["partitioner"] == "metis" and gain >= 1.5, "METIS does not pay on the mesh")
    social = _run(bench, "pagerank", 2, [_graph(bench, "social", bench.options.scale)], 1).stats
    print(
        f"Social: auto picks {social['partitioner']} in {social['partition_seconds']:.2f} s "
        "(target: under 1)."
    )
    bench.require(
        social["partitioner"] == "range" and social["partition_seconds"] < 1, "auto on the social graph"
    )


def _memory(bench: Bench) -> None:
    scale = bench.options.scale + 2
    one, four = (
        _run(bench, "pagerank", ranks, [_graph(bench, "mesh", scale)], 1).stats["peak_host_bytes"]
        for ranks in (0, 4)
    )
    print(
        f"\npagerank on mesh-{scale}: {one >> 20} MiB alone, {four >> 20} MiB on the largest of 4 ranks: "
        f"{four / one:.0%} (target: under 45%)."
    )
    bench.require(four < 0.45 * one, "a rank's memory")


def _model(bench: Bench) -> None:
    """Counts do not depend on the machine, so these graphs are small, and always judged."""
    scale, iterations = 18, 8
    print("\n| graph | ranks | exchanges | model | messages per rank | model | KB per rank | model |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for shape, method in (("uniform", "range"), ("mesh", "metis")):
        for ranks in (2, 4, 8, 16):
            arguments: Words = [
                _graph(bench, shape, scale),
                "--partition",
                method,
                "--iterations",
                iterations,
            ]
            stats = _run(bench, "pagerank", ranks, arguments, 1).stats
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


PARTS = {"speed": _speed, "metis": _metis, "memory": _memory, "model": _model}


def main() -> int:
    parser = parser_with("tools/bench ranks", __doc__, "--graphs", "--trials")
    parser.set_defaults(trials=5)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="what to measure (all)")
    add("--scale", type=int, choices=range(12, 29), metavar="N", help=f"2^N points ({FULL_SCALE})")
    add("--quick", action="store_true", help=f"2^{QUICK_SCALE} points, where speeds are not judged")
    options = parser.parse_args()
    options.scale = options.scale or (QUICK_SCALE if options.quick else FULL_SCALE)
    print(f"On {len(os.sched_getaffinity(0))} cores, which the ranks share out:", flush=True)
    return run_parts(options, [PARTS[part] for part in options.parts], judged=options.scale >= FULL_SCALE)


if __name__ == "__main__":
    sys.exit(main())
