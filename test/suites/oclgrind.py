"""The GPU schedule on Oclgrind, which reports stray accesses, divergent barriers and races in a log.

The language lets a loop read what other iterations write, and the skeletons look at some words before an
atomic decides. Those races are intended; every other report fails the test.
"""

import random
import re
from functools import partial
from pathlib import Path

from harness import graphs
from harness.compare import require_lines
from harness.core import EXHAUSTIVE, ROOT, Skipped, Test, falc, require

LIBRARY = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
# Tiny sizes give a tiny graph hubs, several groups, full outboxes and rounds that one group does alone.
PARAMETERS = "gpu.group_size=8,gpu.lanes_per_unit=24,gpu.lane_arcs=2,gpu.piece_arcs=12,gpu.solo_cost=12"

# A line of the program's own, which names a property.
PROGRAM = r"c->\w+_\["
INTENDED_READS = re.compile(
    "|".join(
        (
            PROGRAM,
            r"const uint old = \*word;",  # fal_set_bits
            r"for \(uint old = \*word;;\)",  # fal_byte_cmpxchg
            r"FAL_ADD_BY_EXCHANGE",
            r"= load volatile ",  # fal_find and fal_failed
        )
    )
)
# One of several stores wins, and a halved path is still a path.
INTENDED_WRITES = re.compile(rf"{PROGRAM}|parents\[p\] = above|FAL_EXCHANGE\(")
ENTITY = re.compile(r"entity: .*\n(.*)\n\s*At line \d+ \(column \d+\) of input.cl:\n(.*)")


def _is_intended(report):
    entities = ENTITY.findall(report)
    if not re.match(r"\S+ data race at global memory", report) or len(entities) != 2:
        return False
    reads = [instruction + line for instruction, line in entities if "= load " in instruction]
    if reads:
        return bool(INTENDED_READS.search(reads[0]))
    return all(INTENDED_WRITES.search(line) for _, line in entities)


def _reports(program, arguments, folder):
    if not LIBRARY.exists():
        raise Skipped("Oclgrind is not installed")
    (folder / "oclgrind.icd").write_text(f"{LIBRARY}\n")
    log = folder / "oclgrind.log"
    env = {
        "OCL_ICD_VENDORS": folder,
        "OCLGRIND_LOG": log,
        "OCLGRIND_DATA_RACES": 1,
        "OCLGRIND_CHECK_API": 1,
        "OCLGRIND_MAX_ERRORS": 10**9,
        "FALC_PARAMETERS": PARAMETERS,
    }
    wanted = falc("run", program, *arguments).succeeded().stdout.splitlines()
    result = falc("run", program, "--schedule", "gpu", "--copy-buffers", *arguments, env=env).succeeded()
    require_lines(result, wanted, 1e-9)
    return [report.strip() for report in re.split(r"\n(?=\S)", log.read_text()) if report.strip()]


def _graph():
    draw = random.Random(4)
    pairs = [tuple(int(draw.random() ** 3 * 70) for _ in "ab") for _ in range(330)]
    pairs += [(p, p + 1) for p in range(68, 75)]
    return graphs.of_edges([(a, b, draw.randint(1, 255)) for a, b in pairs], 77)


def _check(program, arguments, folder):
    reports = _reports(ROOT / program, [_graph().write(folder), *arguments], folder)
    faults = [report for report in reports if not _is_intended(report)]
    require(not faults, f"{len(faults)} reports, such as:\n" + "\n\n".join(faults[:3]))
    if program.endswith("/sssp.fal"):
        # Its reads do race with its updates, which shows that the log is written and understood.
        require(reports, "Oclgrind reported no race at all")
        require(not _is_intended(reports[0].replace("global", "local")), "a race in local memory passes")
        require(not _is_intended(re.sub(r"\[|\*word", "", reports[0])), "a race of the skeletons passes")


PROGRAMS = {
    "samples/bfs.fal": ["--source", 5],
    "samples/sssp.fal": ["--source", 5],
    "samples/pagerank.fal": ["--iterations", 2],
    "samples/kcore.fal": [],
    "test/programs/schedules/lanes.fal": [],
}
MORE_PROGRAMS = {
    "samples/betweenness.fal": ["--source", 5],
    "samples/cdlp.fal": ["--iterations", 2],
    **{f"samples/{name}.fal": [] for name in ("wcc", "scc", "lcc", "triangles", "coloring", "mst")},
}


def collect():
    programs = {**PROGRAMS, **(MORE_PROGRAMS if EXHAUSTIVE else {})}
    for program, arguments in programs.items():
        yield Test(f"oclgrind/{Path(program).stem}", partial(_check, program, arguments))
