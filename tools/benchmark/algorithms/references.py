"""Answers worked out with NumPy or igraph, for the jobs whose peers do not give theirs in full."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

import numpy as np

from benchmark.graphs import Graph, least_connected
from benchmark.processes import Values, say, written_whole

RANK_ITERATIONS = 20
DAMPING = 0.85
LABEL_ITERATIONS = 10

Rest = ParamSpec("Rest")


def _kept(compute: Callable[Concatenate[Graph, Rest], Values]) -> Callable[Concatenate[Graph, Rest], Values]:
    """Keeps the result in a file beside the graph."""

    @wraps(compute)
    def kept(graph: Graph, /, *rest: Rest.args, **named: Rest.kwargs) -> Values:
        saved = graph.file(f".{'-'.join(map(str, [compute.__name__, *rest, *named.values()]))}.npy")
        if not saved.exists():
            say(f"computing reference {compute.__name__} for {graph.name}")
            values = compute(graph, *rest, **named)
            with written_whole(saved) as file:
                np.save(file, values)
        return np.load(saved)

    return kept


@_kept
def ranks(graph: Graph, share_sinks: bool) -> Values:
    """LDBC shares out the rank of the points without out-edges, and GAP drops it."""
    degrees = graph.out_degrees
    sinks = (degrees == 0) & share_sinks

    def gathered(shares: Values) -> Values:
        return graph.incoming.reduce(np.add, lambda p, _: shares[p], 0)

    rank = np.full(graph.points, 1 / graph.points)
    for _ in range(RANK_ITERATIONS):
        base = (1 - DAMPING + DAMPING * rank[sinks].sum()) / graph.points
        rank = base + DAMPING * gathered(rank / np.maximum(degrees, 1))
    return rank


@_kept
def components(graph: Graph) -> Values:
    return least_connected(graph)


@_kept
def dependencies(graph: Graph, source: int) -> Values:
    """Two rows: Brandes's scores, a level at a time, and whether a double can count each point's paths.

    Like GAP, it gives the source a score too.
    """
    depth = np.full(graph.points, -1, dtype=np.int32)
    paths, score = np.zeros(graph.points, dtype=np.longdouble), np.zeros(graph.points)
    depth[source], paths[source] = 0, 1
    levels = [np.array([source])]
    while len(levels[-1]):
        found = []
        for tails, heads in graph.outgoing.edges_of(levels[-1]):
            found.append(np.unique(heads[depth[heads] < 0]))
            depth[found[-1]] = len(levels)
            onward = depth[heads] == len(levels)
            np.add.at(paths, heads[onward], paths[tails[onward]])
        levels.append(np.concatenate(found))
    for level in reversed(range(len(levels) - 1)):
        for tails, heads in graph.outgoing.edges_of(levels[level]):
            onward = depth[heads] == level + 1
            p, t = tails[onward], heads[onward]
            np.add.at(score, p, (paths[p] / paths[t]).astype(np.float64) * (1 + score[t]))
    return np.stack([score, paths <= np.finfo(np.float64).max])


@_kept
def communities(graph: Graph) -> Values:
    """LDBC's label propagation, on an undirected graph."""
    label = np.arange(graph.points)
    for _ in range(LABEL_ITERATIONS):
        before = label.copy()
        for tails, heads in graph.outgoing.edges_of(np.flatnonzero(graph.out_degrees)):
            votes, counts = np.unique(tails * graph.points + before[heads], return_counts=True)
            # The sort is stable, so of equal counts the smallest label comes first.
            voters, voted = np.divmod(votes[np.lexsort((-counts, votes // graph.points))], graph.points)
            points, first = np.unique(voters, return_index=True)
            label[points] = voted[first]
    return label.astype(np.float64)


@_kept
def triangles(graph: Graph) -> Values:
    degrees = graph.out_degrees
    wedges = (degrees * (degrees - 1) // 2).sum()
    return np.array([np.round(graph.twin.transitivity_undirected(mode="zero") * wedges / 3)])


@_kept
def cores(graph: Graph) -> Values:
    return np.array(graph.twin.coreness(), dtype=np.float64)


@_kept
def forest_weights(graph: Graph) -> Values:
    """In rising order. Equal weights allow several minimum spanning forests, but all have the same ones."""
    edges = graph.twin.spanning_tree("weight", return_tree=False)
    return np.sort(np.array(graph.twin.es[edges]["weight"], dtype=np.float64))


@_kept
def strong_components(graph: Graph) -> Values:
    labels = graph.twin.connected_components().membership
    _, smallest, component = np.unique(labels, return_index=True, return_inverse=True)
    return smallest[component].astype(np.float64)
