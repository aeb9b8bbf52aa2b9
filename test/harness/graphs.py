"""Graphs for tests: written inline, generated from a seed, or read from published files."""

import gzip
import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from harness.core import require

EDGE = re.compile(r"(\d+)([>-])(\d+)(?::(\S+))?")


@dataclass
class Graph:
    """A directed multigraph. An edge is (source id, target id, weight)."""

    ids: list[int]
    edges: list[tuple]

    def write(self, folder):
        """Writes the plainest format that holds the graph, and gives the path to read."""
        lines = "".join(f"{a} {b} {weight}\n" for a, b, weight in self.edges)
        if not self.ids:
            files = {"mtx": "%%MatrixMarket matrix coordinate integer general\n0 0 0\n"}
        elif self.ids == _ids_of(self.edges):
            files = {"wel": lines}
        else:
            points = "".join(f"{point}\n" for point in self.ids)
            files = {"e": lines, "v": points, "properties": "graph.graph.directed = true\n"}
        for extension, text in files.items():
            (folder / f"graph.{extension}").write_text(text)
        return folder / f"graph.{next(iter(files))}"


def _ids_of(edges):
    return sorted({point for edge in edges for point in edge[:2]})


def of_edges(edges, points=None):
    ids = _ids_of(edges)
    if points is None:
        return Graph(ids, edges)
    require(not ids or ids[-1] < points, f"an edge names a point beyond the {points} declared")
    return Graph(list(range(points)), edges)


def _both_ways(edges):
    return [*edges, *((b, a, weight) for a, b, weight in edges if a != b)]


def inline(text, points=None):
    """`0>1:2 1-2`: an edge of weight 2, and one of weight 1 in both directions."""
    edges = []
    for word in text.split():
        match = EDGE.fullmatch(word)
        if not match:
            raise ValueError(f"{word!r} is not an edge")
        weight = match[4] or "1"
        edge = (int(match[1]), int(match[3]), int(weight) if weight.lstrip("-").isdigit() else float(weight))
        edges += [edge] if match[2] == ">" else _both_ways([edge])
    return of_edges(edges, points)


def _rows(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line.split() for line in data.decode().splitlines() if line.strip() and not line.startswith("#")]


def read_snap(path):
    return of_edges([(int(a), int(b), 1) for a, b in _rows(path)])


def read_dimacs(path):
    return of_edges([tuple(map(int, row[1:])) for row in _rows(path) if row[0] == "a"])


def read_adjacency_lists(path):
    rows = [[int(word) for word in row] for row in _rows(path)]
    edges = [(row[0], neighbour, 1) for row in rows for neighbour in row[1:]]
    return Graph(sorted({point for row in rows for point in row}), edges)


def _weighted(pairs, draw, heaviest=255):
    return [(a, b, draw.randint(1, heaviest)) for a, b in pairs]


def _random_pairs(draw, points, count, skew=1):
    """The higher the skew, the more the ends crowd on the first points, which become hubs."""
    return [tuple(int(draw.random() ** skew * points) for _ in "ab") for _ in range(count)]


def _simple(pairs):
    return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})


def _road(draw, side=64):
    across = [(p, p + 1) for p in range(side * side) if (p + 1) % side]
    down = [(p, p + side) for p in range(side * (side - 1))]
    # The first row is whole, so that point 0 is in the giant component.
    streets = [(a, b) for a, b in across + down if b < side or draw.random() >= 0.3]
    return of_edges(_both_ways(_weighted(streets, draw, 1000)), side * side)


def _negative(draw, points=1500):
    """Heights change no cycle's length, so there are negative edges and no negative cycle."""
    height = [draw.randrange(200) for _ in range(points)]
    edges = _weighted(_random_pairs(draw, points, 6 * points, 2), draw)
    return of_edges([(a, b, weight + height[a] - height[b]) for a, b, weight in edges], points)


GENERATORS: dict[str, Callable[[random.Random], Graph]] = {
    # Undirected (each edge in both directions) and simple.
    "social": lambda draw: of_edges(
        _both_ways(_weighted(_simple(_random_pairs(draw, 4096, 40000, 4)), draw)), 4096
    ),
    "uniform": lambda draw: of_edges(
        _both_ways(_weighted(_simple(_random_pairs(draw, 3000, 20000)), draw)), 3000
    ),
    "road": _road,
    "path": lambda draw: of_edges(_both_ways(_weighted([(p, p + 1) for p in range(1999)], draw))),
    "star": lambda draw: of_edges(_both_ways(_weighted([(0, p) for p in range(1, 10001)], draw))),
    # Directed, with loops, parallel edges, sinks and points that cannot be reached.
    "directed": lambda draw: of_edges(_weighted(_random_pairs(draw, 4000, 20000, 3), draw), 4000),
    "equal": lambda draw: of_edges([(a, b, 7) for a, b in _random_pairs(draw, 2000, 9000, 2)], 2000),
    "negative": _negative,
}


def generated(name):
    require(name in GENERATORS, f"no graph {name!r}; there are {', '.join(GENERATORS)}")
    return GENERATORS[name](random.Random(name))
