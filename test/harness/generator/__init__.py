"""Writes random legal Fal programs whose results do not depend on the choices that the language leaves.

They are built from what the passes rewrite, and from near misses of the passes' preconditions. Floating
sums have small whole terms, so their order changes nothing.
"""

import random

from harness.generator.patterns import (
    Changes,
    Collections,
    Features,
    FixedPoint,
    Levels,
    Peeling,
    Sections,
    Structure,
    Sums,
)
from harness.generator.rounds import Rounds
from harness.generator.writer import Writer

HEADING = "# seed "
FAMILIES: tuple[type[Writer], ...] = (
    *[Rounds] * 9,
    *[FixedPoint] * 5,
    *[Levels] * 2,
    *[Sums] * 2,
    Peeling,
    Structure,
    Features,
    Sections,
    *[Collections] * 2,
    *[Changes] * 3,
)


def _laid_out(text):
    """One statement a line, so that a diagnostic or `falc explain` can be read."""
    lines, line, depth, brackets = [], "", 0, 0
    for character in " ".join(text.split()):
        line += character
        brackets += (character == "(") - (character == ")")
        if character in "{};" and brackets == 0:
            depth -= character == "}"
            lines.append("  " * depth + line.strip())
            depth += character == "{"
            line = ""
    return "\n".join(lines) + "\n"


def source(seeds):
    """A file that runs the program of each seed on one graph. A heading comes before each one's output."""
    functions = []
    for seed in seeds:
        draw = random.Random(seed)
        functions.append(f"void seed_{seed}(Graph<int> g) {{ {draw.choice(FAMILIES)(draw).body()} }}")
    calls = " ".join(f'printf("{HEADING}{seed}\\n"); seed_{seed}(g);' for seed in seeds)
    return "\n".join(map(_laid_out, [*functions, f"void main(Graph<int> g) {{ {calls} }}"]))
