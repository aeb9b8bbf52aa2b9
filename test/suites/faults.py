"""Whatever goes wrong around a run, it ends in the right answer or one message, and leaves nothing behind."""

import gzip
import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from harness import graphs
from harness.compare import one_message, require_lines
from harness.core import BUILD, EXHAUSTIVE, FALC, Suite, falc, finish, require, run, start, write
from harness.fixtures import PAGERANK, ROADS
from harness.targets import UNOPTIMISED_KERNELS

COUNT = "void main(Graph g) { int n = 0; foreach (e In g.edges) n++; output(n); }\n"

fault_test = Suite("faults")
collect = fault_test.collect


def _counting(folder):
    """A small program with caches of its own."""
    arguments = ["run", write(folder / "count.fal", COUNT), write(folder / "graph.txt", "0 1\n1 2\n")]
    caches = {"FALC_CACHE": folder / "falc", "POCL_CACHE_DIR": folder / "pocl", "TMPDIR": folder / "tmp"}
    (folder / "tmp").mkdir()
    return arguments, {**caches, **UNOPTIMISED_KERNELS}


def _require_no_process(process):
    """Its children are in its session. One that has just been told to go may take a moment."""
    for _ in range(100):
        states = run("ps", "-o", "stat=", "--sid", process.pid).stdout.split()
        if all(state.startswith("Z") for state in states):
            return
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    require(False, "a process was left behind")


@fault_test
def full_disk(folder):
    graph = folder / "mesh.falg"
    falc("graph", "generate", "mesh", 19, graph).succeeded()
    output = write(folder / "ranks.txt", "old\n")
    falc("run", PAGERANK, graph, "--output", "/dev/null").succeeded()
    # PoCL needs some room for its own files.
    limited = ["prlimit", "--fsize=4000000", FALC, "run", PAGERANK, graph]
    one_message(run(*limited, "--output", output), "ranks.txt: cannot write")
    one_message(falc("run", PAGERANK, graph, "--output", "/dev/full"), "No space left")
    saving = ["--checkpoint", folder / "saves", "--checkpoint-every", 0, "--iterations", 10**9]
    one_message(run(*limited, *saving, "--output", output), "state.falc: cannot write")
    left = sorted(path.name for path in folder.rglob("*"))
    require(output.read_text() == "old\n", "the old file is gone")
    require(not any(name.startswith((".", "state")) for name in left), f"a partial file: {left}")


@fault_test
def closed_pipe(folder):
    process = start(FALC, "run", PAGERANK, graphs.generated("star").write(folder))
    process.stdout.readline()
    process.stdout.close()
    process.stdout = None
    result = finish(process)
    result.require(result.status == 1 and result.stderr.count("\n") == 1, "not one message")


@fault_test
def bad_caches(folder):
    arguments, env = _counting(folder)
    one_message(falc(*arguments, env={**env, "FALC_CACHE": arguments[1]}), "set FALC_CACHE")
    require_lines(falc(*arguments, env=env), ["2"])
    (executable,) = (folder / "falc/programs").iterdir()
    whole = executable.read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle], whole[:middle] + bytes(4096) + whole[middle + 4096 :]):
        executable.write_bytes(damaged)
        require_lines(falc(*arguments, env=env), ["2"])
        require(executable.read_bytes() != damaged, "the entry was not made again")


@fault_test
def failed_allocations(folder):
    """The device says that it has gigabytes."""
    graph, stats, output = folder / "mesh.falg", folder / "stats.json", folder / "ranks.txt"
    falc("graph", "generate", "mesh", 17, graph).succeeded()
    words = ["run", PAGERANK, graph, "--iterations", 3]
    wanted = falc(*words).succeeded().stdout.splitlines()

    def with_room(room, *options):
        mock = {"LD_PRELOAD": BUILD / "test/libfaulty_driver.so", "FALC_TEST_ROOM": room}
        return falc(*words, "--copy-buffers", *options, env=mock)

    require_lines(with_room(2 << 20, "--stats", stats), wanted)
    require(json.loads(stats.read_text())["partitions"] > 1, "the graph was not streamed")
    for room in (0, 4096):
        one_message(with_room(room, "--output", output), "memory")
        require(not output.exists(), "a partial output")


@fault_test
def failed_builds(_folder):
    words = ["run", PAGERANK, ROADS[0]]

    def failing(builds):
        return falc(
            *words, env={"LD_PRELOAD": BUILD / "test/libfaulty_driver.so", "FALC_TEST_FAILED_BUILDS": builds}
        )

    require_lines(failing(2).succeeded(), falc(*words).succeeded().stdout.splitlines())
    failing(100).failed_with("cannot build this program's kernels")


@fault_test
def interrupted(folder):
    arguments, env = _counting(folder)
    process = start(FALC, *arguments, env=env)
    while not any(folder.glob("falc/programs/.falc-*/.falc-*/log")) and process.poll() is None:
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGINT)
    finish(process)
    _require_no_process(process)
    left = [path for name in ("tmp", "falc") for path in (folder / name).rglob("*") if path.is_file()]
    require(not left, f"Ctrl-C during a build left {left}")

    graph = graphs.generated("road").write(folder)
    for ranks in ([], ["--ranks", 2]):
        falc("run", PAGERANK, *ranks, graph).succeeded()
        process = start(
            FALC, "run", PAGERANK, *ranks, graph, "--iterations", 2 * 10**9, "--output", folder / "ranks.txt"
        )
        time.sleep(1)
        os.killpg(process.pid, signal.SIGINT)
        require(finish(process).status != 0 and not (folder / "ranks.txt").exists(), "a partial output")
        _require_no_process(process)


@fault_test
def interrupted_tuning(folder):
    env = {"TMPDIR": folder, "FALC_TUNING": folder / "tuning"}
    process = start(FALC, "tune", "--quick", "--only", "graph", env=env)
    while not any(folder.glob(".falc-*/*.falg")) and process.poll() is None:
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGINT)
    require(finish(process).status != 0, "Ctrl-C did not stop the search")
    left = [path for path in folder.rglob("*") if path.is_file()]
    require(not left, f"Ctrl-C during the search left {left}")


@fault_test
def many_at_once(folder):
    arguments, env = _counting(folder)
    count = 20 if EXHAUSTIVE else 4
    with ThreadPoolExecutor(count) as pool:
        for result in pool.map(lambda _: falc(*arguments, env=env, limit=600), range(count)):
            require_lines(result, ["2"])
    require(len(list((folder / "falc/programs").iterdir())) == 1, "more than the one program is in the cache")
    require(not any((folder / "tmp").iterdir()), "temporary files are left")


@fault_test
def past_the_limits(folder):
    source = write(folder / "large.fal", " " * (9 << 20))
    one_message(falc("check", source), "at most 8 MiB")
    # Ten gigabytes of comments, in two layers that each look harmless.
    inner = gzip.compress(b"# a comment\n" * 90000)
    (folder / "graph.txt.gz.gz").write_bytes(gzip.compress(inner * 100) * 100)
    one_message(falc("graph", "info", folder / "graph.txt.gz.gz"), "unpacks to more than")
