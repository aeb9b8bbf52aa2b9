"""GAP's .sg and .wsg files. An edge is its far end, or in .wsg a row of that and its weight."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmark.processes import written_whole


def read_sides(path: Path) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int32]]]:
    """The offsets and the out-edges, and then, if the graph is directed, those of the in-edges."""
    with path.open("rb") as file:
        directed = file.read(1) != b"\0"
        edges, points = np.fromfile(file, np.int64, 2)
        shape = (edges, 2) if path.suffix == ".wsg" else (edges,)
        for _ in range(2 if directed else 1):
            offsets = np.fromfile(file, np.int64, points + 1)
            yield offsets, np.fromfile(file, np.int32, np.prod(shape)).reshape(shape)


def write_undirected(path: Path, offsets: NDArray[np.int64], edges: NDArray[np.int32]) -> None:
    with written_whole(path) as file:
        for part in (np.array([False]), np.array([len(edges), len(offsets) - 1]), offsets, edges):
            file.write(part.tobytes())
