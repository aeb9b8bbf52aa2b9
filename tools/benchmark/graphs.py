"""The generated graphs, as files for the programs and as arrays for the checks."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import igraph
import numpy as np
from numpy.typing import NDArray

from benchmark import gap_files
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

    @property
    def tails(self) -> Integers:
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), np.diff(self.offsets))

    def draws(self) -> NDArray[np.float32]:
        """For each edge a number from 0 to 1 that looks random, and is the same from either end."""
        mixed = np.random.default_rng(0).integers(0, 1 << 32, len(self.offsets), dtype=np.uint32)
        sums = np.repeat(mixed[:-1], np.diff(self.offsets)) + mixed[self.neighbours]
        return (sums / 2**32).astype(np.float32)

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

    def __init__(self, folder: Path, shape: str, scale: int, directed: bool, variant: str = "") -> None:
        scale -= 3 if variant == "tenth" else 0
        kind = f"directed-{shape}" if directed else shape
        self.directed = directed
        self.name = "-".join(filter(None, [variant, kind, str(scale)]))
        self.points = 1 << scale
        self._folder = folder
        # Other weights leave the searches to start where they did.
        self._seed = self.name.removeprefix("spread-")
        if self.file(".sg").exists() and self.file(".wsg").exists():
            return
        say(f"generating {self.name}")
        folder.mkdir(parents=True, exist_ok=True)
        if variant:
            self._save(VARIANTS[variant](Graph(folder, shape, scale, False)))
        else:
            run([FALC, "graph", "generate", kind, scale, self.file(".sg"), self.file(".wsg")])

    def _save(self, lists: Adjacency) -> None:
        """As an undirected graph, in both of GAP's formats."""
        weighted = np.column_stack([lists.neighbours, lists.weights])
        gap_files.write_undirected(self.file(".sg"), lists.offsets, lists.neighbours)
        gap_files.write_undirected(self.file(".wsg"), lists.offsets, weighted)

    def file(self, suffix: str) -> Path:
        return self._folder / (self.name + suffix)

    @cached_property
    def sides(self) -> list[Adjacency]:
        return [Adjacency(offsets, *edges.T) for offsets, edges in gap_files.read_sides(self.file(".wsg"))]

    @property
    def outgoing(self) -> Adjacency:
        return self.sides[0]

    @property
    def incoming(self) -> Adjacency:
        return self.sides[-1]

    @property
    def out_degrees(self) -> NDArray[np.int64]:
        return np.diff(self.outgoing.offsets)

    @property
    def links(self) -> Integers:
        """Rows of tails, heads and weights, with an undirected edge once."""
        lists = self.outgoing
        tails = lists.tails
        kept = (tails < lists.neighbours) | self.directed
        return np.stack([tails[kept], lists.neighbours[kept], lists.weights[kept]])

    @cached_property
    def twin(self) -> igraph.Graph:
        say(f"loading {self.name} into igraph")
        tails, heads, weights = self.links.tolist()
        twin = igraph.Graph(self.points, zip(tails, heads, strict=True), self.directed)
        twin.es["weight"] = weights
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
        draw = random.Random(self._seed)
        chosen = []
        for _ in range(100 * count):
            point = draw.randrange(self.points)
            if self._reaches_many(point):
                chosen.append(point)
            if len(chosen) == count:
                return chosen
        raise BenchError(f"{self.name} has no giant component")


def least_connected(graph: Graph) -> Values:
    """The smallest point of each point's weak component.

    Hooks each tree under the least label next to it, and flattens the trees, until nothing changes.
    """

    def least_around(labels: Values) -> Values:
        around = [side.reduce(np.minimum, lambda p, _: labels[p], np.inf) for side in graph.sides]
        return np.minimum.reduce([labels, *around])

    label = np.arange(graph.points, dtype=np.float64)
    while ((least := least_around(label)) < label).any():
        np.minimum.at(label, label.astype(np.int64), least)
        while ((above := label[label.astype(np.int64)]) != label).any():
            label = above
    return label


def _with_spread_weights(graph: Graph) -> Adjacency:
    """Weights from 1 to a million, as many in each decade."""
    return replace(graph.outgoing, weights=(10 ** (6 * graph.outgoing.draws())).astype(np.int32))


def _thinned(graph: Graph) -> Adjacency:
    """Four fifths of the edges, which is a tenth of those at eight times the points."""
    lists = graph.outgoing
    kept = lists.draws() < 0.8
    offsets = np.concatenate([[0], np.cumsum(kept)])[lists.offsets]
    return Adjacency(offsets, lists.neighbours[kept], lists.weights[kept])


def _connected(graph: Graph) -> Adjacency:
    """An edge joins the first point of each component to the point before it, so point 0 reaches all."""
    lists = graph.outgoing
    firsts = np.unique(least_connected(graph)).astype(np.int64)[1:]
    added = np.sort(np.concatenate([firsts << 32 | firsts - 1, firsts - 1 << 32 | firsts]))
    places = np.searchsorted(lists.tails.astype(np.int64) << 32 | lists.neighbours, added)
    offsets = lists.offsets + np.searchsorted(added >> 32, np.arange(graph.points + 1))
    neighbours = np.insert(lists.neighbours, places, added & 0xFFFFFFFF)
    return Adjacency(offsets, neighbours, np.insert(lists.weights, places, 1))


VARIANTS = {"spread": _with_spread_weights, "tenth": _thinned, "connected": _connected}
