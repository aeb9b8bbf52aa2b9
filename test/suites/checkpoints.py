"""Checkpoints: a run that is stopped, and goes on somewhere else, must give what an unbroken one does."""

import itertools
import json
import os
import random
import shutil
import signal
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import graphs
from harness.compare import one_message, require_lines
from harness.core import EXHAUSTIVE, FALC, ROOT, Test, falc, finish, require, start, write
from harness.fixtures import PAGERANK
from harness.targets import (
    OPTIMISED,
    PLAIN,
    QUEUED,
    STOPPED,
    TWO_DEVICES,
    UNOPTIMISED_KERNELS,
    with_options,
)

EVERYTHING = ROOT / "test/checkpoints/everything.fal"
THREE_RANKS = with_options("--ranks 3")
ELSEWHERE = [
    OPTIMISED,
    with_options("--device 0,1 --shuffle-slots --copy-buffers", TWO_DEVICES),
    THREE_RANKS,
    QUEUED,
]
if EXHAUSTIVE:
    ELSEWHERE += [with_options("--schedule gpu"), with_options("--schedule fpga"), with_options("--ranks 2")]


def _saving(folder, every=0):
    return ["--checkpoint", folder / "saves", "--checkpoint-every", every]


def _in_pieces(program, arguments, folder, targets, env=None):
    """Stops at each save, and goes on with the next target. Gives the last result and the number of runs."""
    for runs, target in enumerate(itertools.cycle(targets), 1):
        result = target.run(program, [*arguments, *_saving(folder), "--stop-after-saves", 1], env=env)
        if result.status != STOPPED:
            require(not any((folder / "saves").iterdir()), "a run that ended left its checkpoint")
            return result.succeeded(), runs
        result.require(runs < 500, "the runs make no progress")


def _everything_arguments(folder):
    named = "".join(f"p{p} p{(p * p + 1) % 30} {p % 7 + 1}\np{p} p{(p + 1) % 30} 2\n" for p in range(30))
    script = "one 4\ntwo 7\nend 0\nthree 8\nend 0\nfour 30\nfive 12\n"
    return [
        write(folder / "graph.txt", named),
        write(folder / "script.txt", script),
        "--log",
        folder / "log.txt",
    ]


def everything(targets, turns, folder):
    arguments = [*_everything_arguments(folder), "--turns", turns]
    wanted = targets[0].run(EVERYTHING, arguments, env=UNOPTIMISED_KERNELS).succeeded().stdout
    log = (folder / "log.txt").read_text()
    result, runs = _in_pieces(EVERYTHING, arguments, folder, targets, env=UNOPTIMISED_KERNELS)
    result.require(result.stdout == wanted and runs > 10, f"another answer, or only {runs} runs")
    require((folder / "log.txt").read_text() == log, "the program's own file differs")


def released(folder):
    """test/checkpoints/version-1 was saved by the falc that introduced that version. Never make it again."""
    _everything_arguments(folder)
    words = ["run", EVERYTHING, "graph.txt", "script.txt", "--log", "log.txt"]
    wanted = falc(*words, cwd=folder, env=UNOPTIMISED_KERNELS).succeeded().stdout
    shutil.copytree(ROOT / "test/checkpoints/version-1", folder / "saves")
    (folder / "saves/log.txt").replace(folder / "log.txt")
    resumed = falc(*words, "--checkpoint", "saves", cwd=folder, env=UNOPTIMISED_KERNELS).succeeded()
    resumed.require(resumed.stdout == wanted, "another answer")


def sample(name, options, folder):
    arguments = [graphs.generated("road").write(folder), *options]
    program = ROOT / f"samples/{name}.fal"
    wanted = OPTIMISED.run(program, arguments).succeeded().stdout.splitlines()
    result, runs = _in_pieces(program, arguments, folder, ELSEWHERE if EXHAUSTIVE else [OPTIMISED])
    require_lines(result, wanted)
    require(runs > 1, "the run never stopped")


def dense(folder):
    """LU stops after each panel, and goes on in other blocks."""
    program = ROOT / "test/checkpoints/dense.fal"
    draw = random.Random(2)
    ratings = "".join(
        f"{user} {item} {draw.randint(1, 5)}\n" for user in range(40) for item in draw.sample(range(30), 8)
    )
    arguments = [write(folder / "ratings.txt", ratings)]
    wanted = OPTIMISED.run(program, arguments).succeeded().stdout.splitlines()
    result, runs = _in_pieces(
        program, arguments, folder, ELSEWHERE if EXHAUSTIVE else [OPTIMISED, OPTIMISED, THREE_RANKS]
    )
    require_lines(result, wanted)
    require(runs > 12, f"only {runs} runs")


def only_what_is_live(folder):
    graph = graphs.generated("social")
    arguments = [graph.write(folder), *_saving(folder), "--stop-after-saves", 1]
    require(OPTIMISED.run(PAGERANK, arguments).status == STOPPED, "it did not stop")
    size = (folder / "saves/state.falc").stat().st_size
    require(size < 8 * len(graph.ids) + 2000, f"{size} bytes are more than the ranks")


def refusals(folder):
    graph = write(folder / "graph.txt", "0 1 5\n1 2 5\n2 0 7\n")
    output = folder / "ranks.csv"
    arguments = [graph, *_saving(folder), "--output", output]
    require(
        OPTIMISED.run(PAGERANK, [*arguments, "--stop-after-saves", 1]).status == STOPPED, "it did not stop"
    )
    require(not output.exists(), "a stopped run left a partial output")
    state = folder / "saves/state.falc"
    saved = state.read_bytes()

    def refused(cause, *more, program=PAGERANK):
        before = state.read_bytes()
        one_message(OPTIMISED.run(program, [*arguments, *more]), cause)
        require(state.read_bytes() == before and not output.exists(), "a refused run changed something")

    refused("another program", program=ROOT / "samples/wcc.fal")
    refused("other arguments", "--damping", 0.5)
    refused("other arguments", "--undirected")
    refused("other arguments", "--output", folder / "ranks.npy")
    write(graph, "0 1 5\n1 2 5\n2 1 7\n")
    refused("graph.txt was different")
    write(graph, "0 1 5\n1 2 5\n2 0 7\n")
    for damaged, cause in (
        (saved[:-1], "damaged"),
        (saved[:99] + bytes([saved[99] ^ 1]) + saved[100:], "damaged"),
        (saved[:16] + b"\x02" + saved[17:], "version 2, which needs a later falc"),
        (b"", "not a checkpoint"),
    ):
        state.write_bytes(damaged)
        refused(cause)
    state.write_bytes(saved)
    OPTIMISED.run(PAGERANK, arguments).succeeded()

    one_message(OPTIMISED.run(PAGERANK, [graph, "--checkpoint", graph]), "--checkpoint")
    one_message(OPTIMISED.run(PAGERANK, [graph, "--checkpoint-every", 5]), "needs --checkpoint")
    one_message(falc("run", PAGERANK, "-", *_saving(folder), stdin="0 1\n"), "cannot be read again")


def every_input_counts(folder):
    """The files beside a Graphalytics graph, and one that is opened in any mode for reading."""
    program = write(
        folder / "counting.fal",
        "void main(Graph g) {\n"
        '  fclose(fopen("notes.txt", "rt"));\n'
        "  int n[Point(g)];\n"
        "  for (int i = 0; i < 3; i++) foreach (p In g.points) n[p] += i;\n"
        "  output(n);\n"
        "}\n",
    )
    files = {"g.v": "1\n2\n", "g.e": "1 2\n", "notes.txt": "1 2\n"}
    for name, text in files.items():
        write(folder / name, text)
    run = partial(falc, "run", "-O0", program, "g.v", *_saving(folder), cwd=folder, env=UNOPTIMISED_KERNELS)
    require(run("--stop-after-saves", 1).status == STOPPED, "it did not stop")
    for name in ("g.e", "notes.txt"):
        write(folder / name, "2 1\n")
        one_message(run(), f"{name} was different")
        write(folder / name, files[name])
    require_lines(run(), ["1 3", "2 3"])


def _await_save(folder, process):
    """Or the end of the run, which a slow disk may let come first."""
    while not (folder / "saves/state.falc").exists() and process.poll() is None:
        time.sleep(0.005)


def terminated(options, folder):
    """The run would take days."""
    graph = graphs.generated("road").write(folder)
    words = [FALC, "run", PAGERANK, *options, graph, "--iterations", 2 * 10**9]
    process = start(*words, *_saving(folder))
    try:
        _await_save(folder, process)
        if not options:
            one_message(falc(*words[1:], *_saving(folder)), "another run is using this folder")
    finally:
        process.terminate()
        result = finish(process)
    result.require(
        result.status == STOPPED and result.stderr.count("stopped after saving") == 1, "no clean stop"
    )


def _victim(process, draw):
    """The process itself, or one of the ranks below it."""
    pid = process.pid
    while children := Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        pid = int(draw.choice(children))
    return pid


def killed(kills, folder):
    """Saves follow each other without a pause, so many kills fall within one."""
    draw = random.Random(1)
    output, stats = folder / "out.txt", folder / "stats.json"
    arguments = [*_everything_arguments(folder), "--turns", 1000, "--output", output, "--stats", stats]
    OPTIMISED.run(EVERYTHING, arguments, env=UNOPTIMISED_KERNELS).succeeded()
    wanted = [output.read_text(), (folder / "log.txt").read_text()]
    all_rounds = json.loads(stats.read_text())["rounds"]
    for _ in range(20 * kills):
        output.unlink()
        ranks = ["--ranks", 3] if kills % 2 == 0 else []
        process = start(
            FALC, "run", EVERYTHING, *ranks, *arguments, *_saving(folder), env=UNOPTIMISED_KERNELS
        )
        _await_save(folder, process)
        time.sleep(draw.random() * (1.5 if ranks else 0.1))
        alive = process.poll() is None
        if alive:
            os.kill(_victim(process, draw), signal.SIGKILL)
        result = finish(process)
        result.require(alive or result.status == 0, "the run failed by itself")
        if result.status != 0 and not output.exists():
            kills -= 1
            OPTIMISED.run(
                EVERYTHING, [*arguments, *_saving(folder, 100)], env=UNOPTIMISED_KERNELS
            ).succeeded()
            require(json.loads(stats.read_text())["rounds"] < all_rounds + 10, "more work than a fresh start")
        require([output.read_text(), (folder / "log.txt").read_text()] == wanted, "another answer")
        shutil.rmtree(folder / "saves")
        if kills == 0:
            return
    require(False, "the runs end before they can be killed")


def collect():
    tests: dict[str, Callable] = {
        "everything": partial(everything, ELSEWHERE, 3),
        "everything-plain": partial(everything, [PLAIN], 2),
        "released": released,
        "dense": dense,
        "only-what-is-live": only_what_is_live,
        "refusals": refusals,
        "every-input-counts": every_input_counts,
        "terminated": partial(terminated, []),
        "terminated-ranks": partial(terminated, ["--ranks", 2]),
        "killed": partial(killed, 100 if EXHAUSTIVE else 3),
    }
    samples = {"pagerank": [], "kcore": [], "mst": [], "ktruss": ["--k", 3], "betweenness": ["--source", 0]}
    tests |= {name: partial(sample, name, options) for name, options in samples.items()}
    return [Test(f"checkpoints/{name}", body) for name, body in tests.items()]
