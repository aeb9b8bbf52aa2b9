"""The generated graphs, as files for the programs and as arrays for the checks."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmark.processes import BUILD, BenchError, Values, run, say

Integers = NDArray[np.int32]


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
        for first in range(0, len(linked), 1 << 14):  # In pieces, to keep the terms in the cache.
            points = linked[first : first + (1 << 14)]
            begin, end = self.offsets[points[0]], self.offsets[points[-1] + 1]
            terms = term(self.neighbours[begin:end], self.weights[begin:end])
            result[points] = operator.reduceat(terms, self.offsets[points] - begin)
        return result


class Graph:
    """Made on first use, and kept in `folder` with what has been worked out about it."""

    def __init__(self, folder: Path, shape: str, scale: int) -> None:
        self.shape = shape
        self.scale = scale
        self.name = f"{shape}-{scale}"
        self.points = 1 << scale
        self._folder = folder
        if not (self.file(".sg").exists() and self.file(".wsg").exists()):
            say(f"generating {self.name}")
            folder.mkdir(parents=True, exist_ok=True)
            run([BUILD / "bin/graph_generator", shape, scale, folder / self.name])

    def file(self, suffix: str) -> Path:
        return self._folder / (self.name + suffix)

    @cached_property
    def _sides(self) -> list[Adjacency]:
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
        return self._sides[0]

    @property
    def incoming(self) -> Adjacency:
        return self._sides[-1]

    @property
    def out_degrees(self) -> NDArray[np.int64]:
        return np.diff(self.outgoing.offsets)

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
