"""Runs falc's tests. `tools/test` builds what they need and starts this script.

Each module of test/suites/ gives a group of tests, such as unit/..., errors/FILE, programs/FILE[:CASE],
samples/SAMPLE/GRAPH or commands/NAME. test/harness/ holds what they share.

    FALC_RANDOM=500                       that many random programs; 120:130 gives the seeds 120 to 129
    FALC_TEST_OPTIONS='--schedule gpu'    makes those options the only target beside -O0
    FALC_TEST_EXHAUSTIVE=1                every case on every target, which takes hours

test/errors/*.fal are given to `falc check`. The diagnostics must be exactly those that the lines name:

    p.dsit = 0;  // expect error: UnknownProperty
    int unused;  // expect warning: SomeName, AnotherName

test/programs/**/*.fal state their cases in the comment at the top. A file without a `main` is there to
be imported. Each case runs at -O0, optimised, and on a selection of the other targets of harness/targets.py.

    // args: {graph} --source 0    starts a case; split as by a shell. {graph} is the case's graph, and
                                   {dir} the test's folder. Without this line the one case gets {graph},
                                   or no arguments if it has no graph.
    // edges: 0>1:2 1>2 4-5:0.5    an inline graph: a>b is an edge, a-b both directions, :w a weight
                                   (otherwise 1). Several lines add up.
    // points: 6                   its points are 0 to 5, even those without edges
    // graph: road                 a seeded graph of harness/graphs.py, with points from 0 and int weights
    // define: Weight=int          passed to -D

    // expect: 1 2.5               the next line of stdout; together, all of it. Whole numbers match
                                   exactly, others to a relative 1e-6.
    // expect same                 every target prints what -O0 prints
    // expect failure: TEXT        a non-zero status and no signal, TEXT on stderr, nothing on stdout
    // explain: TEXT               `falc explain` says TEXT
    // explain not: TEXT           it does not
    // rounds at most: 12          `rounds` of --stats, optimised

A graph or a define belongs to the current case until that has an `expect` line, and then to the next.
A graph stays until another is given. A define above the first `args:` holds for all cases, any other for
its own case.
"""

import argparse
import importlib
import pkgutil
import sys

import suites
from harness.core import run_all


def main():
    parser = argparse.ArgumentParser(
        prog="tools/test", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "filters", nargs="*", metavar="PART", help="run the tests whose names hold one of these"
    )
    parser.add_argument("--jobs", "-j", type=int, default=2, help="tests at a time (default: 2)")
    parser.add_argument("--list", action="store_true", help="print the names and run nothing")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")

    modules = [
        importlib.import_module(f"suites.{found.name}") for found in pkgutil.iter_modules(suites.__path__)
    ]
    tests = [
        test
        for suite in modules
        for test in suite.collect()
        if not options.filters or any(part in test.name for part in options.filters)
    ]
    if not tests:
        parser.error("no test has such a name")
    if options.list:
        print("\n".join(test.name for test in tests))
        return 0
    return 0 if run_all(tests, options.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
