"""What is timed. To add a job, give it a line here and a check in answers.py."""

from collections.abc import Callable
from dataclasses import dataclass

import igraph

from benchmark import answers, references
from benchmark.peers import FirstFit, Gap, Igraph, Peer


@dataclass(frozen=True)
class Target:
    """How many times faster than their peers the jobs that share it are meant to be."""

    mean: float
    # On each graph.
    least: float = 0
    most_memory: float | None = None


WELL_AHEAD = Target(mean=1.5, least=0.8, most_memory=2.5)
LEVEL = Target(mean=1)
TWICE_SERIAL = Target(mean=2)


@dataclass(frozen=True)
class Job:
    program: str
    # Without one, the job is compared with its own plain translation.
    peer: Peer | None = None
    check: Callable[[answers.Answer], None] = answers.check_same
    target: Target | None = None
    compiler_options: tuple[str, ...] = ()
    arguments: tuple[str | int, ...] = ()
    has_source: bool = False
    suffix: str = ".sg"
    # Whether its graphs are always directed, and whether they are under --directed.
    directed: bool = False
    may_be_directed: bool = True
    largest_scale: int = 30


# The plain translation takes a pass over all points for each of a road network's thousands of rounds.
PLAIN_SCALE = 18

JOBS = {
    "bfs": Job("samples/bfs.fal", Gap("bfs"), answers.check_bfs, WELL_AHEAD, has_source=True),
    "sssp": Job(
        "samples/sssp.fal",
        Gap("sssp", weighted=True),
        answers.check_sssp,
        WELL_AHEAD,
        compiler_options=("-D", "Weight=int"),
        has_source=True,
        suffix=".wsg",
    ),
    "pagerank": Job(
        "samples/pagerank.fal",
        Gap("pr_spmv", ["-i", references.RANK_ITERATIONS, "-t", 0]),
        answers.check_pagerank,
        WELL_AHEAD,
        compiler_options=("-D", "Rank=float"),
        arguments=("--iterations", references.RANK_ITERATIONS),
    ),
    "wcc": Job("samples/wcc.fal", Gap("cc"), answers.check_wcc, LEVEL),
    "betweenness": Job(
        "samples/betweenness.fal", Gap("bc"), answers.check_betweenness, LEVEL, has_source=True
    ),
    "triangles": Job(
        "samples/triangles.fal",
        Gap("tc"),
        answers.check_triangles,
        LEVEL,
        may_be_directed=False,
        largest_scale=20,
    ),
    "coloring": Job(
        "samples/coloring.fal", FirstFit(), target=TWICE_SERIAL, may_be_directed=False, largest_scale=20
    ),
    "kcore": Job("samples/kcore.fal", Igraph(igraph.Graph.coreness), may_be_directed=False, largest_scale=20),
    "mst": Job(
        "samples/mst.fal",
        Igraph(
            lambda twin: twin.spanning_tree("weight", return_tree=False),
            lambda twin, edges: twin.es[edges]["weight"],
        ),
        answers.check_mst,
        compiler_options=("-D", "Weight=int"),
        suffix=".wsg",
        may_be_directed=False,
        largest_scale=20,
    ),
    "scc": Job(
        "samples/scc.fal",
        Igraph(igraph.Graph.connected_components, lambda _twin, found: found.membership),
        answers.check_scc,
        TWICE_SERIAL,
        directed=True,
        largest_scale=20,
    ),
    # igraph propagates labels in a random order until none changes, so its answer is another.
    "cdlp": Job(
        "samples/cdlp.fal",
        Igraph(igraph.Graph.community_label_propagation, lambda _twin, found: found.membership),
        answers.check_cdlp,
        arguments=("--iterations", references.LABEL_ITERATIONS),
        may_be_directed=False,
        largest_scale=18,
    ),
    "lcc": Job(
        "samples/lcc.fal",
        Igraph(lambda twin: twin.transitivity_local_undirected(mode="zero")),
        answers.check_lcc,
        may_be_directed=False,
        largest_scale=18,
    ),
    "widest_path": Job(
        "test/programs/schedules/widest_path.fal", has_source=True, suffix=".wsg", largest_scale=PLAIN_SCALE
    ),
    "level_bfs": Job("test/programs/schedules/level_bfs.fal", has_source=True, largest_scale=PLAIN_SCALE),
}
