"""The generated graphs, as files for the programs and as arrays for the checks."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import igraph
import numpy as np
from numpy.typing import NDArray

from benchmark.processes import FALC, BenchError, Values, run, say

Integers = NDArray[np.int32]
Indices = NDArray[np.int64]

# Points at a time, to keep what is computed for their edges in the cache.
PIECE = 1 << 14


@dataclass(frozen=True)
class Adjacency:
    offsets: NDArray[np.int64]
    neighbours: Integers
    weights: Integers

    def reduce(
        self, operator: np.ufunc, term: Callable[[Integers, Integers], Values], empty: float
    ) -> Values:
        """For each point, `operator` over `term(neighbour, weight)` of its edges."""
        result = np.full(len(self.offsets) - 1, empty, dtype=np.float64)
        linked = np.flatnonzero(np.diff(self.offsets))
        for first in range(0, len(linked), PIECE):
            points = linked[first : first + PIECE]
            begin, end = self.offsets[points[0]], self.offsets[points[-1] + 1]
            terms = term(self.neighbours[begin:end], self.weights[begin:end])
            result[points] = operator.reduceat(terms, self.offsets[points] - begin)
        return result

    def edges_of(self, points: Indices) -> Iterator[tuple[Indices, Integers]]:
        """The two ends of the points' edges, in pieces that keep each point's edges together."""
        for first in range(0, len(points), PIECE):
            piece = points[first : first + PIECE]
            degrees = self.offsets[piece + 1] - self.offsets[piece]
            shifts = self.offsets[piece + 1] - np.cumsum(degrees)
            edges = np.arange(degrees.sum()) + np.repeat(shifts, degrees)
            yield np.repeat(piece, degrees), self.neighbours[edges]


class Graph:
    """Made on first use, and kept in `folder` with what has been worked out about it."""

    def __init__(self, folder: Path, shape: str, scale: int, directed: bool) -> None:
        self.shape = shape
        self.scale = scale
        self.directed = directed
        kind = f"directed-{shape}" if directed else shape
        self.name = f"{kind}-{scale}"
        self.points = 1 << scale
        self._folder = folder
        if not (self.file(".sg").exists() and self.file(".wsg").exists()):
            say(f"generating {self.name}")
            folder.mkdir(parents=True, exist_ok=True)
            run([FALC, "graph", "generate", kind, scale, self.file(".sg"), self.file(".wsg")])

    def file(self, suffix: str) -> Path:
        return self._folder / (self.name + suffix)

    @cached_property
    def sides(self) -> list[Adjacency]:
        with self.file(".wsg").open("rb") as file:
            directed = file.read(1) != b"\0"
            edges, points = np.fromfile(file, np.int64, 2)
            sides = []
            for _ in range(2 if directed else 1):
                offsets = np.fromfile(file, np.int64, points + 1)
                pairs = np.fromfile(file, np.int32, 2 * edges)
                sides.append(Adjacency(offsets, pairs[0::2], pairs[1::2]))
        return sides

    @property
    def outgoing(self) -> Adjacency:
        return self.sides[0]

    @property
    def incoming(self) -> Adjacency:
        return self.sides[-1]

    @property
    def out_degrees(self) -> NDArray[np.int64]:
        return np.diff(self.outgoing.offsets)

    @cached_property
    def twin(self) -> igraph.Graph:
        """The graph for igraph, with an undirected edge once."""
        say(f"loading {self.name} into igraph")
        tails, heads = np.repeat(np.arange(self.points), self.out_degrees), self.outgoing.neighbours
        kept = (tails < heads) | self.directed
        edges = zip(tails[kept].tolist(), heads[kept].tolist(), strict=True)
        twin = igraph.Graph(self.points, edges, self.directed)
        twin.es["weight"] = self.outgoing.weights[kept].tolist()
        return twin

    def _reaches_many(self, source: int) -> bool:
        # In these shapes all components but the giant one are far smaller than this.
        many = min(self.points // 4, 20000)
        offsets, neighbours = self.outgoing.offsets, self.outgoing.neighbours
        seen, waiting = {source}, [source]
        while waiting and len(seen) < many:
            point = waiting.pop()
            found = set(neighbours[offsets[point] : offsets[point + 1]].tolist()) - seen
            seen |= found
            waiting += found
        return len(seen) >= many

    def sources(self, count: int) -> list[int]:
        """Seeded points from which the giant component is reached."""
        draw = random.Random(self.name)
        chosen = []
        for _ in range(100 * count):
            point = draw.randrange(self.points)
            if self._reaches_many(point):
                chosen.append(point)
            if len(chosen) == count:
                return chosen
        raise BenchError(f"{self.name} has no giant component")
