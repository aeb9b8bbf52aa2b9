"""Times the whole way from a file to the depths of a BFS in a file, beside GAP and NetworKit.

Each time is the best wall time of the whole command, with the file in the page cache and the kernels
compiled. The status is 1 if an answer is wrong or a target is missed.
"""

import gzip
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmark import gap_files
from benchmark.processes import FALC, BenchError, Cost, Words, run, run_with_peak, say
from benchmark.suite import Bench, parser_with, run_parts

Ends = NDArray[np.int32]

TARGET_LINES = 60_000_000
LEAST_SPEEDUP = 3.0
MOST_MEMORY = 2.5
# Ten times the lines may take this many times as long for each.
MOST_GROWTH = 2.0

# The depths go to no file, which favours the peer.
NETWORKIT = """
import sys, networkit
graph = networkit.graphio.EdgeListReader(" ", 0, directed=True).read(sys.argv[1])
depths = [d for d in networkit.distance.BFS(graph, int(sys.argv[2]), False).run().getDistances() if d < 1e9]
print(len(depths), int(sum(depths)))
"""


def _lines(ends: Ends, prefix: bytes, separator: bytes) -> Iterator[bytes]:
    """The edges as text. A zero byte stands for a leading zero until it is taken out."""
    powers = 10 ** np.arange(7, -1, -1, dtype=np.int32)
    numbers = np.arange(ends.max() + 1, dtype=np.int32)[:, None]
    digits = np.where((numbers >= powers) | (powers == 1), numbers // powers % 10 + ord("0"), 0)
    names = np.hstack([np.tile(np.frombuffer(prefix, np.uint8), (len(numbers), 1)), digits.astype(np.uint8)])
    for first in range(0, len(ends), 1 << 20):
        piece = ends[first : first + (1 << 20)]
        marks = np.broadcast_to(np.frombuffer(separator + b"\n", np.uint8)[:, None], (len(piece), 2, 1))
        text = np.concatenate([names[piece], marks], axis=2).ravel()
        yield text[text != 0].tobytes()


class Files:
    """Edges of a directed social graph in random order, in each format. They are made on first use."""

    def __init__(self, folder: Path, lines: int) -> None:
        self.lines = lines
        self.scale = (lines // 15).bit_length()
        self._folder = folder
        self._makers: dict[str, Callable[[Path], object]] = {
            ".el": lambda path: self._write(path, "", self._ends, b"", b" "),
            ".csv": lambda path: self._write(path, "source,target\n", self._ends, b"", b","),
            ".names.csv": lambda path: self._write(path, "source,target\n", self._ends, b"user_", b","),
            ".mtx": lambda path: self._write(path, self._banner(), self._ends + 1, b"", b" "),
            ".el.gz": self._compress,
            ".falg": lambda path: run([FALC, "graph", "convert", self.file(".el"), path]),
        }

    @property
    def suffixes(self) -> list[str]:
        return list(self._makers)

    def file(self, suffix: str) -> Path:
        path = self._folder / f"lines-{self.lines}{suffix}"
        if not path.exists():
            say(f"making {path.name}")
            self._folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"partial-{path.name}")
            self._makers[suffix](partial)
            partial.rename(path)
        return path

    def source(self, suffix: str) -> str:
        with self.file(".el").open() as file:
            number = int(file.readline().split()[0])
        return {".names.csv": f"user_{number}", ".mtx": str(number + 1)}.get(suffix, str(number))

    def adjacency_bytes(self, points: int) -> int:
        """Offsets and targets in both directions."""
        return 2 * (8 * (points + 1) + 4 * self.lines)

    @cached_property
    def _ends(self) -> Ends:
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            path = Path(scratch) / "graph.sg"
            run([FALC, "graph", "generate", "directed-social", self.scale, path, "--unweighted"])
            offsets, targets = next(gap_files.read_sides(path))
        if len(targets) < self.lines:
            raise BenchError(f"the generated graph has only {len(targets)} edges")
        sources = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
        ends = np.column_stack([sources, targets])
        np.random.default_rng(1).shuffle(ends.view(np.int64).ravel())
        return ends[: self.lines]

    def _banner(self) -> str:
        order = 1 << self.scale
        return f"%%MatrixMarket matrix coordinate pattern general\n{order} {order} {self.lines}\n"

    @staticmethod
    def _write(path: Path, header: str, ends: Ends, prefix: bytes, separator: bytes) -> None:
        with path.open("wb") as file:
            file.write(header.encode())
            file.writelines(_lines(ends, prefix, separator))

    def _compress(self, path: Path) -> None:
        with self.file(".el").open("rb") as plain, gzip.open(path, "wb", compresslevel=1) as packed:
            shutil.copyfileobj(plain, packed, 1 << 20)


def _best_of(trials: int, command: Words) -> tuple[Cost, str]:
    costs = []
    for _ in range(trials):
        start = time.perf_counter()
        printed, peak = run_with_peak(command)
        costs.append(Cost(time.perf_counter() - start, peak))
    return min(costs, key=lambda cost: cost.seconds), printed


@dataclass(frozen=True)
class Search:
    cost: Cost
    points: int
    # How many points were reached, and the sum of their depths.
    answer: tuple[int, int]


def _search(program: Path, files: Files, suffix: str, trials: int) -> Search:
    output = program.with_name("depths.txt")
    command: Words = [program, files.file(suffix), "--source", files.source(suffix), "--output", output]
    run(command)
    cost, _ = _best_of(trials, command)
    depths = np.loadtxt(output, usecols=-1)
    reached = depths[np.isfinite(depths)]
    return Search(cost, len(depths), (len(reached), int(reached.sum())))


def _row(name: str, lines: int, cost: Cost, remark: str) -> None:
    figures = f"{cost.seconds:9.2f}{cost.seconds / lines * 1e9:9.1f}{(cost.peak_bytes or 0) >> 20:9}"
    print(f"{name:16}{lines:12}{figures}  {remark}", flush=True)


def _time_formats(bench: Bench, sizes: list[Files]) -> Search:
    """Gives the search of the largest edge list."""
    program = bench.build("samples/bfs.fal")
    plain: dict[int, Search] = {}
    for suffix in sizes[0].suffixes:
        seconds_a_line = []
        for files in sizes:
            search = _search(program, files, suffix, bench.options.trials)
            if search.answer != plain.setdefault(files.lines, search).answer:
                raise BenchError(f"{files.file(suffix).name} gives other depths than the edge list")
            memory = (search.cost.peak_bytes or 0) / files.adjacency_bytes(search.points)
            _row(f"falc {suffix}", files.lines, search.cost, f"{memory:.2f} times the adjacency arrays")
            seconds_a_line.append(search.cost.seconds / files.lines)
            if suffix == ".el" and files.lines == TARGET_LINES:
                bench.require(memory <= MOST_MEMORY, f"the peak is {memory:.2f} times the adjacency arrays")
        if seconds_a_line[-1] > MOST_GROWTH * seconds_a_line[0]:
            bench.problems.append(f"{suffix} slows down with its size")
    return plain[sizes[-1].lines]


def _time_peers(bench: Bench, files: Files, ours: Search) -> None:
    options = bench.options
    path, source = files.file(".el"), files.source(".el")
    peers: list[tuple[str, Words, str]] = []
    if options.gap:
        command: Words = [options.gap.resolve() / "bfs", "-f", path, "-r", source, "-n", 1, "-a"]
        peers.append(("GAP", command, rf"BFS Tree has {ours.answer[0]} nodes"))
    if options.networkit:
        command = [options.networkit, "-c", NETWORKIT, path, source]
        peers.append(("NetworKit", command, rf"^{ours.answer[0]} {ours.answer[1]}$"))
    if len(peers) < 2:
        print("Give --gap DIR and --networkit PYTHON to time both peers.")
    for name, command, answer in peers:
        cost, printed = _best_of(min(options.trials, 2), command)
        if not re.search(answer, printed, re.MULTILINE):
            raise BenchError(f"{name} has another answer than {ours.answer}: {printed}")
        speedup = cost.seconds / ours.cost.seconds
        _row(f"{name} .el", files.lines, cost, f"falc is {speedup:.1f} times as fast")
        bench.require(speedup >= LEAST_SPEEDUP, f"the speed-up over {name} is {speedup:.2f}")


def _measure(bench: Bench) -> None:
    lines = TARGET_LINES // (10 if bench.options.quick else 1)
    sizes = [Files(bench.options.graphs, lines // 10), Files(bench.options.graphs, lines)]
    print(f"On {len(os.sched_getaffinity(0))} cores:\n\n{'':16}{'lines':>12}{'s':>9}{'ns/line':>9}{'MiB':>9}")
    _time_peers(bench, sizes[-1], _time_formats(bench, sizes))


def main() -> int:
    parser = parser_with("tools/bench load", __doc__, "--gap", "--networkit", "--graphs", "--trials")
    parser.add_argument("--quick", action="store_true", help="0.6 and 6 million lines, instead of 6 and 60")
    options = parser.parse_args()
    return run_parts(options, [_measure], judged=not options.quick)


if __name__ == "__main__":
    sys.exit(main())
