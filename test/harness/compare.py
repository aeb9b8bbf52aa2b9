"""Compares printed results, numbers by their values."""

import math
import re
from itertools import zip_longest

WHOLE = re.compile(r"[-+]?\d+")


def _same_word(wanted, got, tolerance):
    if wanted == got:
        return True
    if WHOLE.fullmatch(wanted) and WHOLE.fullmatch(got):
        return int(wanted) == int(got)
    try:
        return math.isclose(float(wanted), float(got), rel_tol=tolerance)
    except ValueError:
        return False


def _same_line(wanted, got, tolerance):
    if wanted is None or got is None:
        return False
    pairs = zip_longest(wanted.split(), got.split(), fillvalue="")
    return all(_same_word(a, b, tolerance) for a, b in pairs)


def require_lines(result, lines, tolerance=1e-6):
    """The command succeeded, and printed these lines and no others."""
    result.succeeded()
    for number, (wanted, got) in enumerate(zip_longest(lines, result.stdout.splitlines()), 1):
        if wanted != got and not _same_line(wanted, got, tolerance):
            result.require(False, f"line {number} of stdout: expected {wanted!r}, got {got!r}")
