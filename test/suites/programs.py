"""test/programs: programs whose header comment holds their cases, as run_tests.py describes."""

import json
import re
import shlex
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile

from harness import graphs
from harness.compare import require_lines
from harness.core import ROOT, Failed, Test, falc, require
from harness.targets import OPTIMISED, PLAIN, define_options, quick_build_for, targets_for

FOLDER = ROOT / "test/programs"
SETTINGS = ("edges", "points", "graph", "define")
OUTCOMES = ("expect", "expect same", "expect failure")
OTHER_CHECKS = ("explain", "explain not", "rounds at most")
# Wide enough to catch a misspelt check, which would otherwise pass for prose.
DIRECTIVE = re.compile(
    r"// *(args|edges|points|graph|define|(?:expect|explain|rounds)(?: \w+){0,2}) *(?::|$)(.*)"
)

Directives = dict[str, list[str]]


@dataclass
class Case:
    arguments: str | None = None
    settings: Directives = field(default_factory=dict)
    checks: Directives = field(default_factory=dict)


def _directives(text):
    lines = [line.strip() for line in text.splitlines()]
    header = list(takewhile(lambda line: not line or line.startswith("//"), lines))
    for line in lines[len(header) :]:
        require(
            not re.search(r"// *(expect|explain)( \w+)? *(:|$)", line), f"a check below the header: {line}"
        )
    for line in header:
        if match := DIRECTIVE.match(line):
            require(match[1] in ("args", *SETTINGS, *OUTCOMES, *OTHER_CHECKS), f"unknown directive: {line}")
            yield match[1], match[2].strip()


def _parse(text):
    cases = [Case()]
    for_next: Directives = {}
    for_all = []
    for key, value in _directives(text):
        case = cases[-1]
        if key == "args":
            if case.arguments is not None:
                cases.append(Case())
            cases[-1].arguments = value
            cases[-1].settings.update(for_next)
            for_next = {}
        elif key == "define" and case.arguments is None:
            for_all.append(value)
        elif key in SETTINGS:
            closed = case.arguments is not None and any(outcome in case.checks for outcome in OUTCOMES)
            (for_next if closed else case.settings).setdefault(key, []).append(value)
        else:
            case.checks.setdefault(key, []).append(value)
    require(not for_next, "a graph or a define follows the last case")

    graph: Directives = {}
    for case in cases:
        require(case.checks, "a case expects nothing")
        of_results = case.checks.keys() & {"expect", "expect same", "rounds at most"}
        require("expect failure" not in case.checks or not of_results, "a case that fails has no results")
        defines = for_all + case.settings.pop("define", [])
        graph = case.settings or graph
        case.settings = {**graph, "define": defines}
    return cases


def _graph(settings):
    if "graph" in settings:
        return graphs.generated(settings["graph"][-1])
    if "edges" in settings or "points" in settings:
        points = int(settings["points"][-1]) if "points" in settings else None
        return graphs.inline(" ".join(settings.get("edges", [])), points)
    return None


def _arguments(path, case, folder):
    graph = _graph(case.settings)
    text = case.arguments if case.arguments is not None else "{graph}" if graph else ""
    require(graph or "{graph}" not in text, "the case has no graph")
    file = str(graph.write(folder)) if graph else ""
    return [word.replace("{graph}", file).replace("{dir}", str(path.parent)) for word in shlex.split(text)]


def _check_explanation(path, case):
    result = falc("explain", *define_options(case.settings["define"]), path).succeeded()
    for key, wanted in (("explain", True), ("explain not", False)):
        for text in case.checks.get(key, []):
            result.require((text in result.stdout) == wanted, f"{key}: {text}\n{result.stdout}")


def _run_case(path, case, folder):
    checks = case.checks
    if "explain" in checks or "explain not" in checks:
        _check_explanation(path, case)

    arguments = _arguments(path, case, folder)
    stats = folder / "stats.json"
    plain_lines = []
    for target in targets_for(path.name, f"{case.arguments} {case.settings}"):
        counts_rounds = target == OPTIMISED and "rounds at most" in checks
        options = ["--stats", stats] if counts_rounds else []
        result = target.run(path, [*options, *arguments], case.settings["define"], quick_build_for(target))
        if "expect failure" in checks:
            result.failed_with(*checks["expect failure"])
            continue
        result.succeeded()
        if "expect" in checks:
            require_lines(result, checks["expect"])
        if target == PLAIN:
            plain_lines = result.stdout.splitlines()
        elif "expect same" in checks:
            result.require(plain_lines, "-O0 printed nothing to compare with")
            require_lines(result, plain_lines)
        if counts_rounds:
            rounds, most = json.loads(stats.read_text())["rounds"], int(checks["rounds at most"][-1])
            result.require(rounds <= most, f"{rounds} rounds, more than {most}")


def _bad_header(reason, _folder):
    raise reason


def collect():
    for path in sorted(FOLDER.rglob("*.fal")):
        text = path.read_text(encoding="utf-8")
        name = f"programs/{path.relative_to(FOLDER).with_suffix('')}"
        try:
            if not re.search(r"\bmain\s*\(", text) and not any(_directives(text)):
                continue
            cases = _parse(text)
        except Failed as reason:
            yield Test(name, partial(_bad_header, reason))
            continue
        for number, case in enumerate(cases, 1):
            yield Test(f"{name}:{number}" if len(cases) > 1 else name, partial(_run_case, path, case))
