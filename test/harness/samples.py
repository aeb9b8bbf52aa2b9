"""The samples, against LDBC Graphalytics' answers and against igraph.

To cover another sample, add it to SAMPLES, and its published answers to LDBC_CASES.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import igraph

from harness import graphs
from harness.compare import require_lines
from harness.core import ROOT, Test, data_file
from harness.targets import TARGETS


def _distances(graph, source):
    # igraph takes Dijkstra's or Bellman and Ford's algorithm, as the weights require.
    return graph.distances(source, weights="weight" if graph.ecount() else None, mode="out")[0]


@dataclass(frozen=True)
class Sample:
    program: str
    # From an igraph.Graph, and the source's index if there is one, to a value for each point.
    oracle: Callable
    has_source: bool = False
    arguments: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    tolerance: float = 1e-9

    def run(self, target, arguments):
        return target.run(ROOT / f"samples/{self.program}.fal", arguments, self.defines)


# After 150 iterations the ranks are within 0.85^150 of the limit, which is what igraph solves for.
_pagerank = partial(Sample, "pagerank", igraph.Graph.pagerank, arguments=("--iterations", "150"))

SAMPLES = {
    "bfs": Sample("bfs", lambda graph, source: graph.distances(source, mode="out")[0], has_source=True),
    "sssp": Sample("sssp", _distances, has_source=True),
    "sssp-int": Sample("sssp", _distances, has_source=True, defines=("Weight=int",)),
    "pagerank": _pagerank(tolerance=1e-6),
    "pagerank-float": _pagerank(defines=("Rank=float",), tolerance=2e-3),
}

# The sample, LDBC's name for it, and its arguments on the directed and the undirected graph: first those of
# example/, then those of the algorithm's own folder.
LDBC_CASES = [
    ("bfs", "BFS", ["--source 1", "--source 2", "--source 1", "--source 1"]),
    ("sssp", "SSSP", ["--source 1", "--source 2", "--source 1", "--source 1"]),
    ("pagerank", "PR", ["--iterations 2", "--iterations 2", "--iterations 14", "--iterations 26"]),
]
LDBC_GRAPHS = ["example-directed", "example-undirected", "dir", "undir"]
LDBC_TOLERANCE = 1e-4
LDBC_UNREACHED = str(2**63 - 1)

# Each file, with a reader that shares nothing with falc's, and a source that reaches much of the graph.
PUBLISHED = {
    "wiki-Vote": ("snap/wiki-Vote.txt", graphs.read_snap, 30),
    "Slashdot": ("snap/soc-Slashdot0902.txt.gz", graphs.read_snap, 0),
    "rome99": ("dimacs/rome99.gr", graphs.read_dimacs, 100),
}

# Edges and the number of points. The source is 0, as in the generated graphs.
SMALL = {
    "empty": ("", 0),
    "one-point": ("", 1),
    "no-edges": ("", 3),
    "one-edge": ("0>1", None),
    "two-parts": ("0>1 2>3", None),
    "out-star": ("0>1 0>2 0>3 0>4", None),
    "loops": ("0>0:3 0>1:1 1>2:0 2>1:0 2>2:0 3>3:1", 5),
    "parallel-edges": ("0>1:9 0>1:2 0>1:5 0>2:8 1>2:4 1>2:4 2>0:1", None),
    "negative-detour": ("0>1:2 0>2:5 2>1:-4 1>3:1", None),
    "far-ids": ("0>4294967297:3 4294967297>1:4 1>70:5", None),
}


def _check_ldbc(sample, algorithm, graph, arguments, folder):
    if graph.startswith("example"):
        stem = f"graphalytics/example/{graph}"
        inputs, answers = [data_file(f"{stem}.e")], data_file(f"{stem}-{algorithm}")
    else:
        stem = f"graphalytics/{algorithm.lower()}/{graph}"
        answers = data_file(f"{stem}-output")
        if algorithm == "SSSP":  # These have no .properties to give the direction.
            inputs = [data_file(f"{stem}-input.e"), *(["--undirected"] if graph == "undir" else [])]
        else:
            inputs = [graphs.read_adjacency_lists(data_file(f"{stem}-input")).write(folder)]
    lines = answers.read_text().replace(LDBC_UNREACHED, "inf").strip().splitlines()
    lines.sort(key=lambda line: int(line.split()[0]))
    for target in TARGETS:
        require_lines(sample.run(target, [*inputs, *arguments.split()]), lines, LDBC_TOLERANCE)


def _check_with_igraph(sample, graph, path, source):
    index = {point: i for i, point in enumerate(graph.ids)}
    edges = [(index[a], index[b]) for a, b, _ in graph.edges]
    weights = [weight for _, _, weight in graph.edges]
    twin = igraph.Graph(len(index), edges, directed=True, edge_attrs={"weight": weights})
    arguments = [path, *sample.arguments]
    if sample.has_source:
        arguments += ["--source", source]
        values = sample.oracle(twin, index[source])
    else:
        values = sample.oracle(twin)
    lines = [f"{point} {value}" for point, value in zip(graph.ids, values, strict=True)]
    for target in TARGETS:
        require_lines(sample.run(target, arguments), lines, sample.tolerance)


@cache
def _published(name):
    file, read, source = PUBLISHED[name]
    path = data_file(file)
    return read(path), path, source


def _check_published(sample, name, _folder):
    _check_with_igraph(sample, *_published(name))


def _check_own(sample, name, folder):
    graph = graphs.inline(*SMALL[name]) if name in SMALL else graphs.generated(name)
    _check_with_igraph(sample, graph, graph.write(folder), 0)


def _check_negative_cycle(sample, folder):
    for edges in ("0>1:1 1>1:-1", "0>1:5 1>2:1 2>3:1 3>1:-3 3>4:1"):
        arguments = [graphs.inline(edges).write(folder), "--source", 0]
        for target in TARGETS:
            sample.run(target, arguments).failed_with("negative")
    out_of_reach = graphs.inline("0>1:2 2>3:-1 3>2:-1 3>1:1").write(folder)
    for target in TARGETS:
        require_lines(sample.run(target, [out_of_reach, "--source", 0]), ["0 0", "1 2", "2 inf", "3 inf"])


def collect():
    for name, algorithm, argument_lists in LDBC_CASES:
        for graph, arguments in zip(LDBC_GRAPHS, argument_lists, strict=True):
            check = partial(_check_ldbc, SAMPLES[name], algorithm, graph, arguments)
            yield Test(f"samples/{name}/ldbc-{graph}", check)
    for name, sample in SAMPLES.items():
        for graph in [*SMALL, *graphs.GENERATORS]:
            if graph != "empty" or not sample.has_source:
                yield Test(f"samples/{name}/{graph}", partial(_check_own, sample, graph))
        for graph in PUBLISHED:
            yield Test(f"samples/{name}/{graph}", partial(_check_published, sample, graph))
        if sample.program == "sssp":
            yield Test(f"samples/{name}/negative-cycle", partial(_check_negative_cycle, sample))
