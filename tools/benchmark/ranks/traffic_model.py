"""What a rank sends in a run of pagerank with float ranks. docs/clusters.md explains the terms."""

import math
from dataclasses import dataclass

# The ranks meet before and after each of an iteration's two loops.
MEETINGS_AN_ITERATION = 4
# Two for the loop that counts the points, and one at the end of each kernel.
OTHER_MEETINGS = 4
REPORT_BYTES = 16
MESSAGE_HEAD_BYTES = 8
VALUE_BYTES = 4
UNIFORM_DEGREE = 32
TOLERANCE = 0.35


@dataclass(frozen=True)
class Traffic:
    exchanges: int
    messages: float
    bytes: float

    def beside(self, model: "Traffic") -> str:
        return (
            f"{self.exchanges} | {model.exchanges} | {self.messages:.0f} | {model.messages:.0f} "
            f"| {self.bytes / 1e3:.0f} | {model.bytes / 1e3:.0f}"
        )

    def is_near(self, model: "Traffic") -> bool:
        pairs = ((self.messages, model.messages), (self.bytes, model.bytes))
        return self.exchanges == model.exchanges and all(abs(a / b - 1) <= TOLERANCE for a, b in pairs)


def _uniform(points: int, ranks: int) -> tuple[float, float]:
    """A point is mirrored wherever one of its edges leads."""
    return ranks - 1, points * (1 - 1 / ranks) * (1 - math.exp(-UNIFORM_DEGREE / ranks))


def _mesh(points: int, ranks: int) -> tuple[float, float]:
    """Parts are about cubes. Those inside touch 14 others, as cells of a foam do; those outside fewer."""
    inner = 1 - ranks ** (-1 / 3)
    return min(ranks - 1, 10 * inner + 4 * inner**4), 6 * inner * (points / ranks) ** (2 / 3)


def changing_share(shape: str, points: int, iterations: int) -> float:
    """In a regular mesh only the values near the faces change, one layer more in each iteration."""
    if shape != "mesh":
        return 1
    side = math.cbrt(points)
    return (1 + sum(1 - (1 - 2 * layers / side) ** 2 for layers in range(2, iterations + 1))) / iterations


def pagerank(shape: str, points: int, ranks: int, iterations: int, changing: float = 1) -> Traffic:
    neighbours, mirrors = (_mesh if shape == "mesh" else _uniform)(points, ranks)
    values = mirrors * (changing * VALUE_BYTES + (1 / 8 if changing < 1 else 0))
    each = values + neighbours * MESSAGE_HEAD_BYTES + MEETINGS_AN_ITERATION * (ranks - 1) * REPORT_BYTES
    meetings = MEETINGS_AN_ITERATION * iterations + OTHER_MEETINGS
    return Traffic(meetings, neighbours * iterations, each * iterations)
