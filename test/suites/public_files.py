"""Each public file is read as the graph that its owner describes. igraph works out the answers from the
edges that `falc graph convert` prints, so they test the readers alone."""

import math
from functools import cached_property, partial

import igraph

from harness.compare import one_message
from harness.core import Test, data_file, falc, require
from harness.fixtures import graph_info

EU_CORE = (
    "points=1005 arcs=25571 triangles=105461 largest_weak=986 largest_strong=803 strong=203 loops=642 "
    "simple_edges=16064 weak=20"
)
BITCOIN = (
    "points=5881 arcs=35592 least=-10 greatest=10 strong=1144 first_id=1 last_id=6005 negative=3563 "
    "weight=36020 triangles=33493 weak=4"
)
LEDERBERG = "points=8843 arcs=41601 strong=8781 isolated=519 loops=6 triangles=52897 weak=554"
WEST = "points=67 arcs=294 strong=1 weight=34.3087486 triangles=120"
TINY = "points=7 edges=11 triangles=4 weak=1"
GAP = "points=13 first_id=0 last_id=13 arcs=256 distinct=58 simple_edges=53 triangles=105 weak=1 strong=13"
DIRECTED = "points=10 arcs=17 triangles=5 weak=1 strong=7"
UNDIRECTED = "points=9 first_id=2 last_id=10 triangles=4 weak=1"

# `arcs` also says that the graph is directed, and `edges` that it is not. `entries` and `entry_sum` count an
# undirected edge twice, unless it is a loop.
ANSWERS = {
    **{
        f"graphalytics/example/example-directed{end}": DIRECTED
        for end in (".v", ".e", ".properties", "-input")
    },
    **{
        f"graphalytics/example/example-undirected{end}": f"{UNDIRECTED} edges=12"
        for end in (".v", ".e", ".properties", "-input --undirected")
    },
    "snap/wiki-Vote.txt": "points=7115 arcs=103689 triangles=608389 largest_weak=7066 largest_strong=1300 "
    "first_id=3 last_id=8297 simple_edges=100762 weak=24 strong=5816",
    **{f"snap/email-Eu-core{copy}.txt": EU_CORE for copy in ("", ".header-comma", ".cr-cr-lf")},
    "snap/email-Enron.txt.gz": "points=36692 arcs=367662 triangles=727044 largest_weak=33696 weak=1065",
    "snap/email-Enron.txt.gz --undirected": "edges=183831",
    "snap/soc-Slashdot0902.txt.gz": "points=82168 arcs=948464 triangles=602592 weak=1 largest_strong=71307 "
    "strong=10559 loops=78303 simple_edges=504230",
    **{f"snap/soc-sign-bitcoinotc{copy}.csv.gz": BITCOIN for copy in ("", ".header")},
    "dimacs/rome99.gr": "points=3353 arcs=8870 distinct=8859 triangles=132 strong=1 farthest_from_100=61926 "
    "distances_from_100=100781948",
    "dimacs/myciel3.col": "points=11 edges=20 triangles=0",
    "dimacs/queen5_5.col": "points=25 edges=160 triangles=320 weak=1",
    "dimacs/anna.col": "points=138 edges=493 triangles=942 weak=1",
    "dimacs/miles250.col": "points=128 edges=387 triangles=564 weak=10 isolated=3",
    "dimacs/le450_5a.col": "points=450 edges=5714 triangles=6218 weak=1",
    "metis/wing.graph": "points=62032 edges=121544 weak=1 triangles=6685",
    "metis/lesmis.graph": "points=77 edges=254 weight=820 triangles=467 weak=1 spanning=105",
    "metis/polblogs.graph": "points=1490 edges=16715 isolated=266 triangles=101043 weak=268",
    **{f"metis/tiny_0{number}.graph": f"{TINY} weight=11" for number in (1, 4)},
    **{f"metis/tiny_0{number}.graph": f"{TINY} weight=27 spanning=12" for number in (2, 3)},
    "metis/example.graph": "points=4 edges=2 isolated=1 weak=2",
    "metis/test.mgraph": "points=766 edges=1314 triangles=0 weak=1",
    "konect/out.moreno_oz_oz": "points=217 arcs=2672 weight=9028 triangles=3629 weak=1 strong=4",
    "konect/out.moreno_propro_propro.txt": "points=1870 edges=2277 loops=74 triangles=222 weak=173",
    "konect/out.moreno_crime_crime": "points=1380 left=829 edges=1476 triangles=0 weak=20",
    "mtx/gr_30_30.mtx": "points=900 edges=4322 entries=7744 entry_sum=356",
    "mtx/1138_bus.mtx": "points=1138 edges=2596 entries=4054 entry_sum=1460.040268 triangles=128",
    **{f"mtx/Lederberg.{end}.gz": LEDERBERG for end in ("mtx", "tar")},
    "mtx/karate.mtx": "points=34 edges=78 triangles=45 weak=1",
    **{f"mtx/west0067{end}": WEST for end in (".mtx", "_jumbled.mtx", "_noheader.mtx --format mtx")},
    "mtx/lp_afiro.mtx": "points=78 left=27 arcs=102 weight=44.37",
    "mtx/zenios.mtx": "points=2873 edges=15032 zeros=14375 entries=27191 entry_sum=250.7451176",
    "mtx/cover.mtx": "points=7 arcs=12 weight=51 triangles=2 weak=1 strong=3",
    "mtx/matrix_int64.mtx": f"points=7 arcs=12 greatest={2**63 - 1}",
    "mtx/skew_int8.mtx": "points=6 arcs=20 weight=0",
    "mtx/skew_fp64.mtx": "points=6 arcs=20 least=-inf greatest=inf",
    "mtx/full.mtx": "points=3 arcs=9 first_row=1.084",
    "mtx/full_symmetric.mtx": "points=4 edges=10 entry_sum=282.2043402",
    "mtx/empty.mtx": "points=7 left=3 arcs=0",
    "mtx/nist_ex1_more_freeformat.mtx": "points=5 arcs=8 weight=33.335",
    "mtx/array_skew-symmetric.mtx": "points=3 arcs=6 first_row=-55",
    "mtx/bio-celegans.mtx": "points=453 edges=2025 triangles=3284 weak=1",
    "galois/torus5.gr": "points=32 arcs=128 zeros=128 simple_edges=64 triangles=0 strong=1",
    "gap/4.el": GAP,
    "gap/4.wel": f"{GAP} weight=32149",
    "ratings/ml-latest-small/ratings.csv.gz": "points=10334 left=610 arcs=100836 least=0.5 greatest=5 "
    "weight=353083 last_id=193609",
}

REFUSALS = {
    "snap/lfs-pointer.txt.gz": "Git LFS",
    "mtx/west0067_noheader.mtx": "--format mtx",
    "mtx/complex.mtx": "complex",
    "ratings/ml-latest-small/ratings.csv.gz --weights int": "whole number",
}


def _number(text):
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _arguments(case):
    name, *options = case.split()
    return [data_file(name), *options]


class Printed:
    """A graph as `falc graph` describes and prints it."""

    def __init__(self, arguments):
        self.info = graph_info(*arguments)
        text = falc("graph", "convert", *arguments, "-").succeeded().stdout
        rows = [row for row in map(str.split, text.splitlines()) if row[0] != "source"]
        self.lone = [row[1] for row in rows if row[0] == "#falc:point"]
        self.rows = [row for row in rows if row[0][0] != "#"]
        self.weights = [_number(row[2]) if len(row) > 2 else 1 for row in self.rows]
        self.index = {name: place for place, name in enumerate(self.lone)}
        ends = [[self.index.setdefault(name, len(self.index)) for name in row[:2]] for row in self.rows]
        self.graph = igraph.Graph(len(self.index), ends, directed=["#falc:undirected"] not in rows)

    @cached_property
    def simple(self):
        return self.graph.as_undirected().simplify()

    def told(self, key, count):
        require(self.info[key] == str(count), f"`info` says {key}: {self.info[key]}, and {count} are printed")
        return count

    def entries(self):
        loops = self.graph.is_loop()
        return self.weights + [weight for weight, loop in zip(self.weights, loops, strict=True) if not loop]

    def distances(self):
        return self.graph.distances(self.index["100"], weights=self.weights)[0]

    def id_at(self, end):
        return int(self.info["ids"].split("'")[end].split(":")[-1])

    def answers(self):
        graph, weights = self.graph, self.weights
        return {
            "points": lambda: self.told("points", graph.vcount()),
            "arcs" if graph.is_directed() else "edges": lambda: self.told("edges", graph.ecount()),
            "left": lambda: int(self.info["sides"].split()[0]),
            "first_id": lambda: self.id_at(1),
            "last_id": lambda: self.id_at(3),
            "loops": lambda: self.told("loops", sum(graph.is_loop())),
            "isolated": lambda: self.told("isolated points", len(self.lone)),
            "distinct": lambda: graph.ecount() - self.told("parallel edges", sum(graph.is_multiple())),
            "simple_edges": lambda: self.simple.ecount(),
            "triangles": lambda: len(self.simple.list_triangles()),
            "weak": lambda: len(graph.connected_components("weak")),
            "strong": lambda: len(graph.connected_components("strong")),
            "largest_weak": lambda: max(graph.connected_components("weak").sizes()),
            "largest_strong": lambda: max(graph.connected_components("strong").sizes()),
            "weight": lambda: sum(weights),
            "least": lambda: min(weights),
            "greatest": lambda: max(weights),
            "negative": lambda: sum(weight < 0 for weight in weights),
            "zeros": lambda: weights.count(0),
            "entries": lambda: len(self.entries()),
            "entry_sum": lambda: sum(self.entries()),
            "first_row": lambda: sum(_number(row[2]) for row in self.rows if row[0] == "1"),
            "spanning": lambda: sum(weights[e] for e in graph.spanning_tree(weights, return_tree=False)),
            "farthest_from_100": lambda: max(self.distances()),
            "distances_from_100": lambda: sum(self.distances()),
        }


def _check_answers(case, _folder):
    answers = Printed(_arguments(case)).answers()
    for key, text in (pair.split("=") for pair in ANSWERS[case].split()):
        require(key in answers, f"the direction is wrong: there are no {key}")
        found, wanted = answers[key](), _number(text)
        right = found == wanted if isinstance(wanted, int) else math.isclose(found, wanted, rel_tol=1e-8)
        require(right, f"{key} is {found}, not {wanted}")


def _check_refusal(case, _folder):
    one_message(falc("graph", "info", *_arguments(case)), REFUSALS[case])


def _check_adjacency_lists(_folder):
    paths = sorted(data_file("graphalytics").glob("*/*dir-input"))
    require(len(paths) == 10, f"expected ten adjacency lists, found {len(paths)}")
    for path in paths:
        lines = [line.split() for line in path.read_text().splitlines()]
        printed = Printed([path])
        wanted = sorted([line[0], end] for line in lines for end in line[1:])
        require(sorted(printed.rows) == wanted, f"the edges of {path} differ")
        require(
            set(printed.index) == {name for line in lines for name in line}, f"the points of {path} differ"
        )


def collect():
    return [
        *(Test(f"public/{case}", partial(_check_answers, case)) for case in ANSWERS),
        *(Test(f"public/refused/{case}", partial(_check_refusal, case)) for case in REFUSALS),
        Test("public/graphalytics/adjacency lists", _check_adjacency_lists),
    ]
