"""What the samples must print, worked out by igraph or by a plain serial method.

An oracle takes an Input of sample_graphs.py, and gives a function that judges the Result of a run.
"""

import random
from collections import Counter
from functools import partial
from itertools import count

import igraph

from harness.compare import require_lines


def _per_point(given, values, tolerance=1e-9):
    lines = [f"{point} {value}" for point, value in zip(given.graph.ids, values, strict=True)]
    return partial(require_lines, lines=lines, tolerance=tolerance)


def depths(given):
    return _per_point(given, given.twin.distances(given.source_index, mode="out")[0])


def distances(given):
    # igraph takes Dijkstra's or Bellman and Ford's algorithm, as the weights require.
    weights = "weight" if given.twin.ecount() else None
    return _per_point(given, given.twin.distances(given.source_index, weights=weights, mode="out")[0])


def ranks(given, tolerance):
    return _per_point(given, given.twin.pagerank(), tolerance)


def components(given, mode):
    membership = given.twin.connected_components(mode).membership
    smallest: dict[int, int] = {}
    points = zip(given.graph.ids, membership, strict=True)
    return _per_point(given, [smallest.setdefault(component, point) for point, component in points])


def communities(given, iterations):
    def commonest(labels):
        counts = Counter(labels)
        return max(sorted(counts), key=counts.__getitem__)

    sides = zip(given.twin.get_adjlist("out"), given.twin.get_adjlist("in"), strict=True)
    neighbours = [ahead + behind for ahead, behind in sides]
    labels = given.graph.ids
    for _ in range(iterations):
        labels = [
            commonest(map(labels.__getitem__, around)) if around else own
            for own, around in zip(labels, neighbours, strict=True)
        ]
    return _per_point(given, labels)


def clustering(given):
    """igraph's coefficient ignores directions, so LDBC's is counted here."""
    ahead = [set(ends) - {p} for p, ends in enumerate(given.twin.get_adjlist("out"))]

    def coefficient(around):
        joined = sum(len(ahead[u] & around) for u in around)
        return joined / (len(around) * (len(around) - 1)) if joined else 0

    return _per_point(given, [coefficient(set(around)) for around in given.simple_twin.get_adjlist()])


def betweenness(given):
    return _per_point(given, given.twin.betweenness())


def dependencies(given):
    """Counts shortest paths in whole numbers. The igraph of Debian 12 cannot start from one source."""
    depth = given.twin.distances(given.source_index, mode="out")[0]
    order = given.twin.bfs(given.source_index, mode="out")[0]
    onward = [
        [t for t in ends if depth[t] == depth[p] + 1] for p, ends in enumerate(given.twin.get_adjlist("out"))
    ]
    paths = Counter({given.source_index: 1})
    for p in order:
        for t in onward[p]:
            paths[t] += paths[p]
    score = [0.0] * len(depth)
    for p in reversed(order[1:]):
        score[p] = sum(paths[p] / paths[t] * (1 + score[t]) for t in onward[p])
    return _per_point(given, score)


def triangles(given):
    return partial(require_lines, lines=[str(len(given.simple_twin.list_triangles()))])


def cores(given):
    return _per_point(given, given.simple_twin.coreness())


def first_fit(given):
    colors: list[int] = []
    for p, around in enumerate(given.simple_twin.get_adjlist()):
        taken = {colors[t] for t in around if t < p}
        colors.append(next(color for color in count() if color not in taken))
    return _per_point(given, colors)


def forest(given):
    """Equal weights allow several forests, but all have the same weights."""
    whole = given.simple_twin
    weights = whole.es["weight"] if whole.ecount() else []
    wanted = sorted(weights[e] for e in whole.spanning_tree(weights or None, return_tree=False))
    weight_of = dict(zip(whole.get_edgelist(), weights, strict=True))
    index = {point: i for i, point in enumerate(given.graph.ids)}

    def judge(result):
        rows = [[int(word) for word in line.split()] for line in result.succeeded().stdout.splitlines()]
        edges = [(index[a], index[b]) for a, b, _ in rows]
        got = [weight for _, _, weight in rows]
        result.require(got == [weight_of.get(edge) for edge in edges], "an edge is not one of the graph's")
        result.require(sorted(got) == wanted, f"weights of {sum(got)} in all, instead of {sum(wanted)}")
        trees = len(igraph.Graph(len(index), edges).connected_components())
        result.require(trees == len(index) - len(edges), "the edges close a cycle")

    return judge


def truss(given, k):
    whole = given.simple_twin
    around = [set(ends) for ends in whole.get_adjlist()]
    edges = whole.get_edgelist()
    while weak := [(a, b) for a, b in edges if b in around[a] and len(around[a] & around[b]) < k - 2]:
        for a, b in weak:
            around[a].remove(b)
            around[b].remove(a)
    ids = given.graph.ids
    kept = sorted((a, b, whole.es[e]["weight"]) for e, (a, b) in enumerate(edges) if b in around[a])
    return partial(require_lines, lines=[f"{ids[a]} {ids[b]} {weight}" for a, b, weight in kept])


def modular(given):
    """The communities may differ from run to run, but must be nearly as good as igraph's."""
    counts = Counter(zip(given.twin.get_edgelist(), (edge[2] for edge in given.graph.edges), strict=True))
    both = counts | Counter({((b, a), weight): n for ((a, b), weight), n in counts.items()})
    # igraph counts a loop twice.
    edges = [(a, b, weight * n / (2 if a == b else 1)) for ((a, b), weight), n in both.items() if a <= b]
    twin = igraph.Graph(given.twin.vcount(), [edge[:2] for edge in edges])
    weights = [edge[2] for edge in edges]
    igraph.set_random_number_generator(random.Random(1))
    wanted = twin.community_multilevel(weights).modularity if edges else 0

    def judge(result):
        rows = [[int(word) for word in line.split()] for line in result.succeeded().stdout.splitlines()]
        result.require([point for point, _ in rows] == given.graph.ids, "not one line for each point")
        smallest: dict[int, int] = {}
        result.require(
            all(smallest.setdefault(label, p) == label for p, label in rows), "a label is not the smallest id"
        )
        numbers = {label: i for i, label in enumerate(smallest)}
        got = twin.modularity([numbers[label] for _, label in rows], weights) if edges else 0
        result.require(got >= 0.97 * wanted - 0.01, f"a modularity of {got}, against igraph's {wanted}")

    return judge
