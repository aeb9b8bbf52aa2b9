"""Checks of our answers. GAP and GBBS print only summaries, so those answers are also checked in full."""

import re
from dataclasses import dataclass

import numpy as np

from benchmark.algorithms import references
from benchmark.algorithms.peers import Outcome
from benchmark.graphs import Graph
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
    if answer.peer and not re.search(rf"\b{re.escape(sentence)}\b", answer.peer.report):
        raise BenchError(f"we find that '{sentence}', but {answer.peer.peer} says: {answer.peer.report}")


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
    require_equal(answer.ours, answer.theirs, "our values against the peer's")


def check_close(answer: Answer) -> None:
    if answer.peer:
        require_equal(answer.ours, answer.theirs, "our values against the peer's", DOUBLE_TOLERANCE)
    else:
        say(f"Without the peer, the answer on {answer.graph.name} is not checked.")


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


def check_kcore(answer: Answer) -> None:
    require_equal(answer.ours, references.cores(answer.graph), "cores against igraph's")
    _require_report(answer, f"k_{{max}} = {answer.ours.max():.0f}")


def check_coloring(answer: Answer) -> None:
    """First-fit gives each point the least colour that no earlier neighbour has."""
    colour, lists = answer.ours.astype(np.int64), answer.graph.outgoing
    tails = lists.tails
    own, other = colour[tails], colour[lists.neighbours]
    if (own == other).any():
        raise BenchError("an edge joins two points of one colour")
    seen = np.unique((tails.astype(np.int64) << 32 | other)[(lists.neighbours < tails) & (other < own)])
    lower = np.bincount(seen >> 32, minlength=answer.graph.points).astype(np.float64)
    require_equal(answer.ours, lower, "colours against the lower ones of earlier neighbours")
    if answer.peer and (theirs := re.search(r"num_colors = (\d+)", answer.peer.report)):
        say(f"{answer.graph.name} gets {colour.max() + 1} colours, and {int(theirs[1]) + 1} from GBBS.")


def check_mst(answer: Answer) -> None:
    require_equal(np.sort(answer.ours), references.forest_weights(answer.graph), "weights against igraph's")
    _require_report(answer, f"total weight = {answer.ours.sum():.0f}")


def check_scc(answer: Answer) -> None:
    require_equal(answer.ours, references.strong_components(answer.graph), "labels against igraph's")
    _require_report(answer, f"n_scc = {len(np.unique(answer.ours))}")


def check_cdlp(answer: Answer) -> None:
    require_equal(answer.ours, references.communities(answer.graph), "labels against NumPy's")


def check_widths(answer: Answer) -> None:
    require_equal(np.minimum(answer.ours, np.iinfo(np.int32).max), answer.theirs, "widths against the peer's")


def _depths_in(parents: Values) -> Values:
    """The steps from each point up to one that is its own parent, or infinity, by doubling."""
    points = np.arange(len(parents))
    above = np.where(parents < 0, points, parents).astype(np.int64)
    depth = (above != points).astype(np.float64)
    for _ in range(len(parents).bit_length()):
        depth, above = depth + depth[above], above[above]
    return np.where(parents[above] == above, depth, np.inf)


def check_parents(answer: Answer) -> None:
    """Many trees are right, but in all of them a point has the same depth."""
    require_equal(_depths_in(answer.ours), _depths_in(answer.theirs), "depths against the peer's")
    lists = answer.graph.incoming
    tails = lists.tails
    linked = np.count_nonzero(answer.ours[tails] == lists.neighbours)
    if linked != np.count_nonzero(answer.ours >= 0) - 1:
        raise BenchError("a point's parent is not its neighbour")


def check_largest(answer: Answer) -> None:
    require_equal(answer.ours, answer.theirs.max(keepdims=True), "the largest value against the peer's")
