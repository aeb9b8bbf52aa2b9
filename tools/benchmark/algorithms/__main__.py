"""Times Fal programs beside hand-tuned peers on the same graphs, and compares their answers.

Our time is prepare_seconds plus the median of run_seconds, and a peer's the median of its trials; both are
averaged over the sources. The status is 1 if an answer is wrong or, at full size, a target is missed.
"""

import argparse
import os
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path

from benchmark.algorithms import latency, report
from benchmark.algorithms.chart import chart
from benchmark.algorithms.jobs import JOBS
from benchmark.algorithms.measure import Cell, Timer
from benchmark.algorithms.peers import Places
from benchmark.algorithms.rows import GROWTH, ROWS, Case, Row
from benchmark.graphs import Graph
from benchmark.processes import BenchError, say
from benchmark.suite import Bench, parser_with, positive, run_parts

FULL_SCALE = 22
QUICK_SCALE = 16
SHAPES = ("social", "uniform", "road", "web", "mesh")
ALL_ROWS = (*ROWS, "growth", "tiny", "edit")


def _some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.split(",")
        if not set(names) <= set(known):
            raise argparse.ArgumentTypeError(f"choose from {','.join(known)}")
        return names

    return parse


def _parse_options() -> argparse.Namespace:
    parser = parser_with("tools/bench", __doc__, "--gap", "--networkit", "--graphs", "--trials")
    add = parser.add_argument
    add("--gbbs", type=Path, metavar="DIR", help="the folder of GBBS's binaries")
    add("--falcon", type=Path, metavar="DIR", help="Falcon's source tree")
    for name, known in (("rows", ALL_ROWS), ("jobs", JOBS), ("shapes", SHAPES)):
        add(f"--{name}", type=_some_of(known), default=list(known), help=f"some of {', '.join(known)} (all)")
    add("--scale", type=int, choices=range(9, 31), default=FULL_SCALE, metavar="N", help="2^N points (22)")
    add("--quick", action="store_const", const=QUICK_SCALE, dest="scale", help=f"2^{QUICK_SCALE} points")
    add("--sources", type=positive, default=2, metavar="N", help="sources for each search (2)")
    add("--chart", type=Path, metavar="FILE.svg", help="also draw the speed-ups of the first row")
    return parser.parse_args()


def _chosen_cases(options: argparse.Namespace) -> list[Case]:
    groups: list[tuple[Case, ...]] = list(GROWTH) if "growth" in options.rows else []
    for row in (ROWS[name] for name in options.rows if name in ROWS):
        groups += zip(row.cases, row.baselines or row.cases, strict=True)
    groups = [group for group in groups if group[0].job in options.jobs and group[0].shape in options.shapes]
    cases = list(dict.fromkeys(case for group in groups for case in group))
    if not options.falcon and any(JOBS[case.job].from_falcon for case in cases):
        print("Falcon's programs are left out (give --falcon DIR).", flush=True)
        return [case for case in cases if not JOBS[case.job].from_falcon]
    return cases


def _measure_cases(bench: Bench) -> dict[Case, Cell]:
    options = bench.options
    places = Places(options.gap, options.gbbs, options.networkit, options.falcon)
    timer = cache(lambda job: Timer(job, places, bench))

    def graph_of(case: Case) -> tuple[str, int, bool, str]:
        return case.shape, min(options.scale, JOBS[case.job].largest_scale), case.directed, case.variant

    cells = {}
    # One graph at a time is in memory.
    for which, cases in groupby(sorted(_chosen_cases(options), key=graph_of), graph_of):
        graph = Graph(options.graphs, *which)
        for case in cases:
            try:
                cells[case] = timer(case.job).measure(graph, options.sources, options.trials)
                say(report.cell_line(cells[case]))
            except BenchError as error:
                bench.problems.append(f"{case.job} on {graph.name}: {error}")
                say(bench.problems[-1])
    return cells


def _cells_of(row: Row, cells: dict[Case, Cell]) -> list[Cell]:
    if not row.baselines:
        return [cells[case] for case in row.cases if case in cells]
    return [
        replace(cells[case], baseline=cells[usual].ours, baseline_name=usual.job)
        for case, usual in zip(row.cases, row.baselines, strict=True)
        if case in cells and usual in cells
    ]


def _report(options: argparse.Namespace, cells: dict[Case, Cell]) -> Iterator[str]:
    """Prints the tables, and gives the targets that they miss."""
    print(f"\nOn {len(os.sched_getaffinity(0))} cores.")
    tables = [(ROWS[name], _cells_of(ROWS[name], cells)) for name in options.rows if name in ROWS]
    tables = [(row, found) for row, found in tables if found]
    for row, found in tables:
        yield from report.report_row(row, found)
    if options.chart and tables:
        options.chart.write_text(chart(tables[0][1]))
    if pairs := [
        (cells[small], cells[large]) for small, large in GROWTH if small in cells and large in cells
    ]:
        yield from report.report_growth(pairs)


def _measure(bench: Bench) -> None:
    options = bench.options
    missed = list(_report(options, _measure_cases(bench)))
    if bench.judged:
        bench.problems += missed
    print()
    if "tiny" in options.rows:
        bench.problems += latency.time_cached_samples(options.graphs)
    if "edit" in options.rows:
        bench.problems += latency.time_edit(bench.scratch)


def main() -> int:
    options = _parse_options()
    return run_parts(options, [_measure], judged=options.scale >= FULL_SCALE)


if __name__ == "__main__":
    sys.exit(main())
