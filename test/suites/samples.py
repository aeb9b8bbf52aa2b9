"""The samples, against LDBC Graphalytics' answers and against the oracles.

To cover another sample, add it to SAMPLES, and its published answers to LDBC_CASES. Slow cases run only
optimised, unless FALC_TEST_EXHAUSTIVE is set.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from harness import graphs, oracles, sample_graphs
from harness.compare import require_lines
from harness.core import EXHAUSTIVE, ROOT, Test, data_file
from harness.targets import OPTIMISED, targets_for

LARGE = ("Enron", "Slashdot", "wing")
MEDIUM = (*graphs.GENERATORS, "wiki-Vote", "rome99")
# These take hundreds of rounds.
DEEP = ("path", "chain-of-cycles", "road", "rome99")


@dataclass(frozen=True)
class Sample:
    program: str
    oracle: Callable
    has_source: bool = False
    arguments: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    # Graphs on which the other targets take long, and graphs on which even the oracle does.
    slow: tuple[str, ...] = LARGE
    skips: tuple[str, ...] = ()

    def run(self, target, arguments):
        return target.run(ROOT / f"samples/{self.program}.fal", arguments, self.defines)


# After 150 iterations the ranks are within 0.85^150 of the limit, which is what igraph solves for.
_pagerank = partial(Sample, "pagerank", arguments=("--iterations", "150"))

SAMPLES = {
    "bfs": Sample("bfs", oracles.depths, has_source=True),
    "sssp": Sample("sssp", oracles.distances, has_source=True),
    "sssp-int": Sample("sssp", oracles.distances, has_source=True, defines=("Weight=int",)),
    "pagerank": _pagerank(partial(oracles.ranks, tolerance=1e-6)),
    "pagerank-float": _pagerank(partial(oracles.ranks, tolerance=2e-3), defines=("Rank=float",)),
    "wcc": Sample("wcc", partial(oracles.components, mode="weak")),
    "scc": Sample("scc", partial(oracles.components, mode="strong"), slow=(*LARGE, "path")),
    "cdlp": Sample("cdlp", partial(oracles.communities, iterations=4), arguments=("--iterations", "4")),
    "lcc": Sample("lcc", oracles.clustering),
    "betweenness": Sample("betweenness", oracles.dependencies, has_source=True, slow=(*LARGE, *DEEP)),
    "betweenness-all": Sample(
        "betweenness",
        oracles.betweenness,
        slow=(*sample_graphs.PUBLISHED, *DEEP, "rings", "large-clique"),
        skips=(*LARGE, *MEDIUM),
    ),
    "triangles": Sample("triangles", oracles.triangles),
    "kcore": Sample("kcore", oracles.cores, slow=(*LARGE, "path")),
    "coloring": Sample("coloring", oracles.first_fit),
    "mst": Sample("mst", oracles.forest),
    "ktruss": Sample("ktruss", partial(oracles.truss, k=4), arguments=("--k", "4"), skips=LARGE),
    "louvain": Sample("louvain", oracles.modular, skips=(*LARGE, "negative", "negative-detour")),
}

# The sample, LDBC's name for it, and its arguments on the directed and the undirected graph: first those of
# example/, then those of the algorithm's own folder.
LDBC_CASES = [
    ("bfs", "BFS", ["--source 1", "--source 2", "--source 1", "--source 1"]),
    ("sssp", "SSSP", ["--source 1", "--source 2", "--source 1", "--source 1"]),
    ("pagerank", "PR", ["--iterations 2", "--iterations 2", "--iterations 14", "--iterations 26"]),
    ("wcc", "WCC", ["", "", "", ""]),
    ("cdlp", "CDLP", ["--iterations 2", "--iterations 2", "--iterations 5", "--iterations 5"]),
    ("lcc", "LCC", ["", "", "", ""]),
]
LDBC_GRAPHS = ["example-directed", "example-undirected", "dir", "undir"]
LDBC_TOLERANCE = 1e-4
LDBC_UNREACHED = str(2**63 - 1)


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
    for target in targets_for(sample.program, graph):
        require_lines(sample.run(target, [*inputs, *arguments.split()]), lines, LDBC_TOLERANCE)


def _check_with_oracle(sample, given, targets, folder):
    arguments = [given.path or given.graph.write(folder), *sample.arguments]
    if sample.has_source:
        arguments += ["--source", given.source]
    judge = sample.oracle(given)
    for target in targets:
        judge(sample.run(target, arguments))


def _check_graph(sample, name, folder):
    everywhere = name not in sample.slow or EXHAUSTIVE
    _check_with_oracle(
        sample,
        sample_graphs.load(name),
        targets_for(sample.program, name, 0.3) if everywhere else [OPTIMISED],
        folder,
    )


def _check_long_chain(folder):
    """Quadratic work would not end within the time limit."""
    _check_with_oracle(SAMPLES["scc"], sample_graphs.long_chain(), [OPTIMISED], folder)


def _check_too_many_paths(folder):
    arguments = [sample_graphs.many_paths().write(folder), "--source", 0]
    scores = [0, *range(1102, 2, -1), 0.25, 0.75, 0]
    lines = [f"{p} {float(score)}" for p, score in enumerate(scores)]
    require_lines(SAMPLES["betweenness"].run(OPTIMISED, arguments), lines)


def _check_unknown_source(sample, folder):
    for graph in (graphs.inline("0>1 1>2"), graphs.inline("", 0)):
        sample.run(OPTIMISED, [graph.write(folder), "--source", 99]).failed_with("99")


def _check_negative_cycle(sample, folder):
    for edges in ("0>1:1 1>1:-1", "0>1:5 1>2:1 2>3:1 3>1:-3 3>4:1"):
        arguments = [graphs.inline(edges).write(folder), "--source", 0]
        for target in targets_for(sample.program):
            sample.run(target, arguments).failed_with("negative")
    out_of_reach = graphs.inline("0>1:2 2>3:-1 3>2:-1 3>1:1").write(folder)
    for target in targets_for(sample.program):
        require_lines(sample.run(target, [out_of_reach, "--source", 0]), ["0 0", "1 2", "2 inf", "3 inf"])


def collect():
    for name, algorithm, argument_lists in LDBC_CASES:
        for graph, arguments in zip(LDBC_GRAPHS, argument_lists, strict=True):
            check = partial(_check_ldbc, SAMPLES[name], algorithm, graph, arguments)
            yield Test(f"samples/{name}/ldbc-{graph}", check)
    for name, sample in SAMPLES.items():
        for graph in sample_graphs.NAMES:
            if graph not in sample.skips and (graph != "empty" or not sample.has_source):
                yield Test(f"samples/{name}/{graph}", partial(_check_graph, sample, graph))
        if sample.has_source:
            yield Test(f"samples/{name}/unknown-source", partial(_check_unknown_source, sample))
        if sample.program == "sssp":
            yield Test(f"samples/{name}/negative-cycle", partial(_check_negative_cycle, sample))
    yield Test("samples/scc/long-chain", _check_long_chain)
    yield Test("samples/betweenness/too-many-paths", _check_too_many_paths)
