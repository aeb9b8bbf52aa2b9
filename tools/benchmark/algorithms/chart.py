"""Draws the speed-ups as bars, in SVG."""

import math
from collections.abc import Sequence
from html import escape

from benchmark.algorithms.measure import Cell

LABELS, BARS, MARGIN, ROW, GAP = 150, 440, 36, 20, 8


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def chart(cells: Sequence[Cell]) -> str:
    """One bar for each cell that has a peer, and a line where the two are level."""
    rows = [(cell, cell.speedup) for cell in cells if cell.baseline]
    peers = dict.fromkeys(cell.baseline_name for cell, _ in rows)
    unit = BARS / math.ceil(max([2, *(speedup for _, speedup in rows)]))
    parts = [_text(LABELS, MARGIN - 16, f"times as fast as {', '.join(peers)}")]
    y = MARGIN
    for number, (cell, speedup) in enumerate(rows):
        y += GAP if number > 0 and rows[number - 1][0].job != cell.job else 0
        colour = "#2f6db5" if speedup >= 1 else "#c4553b"
        parts += [
            _text(LABELS - 8, y + 13, f"{cell.job}, {cell.graph.rpartition('-')[0]}", "end"),
            f'<rect x="{LABELS}" y="{y}" width="{speedup * unit:.1f}" height="{ROW - 3}" fill="{colour}"/>',
            _text(LABELS + max(speedup, 1) * unit + 6, y + 13, f"{speedup:.2f}"),
        ]
        y += ROW
    level = LABELS + unit
    parts += [
        f'<path d="M{level:.1f} {MARGIN - 6}V{y + 2}" stroke="#222" stroke-dasharray="3 3"/>',
        _text(level, y + 16, "level", "middle"),
    ]
    size = f'width="{LABELS + BARS + 50}" height="{y + 26}"'
    font = 'font-family="sans-serif" font-size="13" fill="#222"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])
