"""Checks of our answers. GAP prints only summaries, so each answer is also checked in full with NumPy."""

import re
from dataclasses import dataclass

import numpy as np

from benchmark.graphs import Graph
from benchmark.processes import BenchError, Values, say

ITERATIONS = 20
DAMPING = 0.85
# A hub's rank is a sum of very many floats.
RANK_TOLERANCE = 2e-3


@dataclass(frozen=True)
class Answer:
    graph: Graph
    source: int | None
    ours: Values
    # None without the peer.
    gap_report: str | None


def require_equal(got: Values, wanted: Values, what: str, tolerance: float = 0) -> None:
    if got.shape != wanted.shape:
        raise BenchError(f"{what}: {len(got)} values instead of {len(wanted)}")
    wrong = np.flatnonzero(~np.isclose(got, wanted, rtol=tolerance, atol=0))
    if len(wrong):
        at = wrong[0]
        raise BenchError(f"{what}: {len(wrong)} values differ; at {at}, {got[at]} instead of {wanted[at]}")


def _require_report(answer: Answer, sentence: str) -> None:
    if answer.gap_report is not None and sentence not in answer.gap_report:
        raise BenchError(f"we find that '{sentence}', but GAP says: {answer.gap_report}")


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


def _ranks(graph: Graph, share_sinks: bool) -> Values:
    """LDBC shares out the rank of the points without out-edges, and GAP drops it."""
    degrees = graph.out_degrees
    sinks = (degrees == 0) & share_sinks
    saved = graph.file(".ranks-shared.npy" if sinks.any() else ".ranks.npy")
    if saved.exists():
        return np.load(saved)
    say(f"computing reference ranks for {graph.name}")

    def gathered(shares: Values) -> Values:
        return graph.incoming.reduce(np.add, lambda p, _: shares[p], 0)

    rank = np.full(graph.points, 1 / graph.points)
    for _ in range(ITERATIONS):
        base = (1 - DAMPING + DAMPING * rank[sinks].sum()) / graph.points
        rank = base + DAMPING * gathered(rank / np.maximum(degrees, 1))
    np.save(saved, rank)
    return rank


def check_pagerank(answer: Answer) -> None:
    require_equal(
        answer.ours, _ranks(answer.graph, share_sinks=True), "ranks against NumPy's", RANK_TOLERANCE
    )
    if answer.gap_report is None:
        return
    top = re.findall(r"^(\d+):(\S+)$", answer.gap_report, re.MULTILINE)
    if not top:
        raise BenchError(f"GAP printed no ranks: {answer.gap_report}")
    wanted = _ranks(answer.graph, share_sinks=False)[[int(point) for point, _ in top]]
    got = np.array([float(rank) for _, rank in top])
    require_equal(got, wanted, "GAP's top ranks against NumPy's", RANK_TOLERANCE)
