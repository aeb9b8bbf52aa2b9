"""The tables, and the targets that they are held to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from benchmark.jobs import JOBS, Target
from benchmark.measure import Cell, Latency

# The targets are set for these graphs. On smaller ones OpenCL's fixed time and memory dominate.
TARGET_SHAPES = ("social", "uniform", "road")
TARGET_SCALE = 22
MOST_EDITED_SECONDS = 3.0
MOST_UNCHANGED_SECONDS = 0.2


def _speedup(cell: Cell) -> float:
    assert cell.baseline
    return cell.baseline.seconds / cell.ours.seconds


def _memory(cell: Cell) -> float:
    assert cell.ours.peak_bytes and cell.baseline and cell.baseline.peak_bytes
    return cell.ours.peak_bytes / cell.baseline.peak_bytes


def _row(*columns: str) -> str:
    return f"{columns[0]:13}{columns[1]:20}" + "".join(f"{column:>11}" for column in columns[2:])


def cell_row(cell: Cell) -> str:
    assert cell.ours.peak_bytes
    times, peaks = [f"{cell.ours.seconds:.4f}", "-", "-"], [f"{cell.ours.peak_bytes >> 20}", "-", "-"]
    if cell.baseline:
        times[1:] = f"{cell.baseline.seconds:.4f}", f"{_speedup(cell):.2f}"
    if cell.baseline and cell.baseline.peak_bytes:
        peaks[1:] = f"{cell.baseline.peak_bytes >> 20}", f"{_memory(cell):.2f}"
    return _row(cell.job, cell.graph, *times, *peaks)


def print_tables(cells: Sequence[Cell]) -> None:
    """One for each kind of baseline."""
    by_baseline: dict[str, list[Cell]] = {}
    for cell in cells:
        peer = JOBS[cell.job].peer
        by_baseline.setdefault(peer.name if peer else "-O0", []).append(cell)
    for baseline, group in by_baseline.items():
        _print_table(group, baseline)


def _print_table(cells: Sequence[Cell], baseline: str) -> None:
    print(
        _row("job", "graph", "falc s", f"{baseline} s", "speed-up", "falc MiB", f"{baseline} MiB", "memory")
    )
    jobs = list(dict.fromkeys(cell.job for cell in cells))
    groups = {job: [cell for cell in cells if cell.job == job] for job in jobs}
    for group in groups.values():
        print(*map(cell_row, group), sep="\n")
    for name, group in {**groups, "all": list(cells)}.items():
        if speedups := [_speedup(cell) for cell in group if cell.baseline]:
            print(_row(name, "geom. mean", "", "", f"{geometric_mean(speedups):.2f}"))
    print()


def has_targets(cell: Cell) -> bool:
    job = JOBS[cell.job]
    full_size = cell.scale >= min(TARGET_SCALE, job.largest_scale)
    usual = cell.shape in TARGET_SHAPES and cell.directed == job.directed
    return bool(job.target and cell.baseline) and full_size and usual


def missed_targets(cells: Sequence[Cell]) -> Iterator[str]:
    by_target: dict[Target, list[Cell]] = {}
    for cell in filter(has_targets, cells):
        target = JOBS[cell.job].target
        assert target
        by_target.setdefault(target, []).append(cell)
        where = f"{cell.job} on {cell.graph}"
        if _speedup(cell) < target.least:
            yield f"{where}: speed-up {_speedup(cell):.2f}, below {target.least}"
        if target.most_memory and _memory(cell) > target.most_memory:
            yield f"{where}: {_memory(cell):.2f} times the peer's memory, above {target.most_memory}"
    for target, group in by_target.items():
        # A mean is set for all the shapes together.
        shapes = Counter(cell.job for cell in group)
        complete = [cell for cell in group if shapes[cell.job] >= len(TARGET_SHAPES)]
        if complete and (mean := geometric_mean(map(_speedup, complete))) < target.mean:
            jobs = ", ".join(dict.fromkeys(cell.job for cell in complete))
            yield f"{jobs}: geometric mean {mean:.2f}, below {target.mean}"


def report_latency(latency: Latency) -> list[str]:
    """Prints the two times, and gives those that miss their targets."""
    missed = []
    for what, seconds, most in (
        ("from an edited program to its answer", latency.edited, MOST_EDITED_SECONDS),
        ("from an unchanged program to its answer", latency.unchanged, MOST_UNCHANGED_SECONDS),
    ):
        line = f"{what}: {seconds:.3f} s (target: at most {most} s)"
        print(line)
        if seconds > most:
            missed.append(line)
    return missed
