"""Graphs that change: seeded changes against a model, and dynamic_sssp against runs from scratch."""

import random
from collections import deque
from dataclasses import dataclass
from functools import partial

from harness import graphs, oracles
from harness.compare import one_message, require_lines
from harness.core import EXHAUSTIVE, ROOT, Test, write
from harness.sample_graphs import Input
from harness.targets import (
    GPU,
    ON_TWO_DEVICES,
    OPTIMISED,
    PLAIN,
    UNOPTIMISED_KERNELS,
    targets_for,
    with_options,
)

TARGETS = {
    "one-device": OPTIMISED,
    "copied-buffers": with_options("--copy-buffers"),
    "gpu-schedule": GPU,
    "two-devices": ON_TWO_DEVICES,
    "three-ranks": with_options("--ranks 3"),
}
if EXHAUSTIVE:
    TARGETS |= {f"target-{i}": target for i, target in enumerate(targets_for(""))}
SAMPLE = ROOT / "samples/dynamic_sssp.fal"


@dataclass(eq=False)
class Arc:
    source: int
    target: int
    weight: int
    tag: int = 7
    kept: bool = False


class Model:
    """What test/changes/script.fal does, on a plain list. An undirected edge is two arcs of one weight."""

    def __init__(self, points, undirected):
        self.points = set(range(points))
        self.undirected = undirected
        self.arcs = []
        self.copied_weight = 0

    def add(self, source, target, weight, kept=False):
        self.arcs.append(Arc(source, target, weight, kept=kept))
        if self.undirected and source != target:
            self.arcs.append(Arc(target, source, weight))

    def delete(self, test):
        weights = {arc.weight for arc in self.arcs if test(arc)}
        self.arcs = [arc for arc in self.arcs if arc.weight not in weights]

    def delete_points(self, points):
        self.points -= points
        self.delete(lambda arc: arc.source in points or arc.target in points)

    def in_parallel(self, what, offset, modulus, rest):
        for arc in self.arcs:
            arc.tag = arc.source + arc.weight
        chosen = [arc for arc in self.arcs if arc.weight % modulus == rest]
        if what in ("split", "thin"):
            self.delete(chosen.__contains__)
        if what == "drop":
            self.delete_points({arc.target for arc in chosen} - {0})
        for arc in chosen:
            new = offset + arc.weight
            if self.undirected and arc.source > arc.target:
                continue
            if what == "double":
                self.add(arc.target, arc.source, new)
            if what == "split":
                self.points.add(new)
                self.add(arc.source, new, new)
                self.add(new, arc.target, offset + new)

    def apply(self, what, a, b, c):
        if what == "add-edge":
            self.add(a, b, c, kept=True)
        elif what == "add-point":
            self.points.add(a)
        elif what == "delete-point":
            self.delete_points({a})
        elif what == "delete-edges":
            self.delete(lambda arc: arc.source == a and arc.weight % b == c)
        elif what == "delete-kept":
            self.delete(lambda arc: arc.kept and arc.weight % b == c)
        elif what == "copy":
            self.copied_weight = sum(arc.weight for arc in self.arcs)
        else:
            self.in_parallel(what, a, b, c)

    def depths(self, source):
        depth = {source: 0}
        waiting = deque([source])
        while waiting:
            point = waiting.popleft()
            for arc in self.arcs:
                if arc.source == point and arc.target not in depth:
                    depth[arc.target] = depth[point] + 1
                    waiting.append(arc.target)
        return depth

    def description(self, source):
        depth = self.depths(source)
        tags = {(arc.source, arc.weight): arc.tag for arc in self.arcs}
        lines = [f"graph {len(self.points)} {len(self.arcs)}", f"copy {self.copied_weight}"]
        for point in self.points:
            inward = [arc for arc in self.arcs if arc.target == point]
            ahead = sum(arc.target * arc.weight for arc in self.arcs if arc.source == point)
            behind = sum(1000 * arc.source + 1 for arc in inward)
            tagged = sum(
                arc.tag + arc.weight + (3 * tags[point, arc.weight] if self.undirected else 0)
                for arc in inward
            )
            lines.append(f"point {point} {ahead} {behind} {tagged} {depth.get(point, -1)}")
        return sorted(lines + [f"edge {arc.source} {arc.target} {arc.weight} {arc.tag}" for arc in self.arcs])


def _script(draw, model):
    """Yields each line, with the description that it asks for or None. No label or weight occurs twice."""
    top = 1000
    parallel = ["split", "double", "thin", "drop", "thin"]
    draw.shuffle(parallel)
    for step in range(1, 2401):
        top += 1
        points = sorted(model.points)
        # The first points become hubs, with parallel edges and loops.
        a, b = (points[int(draw.random() ** 3 * len(points))] for _ in "ab")
        if step % 150 == 0:
            yield ("describe", a, 0, 0), model.description(a)
            continue
        if step % 450 == 200:
            what = parallel.pop()
            line = (what, top, 97 if what == "drop" else 7, draw.randrange(7))
            top *= 3 if what in ("split", "double") else 1
        else:
            lines = [
                ("add-edge", a, b, top),
                ("delete-edges", a, 3, draw.randrange(3)),
                ("add-point", top, 0, 0),
                ("delete-point", points[-1] if a == 0 else a, 0, 0),
                ("delete-kept", 0, 5, draw.randrange(5)),
                ("copy", 0, 0, 0),
            ]
            (line,) = draw.choices(lines, [170, 20, 4, 2, 1, 1])
        model.apply(*line)
        yield line, None


def _check_model(target, folder):
    for seed in range(8 if EXHAUSTIVE else 2):
        draw = random.Random(seed)
        model = Model(60, undirected=seed % 2 == 1)
        edges = [(draw.randrange(60), draw.randrange(60), weight) for weight in range(1, 300)]
        for edge in edges:
            model.add(*edge)
        graph = graphs.of_edges([(arc.source, arc.target, arc.weight) for arc in model.arcs], 60).write(
            folder
        )
        lines, wanted = zip(*_script(draw, model), strict=True)
        script = write(folder / "script.txt", "".join(" ".join(map(str, line)) + "\n" for line in lines))
        arguments = [graph, script, *(["--undirected"] if model.undirected else [])]
        result = target.run(ROOT / "test/changes/script.fal", arguments, env=UNOPTIMISED_KERNELS).succeeded()
        got = [sorted(text.splitlines()) for text in result.stdout.split("end\n")[:-1]]
        descriptions = [each for each in wanted if each]
        for number, (seen, right) in enumerate(zip(got, descriptions, strict=True)):
            differing = sorted(set(seen) ^ set(right))[:10]
            result.require(seen == right, f"seed {seed}, description {number}: {differing}")


def _updates(draw, graph, undirected):
    """The text of some batches, and the graph after them. Some insertions bring a deleted edge back."""
    edges = [edge for edge in graph.edges if not undirected or edge[0] <= edge[1]]
    gone = []
    text = "# the first batch is empty\n\n"
    for size in (1, 1, 5, 30, 200, 2000, 3, 40, 300):
        for _ in range(size):
            if draw.random() < 0.5:
                # Edges near the source matter most.
                gone.append(edges.pop(int(draw.random() ** 4 * len(edges))))
                text += "- {} {} {}\n".format(*gone[-1])
                continue
            # Heavy enough to close no negative cycle.
            new = (draw.choice(graph.ids), draw.choice(graph.ids), draw.randint(200, 300))
            edges.append(gone.pop(draw.randrange(len(gone))) if gone and draw.random() < 0.5 else new)
            text += "+ {} {} {}\n".format(*edges[-1])
        text += "\n"
    both = [(b, a, weight) for a, b, weight in edges if undirected and a != b]
    return text, graphs.Graph(graph.ids, edges + both)


def _with_free_edges():
    """Cycles of weight zero hold each other up."""
    graph = graphs.generated("equal")
    return graphs.Graph(graph.ids, [(a, b, (a + b) % 2) for a, b, _ in graph.edges])


def _check_repairs(target, folder):
    cases = [
        (graphs.generated("road"), ["--undirected"]),
        (graphs.generated("negative"), ["--negative"]),
        (_with_free_edges(), []),
    ]
    for seed, (graph, options) in enumerate(cases):
        graph = graphs.Graph(graph.ids, sorted(graph.edges))
        text, after = _updates(random.Random(seed), graph, "--undirected" in options)
        arguments = [graph.write(folder), write(folder / "updates.txt", text), *options]
        result = target.run(ROOT / "test/changes/repairs.fal", arguments, env=UNOPTIMISED_KERNELS)
        oracles.distances(Input(after))(result)


def _check_update_files(folder):
    graph = write(folder / "roads.txt", "ash birch 4\nbirch cedar 1\nash cedar 9\nash cedar 8\ncedar elm 2\n")

    def updated(text):
        updates = write(folder / "updates.txt", text)
        return OPTIMISED.run(SAMPLE, [graph, updates, "--source", "ash"], env=UNOPTIMISED_KERNELS)

    require_lines(updated(""), ["ash 0", "birch 4", "cedar 5", "elm 7"])
    for text in (
        "- birch cedar\n- ash cedar 8\n\n+ birch elm 0.5\n",
        "\r\n\r\n-\tbirch\tcedar\r\n - ash cedar 8 \r\n  \r\n+,birch,elm,5e-1",
        "\ufeff# a title\n- birch cedar\n+ ash elm\n- ash cedar 8\n+ birch elm .5\n- ash elm\n",
    ):
        require_lines(updated(text), ["ash 0", "birch 4", "cedar 9", "elm 4.5"])
    for line, cause in (
        ("- birch ash", "no such edge from 'birch' to 'ash'"),
        ("- ash birch 5", "no such edge"),
        ("- cedar elm", "no such edge"),
        ("+ ash oak 1", "no point 'oak'"),
        ("+ ash", "expected '+ src dst weight'"),
        ("ash birch 1", "expected"),
        ("+ ash birch 1 2", "expected"),
        ("+ ash birch 1km", "'1km' is not a weight"),
        ("+ ash birch nan", "'nan' is not a weight"),
    ):
        one_message(updated(f"- cedar elm\n\n{line}\n"), "updates.txt:3: ", cause)
    one_message(updated("+ cedar ash -6\n"), "negative cycle")


def collect():
    for name, target in {"plain": PLAIN, **TARGETS}.items():
        yield Test(f"changes/model/{name}", partial(_check_model, target))
    for name, target in TARGETS.items():
        yield Test(f"changes/repairs/{name}", partial(_check_repairs, target))
    yield Test("changes/update-files", _check_update_files)
