"""The rows of the benchmark: which jobs run on which graphs, and how fast they are meant to be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Case:
    """A job on a graph. It is timed once, however many rows have it."""

    job: str
    shape: str
    directed: bool = False
    # One of graphs.VARIANTS.
    variant: str = ""


@dataclass(frozen=True)
class Row:
    title: str
    cases: Sequence[Case]
    # The speed-ups that are asked for: their geometric mean, and each.
    mean: float = 0
    least: float = 0
    most_memory: float | None = None
    # If given, each case is compared with the one of ours at its place here, and not with a peer.
    baselines: Sequence[Case] = ()


USUAL_SHAPES = ("social", "uniform", "road")
GAP_JOBS = ("bfs", "sssp", "pagerank", "wcc", "betweenness", "triangles")
PLAIN_JOBS = (
    "widest_path",
    "reliable_path",
    "bfs_parents",
    "label_components",
    "personal_rank",
    "hits",
    "independent_set",
    "topological_levels",
)


def _cases(
    jobs: Sequence[str], shapes: Sequence[str] = USUAL_SHAPES, directed: bool = False, variant: str = ""
) -> list[Case]:
    return [Case(job, shape, directed, variant) for job in jobs for shape in shapes]


ROWS = {
    "gap": Row("GAP's six kernels", _cases(GAP_JOBS), mean=2, least=1, most_memory=2.5),
    "shapes": Row(
        "The same on other shapes",
        _cases(GAP_JOBS, ["web", "mesh"]) + _cases(GAP_JOBS[:-1], ["social"], directed=True),
        mean=1.7,
        least=0.9,
    ),
    "gbbs": Row(
        "Beside GBBS", _cases(["kcore", "coloring", "mst"]) + _cases(["scc"], directed=True), mean=2, least=1
    ),
    "communities": Row("Beside the faster of igraph and NetworKit", _cases(["cdlp", "lcc"]), mean=2),
    "types": Row(
        "Other types and weights, beside our own time with the usual ones",
        _cases(["sssp_double"]) + _cases(["sssp_spread"], variant="spread") + _cases(["pagerank_double"]),
        least=1 / 1.5,
        baselines=_cases(["sssp", "sssp", "pagerank"]),
    ),
    "plain": Row("Plain programs that are not samples", _cases(PLAIN_JOBS), least=1),
    "falcon": Row(
        "Falcon's programs", _cases(["falcon_bfs", "falcon_sssp", "falcon_cc"], variant="connected"), least=1
    ),
}

# Each of GAP's cases, and the same with a tenth of the edges.
GROWTH = [(replace(case, variant="tenth"), case) for case in ROWS["gap"].cases]
MOST_TIME_GROWTH = 1.5
MOST_MEMORY_GROWTH = 11
