"""`falc graph` as a user meets it."""

from harness.compare import one_message
from harness.core import Suite, falc, require, write
from harness.fixtures import graph_info

graph_test = Suite("graph")
collect = graph_test.collect


def require_facts(found, **wanted):
    for key, value in wanted.items():
        value_found = found.get(key.replace("_", " "))
        require(value_found == str(value), f"{key} should be {value}: {found}")


@graph_test
def info_counts(folder):
    path = write(folder / "g.txt", "from;to;km\nb;a;2\na;b;2\na;b;7\nc;c;-1\n#falc:point;d\n")
    facts = graph_info(path)
    require_facts(facts, format="csv", points=4, edges=4, directed="yes", ids="'a' to 'd'", loops=1)
    require_facts(facts, weights="int, -1 to 7", parallel_edges=1, isolated_points=1, memory="208 bytes")
    require_facts(graph_info(path, "--undirected"), edges=3, directed="no", parallel_edges=1, max_degree=2)
    require_facts(graph_info("-", "--simple", stdin="1 2\n1 2\n"), format="edges", edges=1, weights="none")
    weights = graph_info(write(folder / "labels.txt", "1 2 friend\n"))["weights"]
    require("labels.txt:1: " in weights, f"the weights should be unreadable: {weights}")
    falc("graph", "partition", folder / "labels.txt", "--parts", 2, "--partition", "range").succeeded()


@graph_test
def convert_keeps_weights_exact(folder):
    for weight, kind in [("3", "int"), ("0.1", "double"), ("-3000000000", "long"), (2**63 - 1, "long")]:
        text = f"1 20 {weight}\n"
        falc("graph", "convert", write(folder / "g.txt", text), folder / "g.falg").succeeded()
        falc("graph", "convert", folder / "g.falg", folder / "g.falg").succeeded()
        require_facts(graph_info(folder / "g.falg"), format="falg", weights=f"{kind}, {weight} to {weight}")
        result = falc("graph", "convert", folder / "g.falg", "-").succeeded()
        result.require(result.stdout == text, f"expected {text}")
    one_message(falc("graph", "convert", "-", "-", stdin=f"1 2 {2**53 + 1}\n"), "--weights long")


@graph_test
def a_failed_conversion_leaves_the_old_file(folder):
    old = write(folder / "out.wsg", "old")
    one_message(falc("graph", "convert", write(folder / "g.txt", "0 1 0.5\n"), old), "out.wsg", "0.5")
    one_message(falc("graph", "convert", folder / "absent", old), "absent: cannot open")
    one_message(falc("graph", "convert", folder / "g.txt"), "OUT")
    require(old.read_text() == "old", "the old file has changed")


@graph_test
def generate_is_seeded(folder):
    def made(*options):
        return falc("graph", "generate", "directed-web", 14, "-", *options).succeeded().stdout

    require(made("--threads", 1) == made("--threads", 3) != made("--seed", 2), "the seed alone decides")
    falc("graph", "generate", "mesh", 6, folder / "a.falg", folder / "b.graph", "--unweighted").succeeded()
    for name in ("a.falg", "b.graph"):
        require_facts(
            graph_info(folder / name), points=64, edges=144, directed="no", weights="none", max_degree=6
        )
    one_message(falc("graph", "generate", "cube", 6, folder / "c.txt"), "social")
