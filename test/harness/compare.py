"""Checks of what a command printed. Numbers are compared by their values."""

import math
import re
from itertools import zip_longest

WHOLE = re.compile(r"[-+]?\d+")
# The file, line, severity and name of one of the compiler's diagnostics.
DIAGNOSTIC = re.compile(r"^(?:(.*):(\d+):\d+: )?(error|warning): .*\[(\w+)\]$", re.MULTILINE)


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


def says(result, *texts):
    result.succeeded()
    for text in texts:
        result.require(text in result.stdout, f"stdout does not say {text!r}")


def one_message(result, *texts):
    result.failed_with(*texts)
    result.require(len(re.findall(r"\berror:", result.stderr)) == 1, "expected exactly one error")
