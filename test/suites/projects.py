"""falc in other people's CMake projects: samples/project and test/libraries.

Through FetchContent the project is only configured, unless FALC_TEST_EXHAUSTIVE=1: building it compiles falc
a second time.
"""

import os
import shutil
import time
from pathlib import Path

from harness.compare import one_message, require_lines
from harness.core import BUILD, EXHAUSTIVE, ROOT, Suite, falc, require, run, write
from harness.fixtures import EDGES, MPIRUN, moved_installation

WITHIN_A_DAY = ["camp 0", "ford 4", "lake 7", "ridge 6"]

project_test = Suite("projects")
collect = project_test.collect


def configure(project, generator, *options):
    return run("cmake", "-S", project, "-B", project / "build", "-G", generator, *options)


def build(project, *targets, limit=240):
    chosen = ["--target", *targets] if targets else []
    jobs = ["--parallel", os.cpu_count()]
    return run("cmake", "--build", project / "build", *jobs, *chosen, limit=limit).succeeded()


def route(project, *command):
    return run(*command, project / "trails.txt", "--from", "camp")


def check_example(project):
    binaries = project / "build"
    require_lines(route(project, binaries / "route"), WITHIN_A_DAY)
    require_lines(route(project, *MPIRUN, 2, binaries / "route_mpi"), WITHIN_A_DAY)
    expected = ["most walks end at summit", "the hub is point 2"]
    require_lines(run(binaries / "app", project / "trails.txt"), expected)


def rebuilt_by(project, change, *targets):
    """The executables that a build replaces after `change`."""

    def times():
        paths = (project / "build" / name for name in ("route", "route_mpi", "app"))
        return {path.name: path.stat().st_mtime_ns for path in paths if path.exists()}

    before = times()
    time.sleep(0.02)
    change()
    build(project, *targets)
    return {name for name, moment in times().items() if moment != before[name]}


def check_rebuilding(project, affected, *targets):
    require(rebuilt_by(project, lambda: None, *targets) == set(), "something was built again for no reason")
    rebuilt = rebuilt_by(project, lambda: write(project / "limits.fal", "#define DAY 5\n"), *targets)
    require(rebuilt == affected, f"a change to an imported file rebuilt {rebuilt}")
    require_lines(route(project, project / "build/route"), WITHIN_A_DAY[:2])


@project_test
def installed(folder):
    prefix = moved_installation(folder)
    for path in (prefix / "lib/cmake/falc").iterdir():
        require(f"{ROOT}/" not in path.read_text(), f"{path.name} names the checkout")
    require((prefix / "share/man/man1/falc.1").exists(), "there is no man page")

    project = shutil.copytree(prefix / "share/falc/samples/project", folder / "with ninja")
    configure(project, "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}").succeeded()
    build(project)
    check_example(project)
    check_rebuilding(project, {"route", "route_mpi"})

    project = shutil.copytree(prefix / "share/falc/samples/project", folder / "with make")
    configure(project, "Unix Makefiles", f"-DCMAKE_PREFIX_PATH={prefix}").succeeded()
    build(project, "route")
    check_rebuilding(project, {"route"}, "route")


@project_test
def fetched(folder):
    # A repository of its own, so that what is tested is this tree, committed or not.
    def not_sources(parent, names):
        at_top = Path(parent) == ROOT
        return [
            name
            for name in names
            if Path(parent, name) == BUILD or (at_top and name.startswith(("build", ".")))
        ]

    origin = shutil.copytree(ROOT, folder / "origin", symlinks=True, ignore=not_sources)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *words, cwd=origin).succeeded()

    project = shutil.copytree(ROOT / "samples/project", folder / "my project")
    configure(project, "Ninja", f"-DFALC_GIT_URL={origin.as_uri()}").succeeded()
    commands = run("ninja", "-C", project / "build", "-t", "commands", "all").succeeded()
    for text in ("bin/falc", " generate ", "libfal_mpi.a", "-o app"):
        commands.require(text in commands.stdout, f"no command has {text!r}")
    commands.require("unit_tests" not in commands.stdout, "falc's tests would be built")
    if EXHAUSTIVE:
        build(project, limit=3600)
        check_example(project)
        check_rebuilding(project, {"route", "route_mpi"})


@project_test
def libraries(folder):
    project = shutil.copytree(ROOT / "test/libraries", folder / "libraries")
    configure(project, "Ninja", f"-DCMAKE_PREFIX_PATH={moved_installation(folder)}").succeeded()
    build(project)
    graph = write(folder / "roads.txt", EDGES)
    for launcher, mode in (([], "alone"), ([*MPIRUN, 3], "ranks")):
        result = run(*launcher, project / "build/caller", mode, graph).succeeded()
        result.require(result.stdout + result.stderr == "", "something was printed")


@project_test
def refused_exports(folder):
    def generate(text, *options):
        return falc("generate", "--library", *options, "-o", folder / "out", write(folder / "a.fal", text))

    one_message(generate("void f(Graph g, Set s[Point(g)]) {}\n"), "a.fal:1:", "C++ cannot pass", "static")
    one_message(generate("int f(Point p) { return 1; }\n"), "of no graph that it takes")
    one_message(generate("import bfs;\n"), "no function to export")
    one_message(generate("import bfs;\n", "--export", "bsf"), "no function 'bsf'")
    one_message(generate("void f() {}\nstatic void g() { h(); }\n"), "a.fal:2:")
    require(not (folder / "out").exists(), "files were written")


@project_test
def antlr_versions(folder):
    def check(tool_version, runtime_minor):
        tool = write(folder / "antlr4", f"#!/bin/sh\necho ANTLR Parser Generator Version {tool_version}\n")
        tool.chmod(0o755)
        (folder / "Version.h").unlink(missing_ok=True)
        if runtime_minor >= 10:
            defines = f"#define ANTLRCPP_VERSION_MAJOR 4\n#define ANTLRCPP_VERSION_MINOR {runtime_minor}\n"
            write(folder / "Version.h", defines)
        script = f'include("{ROOT}/cmake/AntlrVersions.cmake")\nfalc_check_antlr("{tool}" "{folder}")\n'
        return run("cmake", "-P", write(folder / "check.cmake", "cmake_policy(VERSION 3.20)\n" + script))

    check("4.7.2", 9).succeeded()
    check("4.13.2", 13).succeeded()
    check("4.7.2", 13).failed_with("tool 4.7", "runtime 4.13", "FALC_ANTLR_TOOL")
    check("4.13.1", 9).failed_with("tool 4.13", "runtime 4.9 or older")
    check("4.10.1", 13).failed_with("tool 4.10")
