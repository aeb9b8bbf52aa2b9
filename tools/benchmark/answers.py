"""Checks of our answers. GAP prints only summaries, so beside it each answer is also checked in full."""

import re
from dataclasses import dataclass

import numpy as np

from benchmark import references
from benchmark.graphs import Graph
from benchmark.peers import Outcome
from benchmark.processes import BenchError, Values, say

# A hub's rank is a sum of very many floats.
RANK_TOLERANCE = 2e-3
# GAP keeps its scores in floats.
GAP_SCORE_TOLERANCE = 1e-3
DOUBLE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Answer:
    graph: Graph
    source: int | None
    ours: Values
    # None if the peer was not found.
    peer: Outcome | None

    @property
    def theirs(self) -> Values:
        assert self.peer and self.peer.values is not None
        return self.peer.values


def require_equal(got: Values, wanted: Values, what: str, tolerance: float = 0) -> None:
    if got.shape != wanted.shape:
        raise BenchError(f"{what}: {len(got)} values instead of {len(wanted)}")
    wrong = np.flatnonzero(~np.isclose(got, wanted, rtol=tolerance, atol=0))
    if len(wrong):
        at = wrong[0]
        raise BenchError(f"{what}: {len(wrong)} values differ; at {at}, {got[at]} instead of {wanted[at]}")


def _require_report(answer: Answer, sentence: str) -> None:
    if answer.peer and not re.search(rf"\b{sentence}\b", answer.peer.report):
        raise BenchError(f"we find that '{sentence}', but GAP says: {answer.peer.report}")


def _require_top(answer: Answer, wanted: Values, tolerance: float) -> None:
    """GAP prints its few highest values."""
    if not answer.peer:
        return
    top = re.findall(r"^(\d+):(\S+)$", answer.peer.report, re.MULTILINE)
    if not top:
        raise BenchError(f"GAP printed no values: {answer.peer.report}")
    got = np.array([float(value) for _, value in top])
    require_equal(
        got, wanted[[int(point) for point, _ in top]], "GAP's top values against NumPy's", tolerance
    )


def check_same(answer: Answer) -> None:
    require_equal(answer.ours, answer.theirs, "our values against the baseline's")


def _check_distances(answer: Answer, weighted: bool) -> None:
    """With positive weights, only the true distances solve Bellman's equations."""
    distance = answer.ours
    if len(distance) != answer.graph.points:
        raise BenchError(f"{len(distance)} distances for {answer.graph.points} points")
    best = answer.graph.incoming.reduce(np.minimum, lambda p, w: distance[p] + (w if weighted else 1), np.inf)
    best[answer.source] = 0
    require_equal(distance, best, "distances against the best offer of a neighbour")


def check_bfs(answer: Answer) -> None:
    _check_distances(answer, weighted=False)
    reached = np.isfinite(answer.ours)
    edges = answer.graph.out_degrees[reached].sum()
    _require_report(answer, f"BFS Tree has {reached.sum()} nodes and {edges} edges")


def check_sssp(answer: Answer) -> None:
    _check_distances(answer, weighted=True)
    _require_report(answer, f"SSSP Tree reaches {np.isfinite(answer.ours).sum()} nodes")


def check_pagerank(answer: Answer) -> None:
    graph = answer.graph
    has_sinks = not graph.out_degrees.all()
    require_equal(answer.ours, references.ranks(graph, has_sinks), "ranks against NumPy's", RANK_TOLERANCE)
    _require_top(answer, references.ranks(graph, False), RANK_TOLERANCE)


def check_wcc(answer: Answer) -> None:
    require_equal(answer.ours, references.components(answer.graph), "labels against NumPy's")
    _require_report(answer, f"There are {len(np.unique(answer.ours))} components")


def check_betweenness(answer: Answer) -> None:
    assert answer.source is not None
    scores, countable = references.dependencies(answer.graph, answer.source)
    if countable.all():
        _require_top(answer, scores / scores.max(), GAP_SCORE_TOLERANCE)
    elif answer.peer:
        say(f"GAP's path counts overflow on {answer.graph.name}; ours are checked against NumPy's alone.")
    scores[answer.source] = 0
    require_equal(answer.ours, scores, "scores against NumPy's", DOUBLE_TOLERANCE)


def check_triangles(answer: Answer) -> None:
    if answer.peer:
        _require_report(answer, f"{answer.ours[0]:.0f} triangles")
    else:
        require_equal(answer.ours, references.triangles(answer.graph), "the count against igraph's")


def check_mst(answer: Answer) -> None:
    """Equal weights allow several forests, but all have the same weights."""
    require_equal(np.sort(answer.ours), np.sort(answer.theirs), "sorted weights against igraph's")


def check_scc(answer: Answer) -> None:
    _, smallest, component = np.unique(answer.theirs, return_index=True, return_inverse=True)
    require_equal(answer.ours, smallest[component].astype(np.float64), "labels against igraph's")


def check_cdlp(answer: Answer) -> None:
    require_equal(answer.ours, references.communities(answer.graph), "labels against NumPy's")


def check_lcc(answer: Answer) -> None:
    require_equal(answer.ours, answer.theirs, "coefficients against igraph's", DOUBLE_TOLERANCE)
