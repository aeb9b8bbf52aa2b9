"""The tables, and the targets that they are held to."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from benchmark.algorithms.measure import Cell
from benchmark.algorithms.rows import MOST_MEMORY_GROWTH, MOST_TIME_GROWTH, Row
from benchmark.processes import Cost


def _memory(ours: Cost, other: Cost | None) -> float | None:
    return ours.peak_bytes / other.peak_bytes if ours.peak_bytes and other and other.peak_bytes else None


def _line(*columns: str) -> str:
    return f"{columns[0]:20}{columns[1]:22}" + "".join(f"{column:>11}" for column in columns[2:])


def cell_line(cell: Cell) -> str:
    assert cell.ours.peak_bytes
    theirs = ["-", "-", "-"]
    if cell.baseline:
        theirs = [cell.baseline_name, f"{cell.baseline.seconds:.4f}", f"{cell.speedup:.2f}"]
    memory = _memory(cell.ours, cell.baseline)
    peaks = f"{cell.ours.peak_bytes >> 20}", f"{memory:.2f}" if memory else "-"
    return _line(cell.job, cell.graph, f"{cell.ours.seconds:.4f}", *theirs, *peaks)


def report_row(row: Row, cells: Sequence[Cell]) -> Iterator[str]:
    """Prints the row's table, and gives the targets that it misses."""
    print(f"\n{row.title}:")
    print(_line("job", "graph", "falc s", "against", "its s", "speed-up", "falc MiB", "memory"))
    print(*map(cell_line, cells), sep="\n")
    compared = [cell for cell in cells if cell.baseline]
    for cell in compared:
        where = f"{cell.job} on {cell.graph}"
        if cell.speedup < row.least:
            yield f"{where}: speed-up {cell.speedup:.2f}, below {row.least:.2f}"
        memory = _memory(cell.ours, cell.baseline)
        if row.most_memory and memory and memory > row.most_memory:
            yield f"{where}: {memory:.2f} times the peer's memory, above {row.most_memory}"
    if not compared:
        return
    mean = geometric_mean(cell.speedup for cell in compared)
    print(_line("all", "geometric mean", "", "", "", f"{mean:.2f}"))
    # A mean is set for all the cases together.
    if len(compared) == len(row.cases) and mean < row.mean:
        yield f"{row.title}: geometric mean {mean:.2f}, below {row.mean}"


def report_growth(pairs: Sequence[tuple[Cell, Cell]]) -> Iterator[str]:
    """The same for pairs of cells, the second of which has ten times the edges."""
    print("\nHow many times the cost grows with ten times the edges:")
    print(_line("job", "graph", "falc's time", "the peer's", "ratio", "memory"))
    for small, large in pairs:
        where = f"{large.job} from {small.graph} to {large.graph}"
        time, memory = large.ours.seconds / small.ours.seconds, _memory(large.ours, small.ours)
        assert memory
        theirs = ["-", "-"]
        if small.baseline and large.baseline:
            ratio = small.speedup / large.speedup
            theirs = [f"{time / ratio:.1f}", f"{ratio:.2f}"]
            if ratio > MOST_TIME_GROWTH:
                yield f"{where}: time grows {ratio:.2f} times as much as the peer's, above {MOST_TIME_GROWTH}"
        print(_line(large.job, large.graph, f"{time:.1f}", *theirs, f"{memory:.1f}"))
        if memory > MOST_MEMORY_GROWTH:
            yield f"{where}: memory grows {memory:.1f}-fold, above {MOST_MEMORY_GROWTH}"
