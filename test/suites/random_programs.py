"""Random programs, which every target must run as -O0 does. run_tests.py says how to choose their seeds."""

import os
from collections.abc import Callable
from functools import partial

from harness import graphs
from harness.core import EXHAUSTIVE, Failed, Test, require
from harness.generator import HEADING, source
from harness.targets import PLAIN, UNOPTIMISED_KERNELS, all_kinds_for

QUICK = "10"
# Compiling costs far more than running, so programs share a file.
PER_FILE = 40
GRAPHS: dict[str, Callable[[], graphs.Graph]] = {
    "one point": lambda: graphs.inline("0>0:3"),
    "tiny": lambda: graphs.inline("0>1:4 0>1:2 1>2:7 2>0:1 2>2:5 2-3:2 3>4:9 1>4:1 6>4:3 0>3:8", 8),
    **{name: partial(graphs.generated, name) for name in ("directed", "uniform", "road")},
}


def _results(target, program, graph):
    """Each program's lines, by its seed. All their arithmetic is exact, so lines compare as text."""
    parts = target.run(program, [graph], env=UNOPTIMISED_KERNELS).succeeded().stdout.split(HEADING)[1:]
    return {int(lines[0]): lines[1:] for lines in map(str.splitlines, parts)}


def _differences(seeds, program, graph):
    wanted = _results(PLAIN, program, graph)
    require(list(wanted) == list(seeds), f"-O0 did not print all of {program}")
    for target in all_kinds_for(f"{seeds[0]} {graph.parent.name}"):
        if target == PLAIN:
            continue
        got = _results(target, program, graph)
        for seed in seeds:
            lines = got.get(seed, [])
            if lines != wanted[seed]:
                pairs = zip([*wanted[seed], None], [*lines, None], strict=False)
                plain, other = next(pair for pair in pairs if pair[0] != pair[1])
                yield seed, f"-O0 prints {plain!r}, but {target} {other!r}"


def _graphs_for(seeds):
    """Three in a row, so at least one is large. Each file begins one further on."""
    names, first = list(GRAPHS), seeds[0] // PER_FILE + 1
    return [names[(first + turn) % len(names)] for turn in range(len(names) if EXHAUSTIVE else 3)]


def _compare(seeds, folder):
    program = folder / "random.fal"
    program.write_text(source(seeds))
    reports: dict[int, str] = {}
    for name in _graphs_for(seeds):
        (folder / name).mkdir()
        try:
            for seed, difference in _differences(seeds, program, GRAPHS[name]().write(folder / name)):
                reports.setdefault(seed, f"seed {seed} on the graph '{name}': {difference}")
        except Failed as reason:
            raise Failed(f"on the graph '{name}' (each function's name holds its seed): {reason}") from None
    require(not reports, "\n".join([*reports.values(), f"in {program}"]))


def collect():
    first, _, end = (os.environ.get("FALC_RANDOM") or QUICK).rpartition(":")
    seeds = range(int(first or 0), int(end))
    for start in range(0, len(seeds), PER_FILE):
        batch = seeds[start : start + PER_FILE]
        yield Test(f"random/{batch[0]}-{batch[-1]}", partial(_compare, batch))
