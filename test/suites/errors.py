"""test/errors: programs whose lines name the diagnostics that they get."""

import re
from functools import partial

from harness.compare import DIAGNOSTIC
from harness.core import ROOT, Test, falc, require

FOLDER = ROOT / "test/errors"
EXPECTED = re.compile(r"// expect (error|warning): (\w+(?:, *\w+)*)")


def _check(path, _folder):
    lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
    expected = {
        (number, severity, name.strip())
        for number, line in enumerate(lines, 1)
        for severity, names in EXPECTED.findall(line)
        for name in names.split(",")
    }
    require(expected, "the file expects no diagnostic")

    result = falc("check", path)
    # Line 0 stands for any place outside the file, and is never expected.
    reported = {
        (int(line) if file == str(path) else 0, severity, name)
        for file, line, severity, name in DIAGNOSTIC.findall(result.stderr)
    }
    result.require(
        reported == expected,
        f"missing: {sorted(expected - reported)}, unexpected: {sorted(reported - expected)}",
    )
    if any(severity == "error" for _, severity, _ in expected):
        result.failed_with()
    else:
        result.succeeded()


def collect():
    return [Test(f"errors/{path.stem}", partial(_check, path)) for path in sorted(FOLDER.glob("*.fal"))]
