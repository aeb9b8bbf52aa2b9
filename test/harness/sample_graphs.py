"""The graphs that every sample runs on. Published ones have readers that share nothing with falc's."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import combinations, pairwise
from pathlib import Path

import igraph

from harness import graphs
from harness.core import data_file


@dataclass
class Input:
    graph: graphs.Graph
    # The id of a point that reaches much of the graph.
    source: int = 0
    # Where it is published.
    path: Path | None = None

    @cached_property
    def twin(self):
        """The graph for igraph. Points are numbered in the order of their ids."""
        index = {point: i for i, point in enumerate(self.graph.ids)}
        edges = [(index[a], index[b]) for a, b, _ in self.graph.edges]
        weights = [weight for _, _, weight in self.graph.edges]
        return igraph.Graph(len(index), edges, directed=True, edge_attrs={"weight": weights})

    @cached_property
    def simple_twin(self):
        """The same, undirected and without loops, with the lightest of parallel edges."""
        return self.twin.as_undirected(mode="each").simplify(combine_edges="min")

    @property
    def source_index(self):
        return self.graph.ids.index(self.source)


def _read_metis(path):
    header, *rows = ([int(word) for word in line.split()] for line in path.read_text().splitlines())
    ids = list(range(1, header[0] + 1))
    edges = []
    for point, row in zip(ids, rows, strict=False):
        pairs = zip(row[::2], row[1::2], strict=True) if header[2:] == [1] else ((end, 1) for end in row)
        edges += [(point, end, weight) for end, weight in pairs]
    return graphs.Graph(ids, edges)


def _read_col(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    points = next(int(row[2]) for row in rows if row[:1] == ["p"])
    pairs = {(int(row[1]), int(row[2])) for row in rows if row[:1] == ["e"]}
    pairs |= {(b, a) for a, b in pairs}
    return graphs.Graph(list(range(1, points + 1)), [(a, b, 1) for a, b in sorted(pairs)])


def _read_weighted(path):
    lines = [line for line in path.read_text().splitlines() if not line.startswith("%")]
    return graphs.of_edges([tuple(map(int, line.split())) for line in lines])


def _both_ways(pairs, points=None):
    return graphs.inline(" ".join(f"{a}-{b}" for a, b in pairs), points)


def _chain_of_cycles(length):
    """Pairs of points in a row, each pair a strong component. Trimming takes none of them."""
    pairs = " ".join(f"{2 * i}-{2 * i + 1}" for i in range(length))
    return graphs.inline(pairs + "".join(f" {2 * i + 1}>{2 * i + 2}" for i in range(length - 1)))


def _rings(count=300):
    """Cycles of 1 to 6 points with scattered ids, and edges that lead only to later cycles."""
    draw = random.Random("rings")
    ids = draw.sample(range(6 * count), 6 * count)
    rings = [ids[6 * i : 6 * i + draw.randint(1, 6)] for i in range(count)]
    pairs = [pair for ring in rings for pair in pairwise([*ring, ring[0]])]
    for _ in range(2 * count):
        earlier, later = sorted(draw.sample(range(count), 2))
        pairs.append((draw.choice(rings[earlier]), draw.choice(rings[later])))
    return graphs.of_edges([(a, b, draw.randint(1, 3)) for a, b in pairs], 6 * count)


def _complete(*groups):
    return _both_ways(pair for group in groups for pair in combinations(group, 2))


OWN: dict[str, Callable[[], graphs.Graph]] = {
    "empty": partial(graphs.inline, "", 0),
    "one-point": partial(graphs.inline, "", 1),
    "no-edges": partial(graphs.inline, "", 3),
    "one-edge": partial(graphs.inline, "0>1"),
    "two-parts": partial(graphs.inline, "0>1 2>3"),
    "lone-last-point": partial(graphs.inline, "0-1 1-3", 5),
    "zigzag": partial(graphs.inline, "1>0 1>2 3>2"),
    "out-star": partial(graphs.inline, "0>1 0>2 0>3 0>4"),
    "loops": partial(graphs.inline, "0>0:3 0>1:1 1>2:0 2>1:0 2>2:0 3>3:1", 5),
    "parallel-edges": partial(graphs.inline, "0>1:9 0>1:2 0>1:5 0>2:8 1>2:4 1>2:4 2>0:1"),
    "untidy-triangle": partial(graphs.inline, "0-1 1-2 2-0 1-1 0-1"),
    "negative-detour": partial(graphs.inline, "0>1:2 0>2:5 2>1:-4 1>3:1"),
    "far-ids": partial(graphs.inline, "0>4294967297:3 4294967297>1:4 1>70:5"),
    "two-cliques": partial(_complete, range(4), range(4, 8)),
    "large-clique": partial(_complete, range(260)),
    "rings": _rings,
    "chain-of-cycles": partial(_chain_of_cycles, 300),
    **{name: partial(graphs.generated, name) for name in graphs.GENERATORS},
}

# Each file, its reader and its source.
PUBLISHED = {
    "wiki-Vote": ("snap/wiki-Vote.txt", graphs.read_snap, 30),
    "email-Eu-core": ("snap/email-Eu-core.txt", graphs.read_snap, 0),
    "Enron": ("snap/email-Enron.txt.gz", graphs.read_snap, 1),
    "Slashdot": ("snap/soc-Slashdot0902.txt.gz", graphs.read_snap, 0),
    "rome99": ("dimacs/rome99.gr", graphs.read_dimacs, 100),
    "anna": ("dimacs/anna.col", _read_col, 1),
    "le450_5a": ("dimacs/le450_5a.col", _read_col, 1),
    "queen5_5": ("dimacs/queen5_5.col", _read_col, 1),
    "lesmis": ("metis/lesmis.graph", _read_metis, 1),
    "polblogs": ("metis/polblogs.graph", _read_metis, 1),
    "wing": ("metis/wing.graph", _read_metis, 1),
    "moreno_oz": ("konect/out.moreno_oz_oz", _read_weighted, 1),
    "gap-4": ("gap/4.wel", _read_weighted, 0),
}

NAMES = [*OWN, *PUBLISHED]


@cache
def load(name):
    if name in OWN:
        return Input(OWN[name]())
    file, read, source = PUBLISHED[name]
    path = data_file(file)
    return Input(read(path), source, path)


def long_chain():
    return Input(_chain_of_cycles(100_000))


def many_paths():
    """Each of 1100 steps may take any of four edges, which makes more paths than a double can count.

    Then a quarter of them go on to 1103 through 1101, and the others through 1102.
    """
    steps = [(p, p + 1, 1) for p in range(1100) for _ in range(4)]
    return graphs.of_edges(
        [*steps, (1100, 1101, 1), *[(1100, 1102, 1)] * 3, (1101, 1103, 1), (1102, 1103, 1)]
    )
