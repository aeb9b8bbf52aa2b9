"""What is timed. To add a job, give it a line here, a check in answers.py and a place in rows.py."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import igraph

from benchmark.algorithms import answers, references
from benchmark.algorithms.peers import Fastest, Gap, Gbbs, Igraph, NetworKit, OpenMp, Peer


@dataclass(frozen=True)
class Job:
    program: str
    # Without one, the job is only compared with another of ours.
    peer: Peer | None
    check: Callable[[answers.Answer], None] = answers.check_same
    compiler_options: tuple[str, ...] = ()
    arguments: tuple[str | int, ...] = ()
    has_source: bool = False
    suffix: str = ".sg"
    largest_scale: int = 30
    # Falcon's programs read their own arguments, start at point 0 and print their largest value.
    from_falcon: bool = False


def _plain(name: str, check: Callable[[answers.Answer], None], source: bool, suffix: str = ".sg") -> Job:
    program = f"tools/benchmark/algorithms/programs/{name}.fal"
    return Job(program, OpenMp(name), check, has_source=source, suffix=suffix, largest_scale=20)


def _falcon(program: str, peer: str, suffix: str = ".sg") -> Job:
    return Job(
        program, OpenMp(peer), answers.check_largest, suffix=suffix, largest_scale=20, from_falcon=True
    )


INT_WEIGHTS = ("-D", "Weight=int")

SSSP = Job(
    "samples/sssp.fal",
    Gap("sssp", weighted=True),
    answers.check_sssp,
    compiler_options=INT_WEIGHTS,
    has_source=True,
    suffix=".wsg",
)
PAGERANK = Job(
    "samples/pagerank.fal",
    Gap("pr_spmv", ("-i", references.RANK_ITERATIONS, "-t", 0)),
    answers.check_pagerank,
    compiler_options=("-D", "Rank=float"),
    arguments=("--iterations", references.RANK_ITERATIONS),
)

JOBS = {
    "bfs": Job("samples/bfs.fal", Gap("bfs"), answers.check_bfs, has_source=True),
    "sssp": SSSP,
    "pagerank": PAGERANK,
    "wcc": Job("samples/wcc.fal", Gap("cc"), answers.check_wcc),
    "betweenness": Job("samples/betweenness.fal", Gap("bc"), answers.check_betweenness, has_source=True),
    "triangles": Job("samples/triangles.fal", Gap("tc"), answers.check_triangles, largest_scale=20),
    "kcore": Job("samples/kcore.fal", Gbbs("KCore"), answers.check_kcore, largest_scale=20),
    "coloring": Job("samples/coloring.fal", Gbbs("GraphColoring"), answers.check_coloring, largest_scale=20),
    "scc": Job("samples/scc.fal", Gbbs("StronglyConnectedComponents"), answers.check_scc, largest_scale=20),
    "mst": Job(
        "samples/mst.fal",
        Gbbs("MinimumSpanningForest", weighted=True),
        answers.check_mst,
        compiler_options=INT_WEIGHTS,
        suffix=".wsg",
        largest_scale=20,
    ),
    # Both peers propagate labels in another order, so their answers are others.
    "cdlp": Job(
        "samples/cdlp.fal",
        Fastest(
            NetworKit(f"community.PLP(graph, maxIterations={references.LABEL_ITERATIONS}).run()"),
            Igraph(igraph.Graph.community_label_propagation, lambda found: found.membership),
        ),
        answers.check_cdlp,
        arguments=("--iterations", references.LABEL_ITERATIONS),
        largest_scale=18,
    ),
    "lcc": Job(
        "samples/lcc.fal",
        Fastest(
            NetworKit("centrality.LocalClusteringCoefficient(graph, turbo=True).run()", "result.scores()"),
            Igraph(lambda twin: twin.transitivity_local_undirected(mode="zero")),
        ),
        answers.check_close,
        largest_scale=18,
    ),
    "sssp_double": replace(SSSP, peer=None, compiler_options=()),
    "sssp_spread": replace(SSSP, peer=None),
    "pagerank_double": replace(PAGERANK, peer=None, compiler_options=()),
    "widest_path": _plain("widest_path", answers.check_widths, True, ".wsg"),
    "reliable_path": _plain("reliable_path", answers.check_close, True, ".wsg"),
    "bfs_parents": _plain("bfs_parents", answers.check_parents, True),
    "label_components": _plain("label_components", answers.check_same, False),
    "personal_rank": _plain("personal_rank", answers.check_close, True),
    "hits": _plain("hits", answers.check_close, False),
    "independent_set": _plain("independent_set", answers.check_same, False),
    "topological_levels": _plain("topological_levels", answers.check_same, False),
    "falcon_bfs": _falcon("apps/CPU/bfs/levelbfs.flcn", "bfs_levels"),
    "falcon_sssp": _falcon("apps/CPU/sssp/newgpusssp1.flcn", "bellman_ford", ".wsg"),
    "falcon_cc": _falcon("apps/CPU/cc/connected_component.flcn", "label_components"),
}
