"""The Catch2 tests, one test for each of their cases."""

from functools import partial

from harness.core import BUILD, Test, require, run

UNIT_TESTS = BUILD / "bin/unit_tests"


def _run_case(name, folder):
    # All that is not a letter or a digit could mean something in a Catch2 filter.
    pattern = "".join(c if c.isalnum() or c == " " else f"\\{c}" for c in name)
    result = run(UNIT_TESTS, "--warn", "NoTests", pattern, cwd=folder)
    require(result.status == 0, f"status {result.status}\n{result.stdout}{result.stderr}")


def collect():
    # Catch2's status is the number of tests listed, so only the text tells of a failure.
    names = run(UNIT_TESTS, "--list-test-names-only").stdout.splitlines() if UNIT_TESTS.exists() else []
    if not names:
        return [Test("unit", lambda _: require(False, f"{UNIT_TESTS} is missing or lists no tests"))]
    return [Test(f"unit/{name}", partial(_run_case, name)) for name in names]
