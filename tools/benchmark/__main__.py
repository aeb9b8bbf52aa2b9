"""Times Fal programs beside the GAP Benchmark Suite, igraph and serial first-fit, on the same graphs.

Our time is prepare_seconds plus the median of run_seconds, and a peer's the median of its trials; both are
averaged over the sources. The status is 1 if an answer is wrong or a target is missed.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from benchmark import report
from benchmark.chart import chart
from benchmark.graphs import Graph
from benchmark.jobs import JOBS
from benchmark.measure import Cell, Timer, measure_latency
from benchmark.peers import Gap, Peer
from benchmark.processes import BUILD, BenchError, say

# Each shape with its scale under --quick.
SHAPES = {"social": 18, "uniform": 18, "road": 20, "web": 18, "mesh": 19}
LATENCY = "latency"


def _some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = list(known) if text == "all" else text.split(",")
        if not set(names) <= set(known):
            raise argparse.ArgumentTypeError(f"choose from {','.join(known)}")
        return names

    return parse


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    add, jobs = parser.add_argument, [*JOBS, LATENCY]
    add("--gap", type=Path, metavar="DIR", help="the folder of GAP's binaries")
    add("--graphs", type=Path, metavar="DIR", default=BUILD / "bench", help="keeps the graphs (build/bench)")
    add("--jobs", type=_some_of(jobs), default=jobs, help=f"some of {','.join(jobs)} (all)")
    shapes = f"all, or some of {','.join(SHAPES)} (the first three)"
    add("--shapes", type=_some_of(SHAPES), default=report.TARGET_SHAPES, help=shapes)
    add("--scale", type=int, choices=range(6, 31), metavar="N", help=f"2^N points ({report.TARGET_SCALE})")
    add("--quick", action="store_true", help="2^18 to 2^20 points")
    add("--directed", action="store_true", help="directed graphs for the jobs that can take them")
    add("--sources", type=int, default=3, metavar="N", help="sources for each search (3)")
    add("--trials", type=int, default=5, metavar="N", help="timed runs from each source (5)")
    add("--chart", type=Path, metavar="FILE.svg", help="also draw the speed-ups")
    options = parser.parse_args()
    if min(options.sources, options.trials) < 1:
        parser.error("--sources and --trials must be at least 1")
    return options


def _find_peer(folder: Path | None, job: str) -> Peer | None:
    peer = JOBS[job].peer
    if not isinstance(peer, Gap):
        return peer
    peer = replace(peer, folder=folder)
    if peer.found:
        return peer
    where = f"in {folder}" if folder else "(give --gap DIR)"
    print(f"GAP's {peer.binary} was not found {where}: {job} is timed alone.", flush=True)
    return None


def _measure_jobs(options: argparse.Namespace, scratch: Path, problems: list[str]) -> list[Cell]:
    timers = {job: Timer(job, _find_peer(options.gap, job), scratch) for job in options.jobs if job in JOBS}
    cells = []
    for shape in options.shapes:
        graph = None
        for job, timer in timers.items():
            scale = options.scale or (SHAPES[shape] if options.quick else report.TARGET_SCALE)
            scale = min(scale, JOBS[job].largest_scale)
            directed = JOBS[job].directed or (options.directed and JOBS[job].may_be_directed)
            if graph is None or (graph.scale, graph.directed) != (scale, directed):
                graph = Graph(options.graphs, shape, scale, directed)
            try:
                cells.append(timer.measure(graph, options.sources, options.trials))
                say(report.cell_row(cells[-1]))
            except BenchError as error:
                problems.append(f"{job} on {graph.name}: {error}")
                say(problems[-1])
    return cells


def main() -> int:
    options = _parse_options()
    problems: list[str] = []
    with tempfile.TemporaryDirectory(prefix="falc-bench-") as scratch:
        try:
            cells = _measure_jobs(options, Path(scratch), problems)
            print(f"\nOn {len(os.sched_getaffinity(0))} cores:\n")
            report.print_tables(cells)
            if options.chart:
                options.chart.write_text(chart(cells))
            judged = sum(map(report.has_targets, cells))
            shapes = ", ".join(report.TARGET_SHAPES)
            print(f"{judged} rows have targets: those beside a peer on {shapes} at full size.")
            problems += report.missed_targets(cells)
            if LATENCY in options.jobs:
                problems += report.report_latency(measure_latency(Path(scratch)))
        except BenchError as error:
            problems.append(str(error))
    for problem in problems:
        print(f"FAILED {problem}")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
