"""--profile, --trace and the progress line."""

import json
import os
import pty
import subprocess
import threading

from harness.compare import one_message, require_lines
from harness.core import FALC, TIME_LIMIT, Suite, environment, falc, require, write
from harness.fixtures import DISTANCES, EDGES, PAGERANK, SSSP, roads, sssp

RELAX = "foreach (p In g.points) (dist[p] < INF)"

observing_test = Suite("observing")
collect = observing_test.collect


def rows_of(result):
    """For each line: seconds, share, rounds, edges and bytes."""
    head, *lines = result.succeeded().stderr.splitlines()
    result.require("edges (estimate)" in head, "the head does not call the edges an estimate")
    rows = [line.replace("%", "", 1).split(maxsplit=5) for line in lines]
    return {row[5]: [0 if cell == "-" else float(cell) for cell in row[:5]] for row in rows}


def row_with(rows, text):
    found = [row for line, row in rows.items() if text in line]
    require(len(found) == 1, f"expected one row with {text!r} among {list(rows)}")
    return found[0]


@observing_test
def profile(folder):
    stats = folder / "stats.json"
    for options in ([], ["--queued-rounds"], ["--partitions", "2"], ["--ranks", "2"]):
        result = sssp(folder, "--profile", "--stats", stats, *options)
        rows, figures = rows_of(result), json.loads(stats.read_text())
        result.require(result.stdout.splitlines() == DISTANCES, "the results changed")
        seconds, _, rounds, edges, sent = row_with(rows, RELAX)
        result.require(seconds > 0 and rounds > 0 and edges > 0, "the loop cost nothing")
        result.require((sent > 0) == (figures["partitions"] > 1), "bytes go between partitions alone")
        result.require(
            0 <= figures["bytes_sent"] - sum(row[4] for row in rows.values()) < 200, "bytes differ"
        )
        result.require(abs(sum(row[1] for row in rows.values()) - 100) < 5, "the shares do not add up")

    rows = rows_of(falc("run", PAGERANK, write(folder / "g.txt", EDGES), "--iterations", "7", "--profile"))
    require(sum(row[3] for row in rows.values()) == 7 * 4, f"seven sweeps of four edges, not {rows}")


@observing_test
def trace(folder):
    path = folder / "trace.json"
    require_lines(sssp(folder, "--trace", path, "--ranks", "2", "--copy-buffers"), DISTANCES)
    events = [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"]
    for process in (1, 2):
        own = [event for event in events if event["pid"] == process]
        kinds = {event["cat"] for event in own}
        require(kinds >= {"load", "region", "kernel", "transfer", "message"}, f"a rank has only {kinds}")
        regions = [(event["ts"], event["ts"] + event["dur"]) for event in own if event["cat"] == "region"]
        kernels = [event for event in own if event["cat"] == "kernel"]
        require(any(RELAX in event["name"] for event in kernels), "no kernel is named for the loop")
        for event in kernels:
            require(any(a <= event["ts"] <= b for a, b in regions), f"{event} lies in no region")
    one_message(sssp(folder, "--trace", folder / "absent/trace.json"), "absent")


@observing_test
def progress(folder):
    """The graph comes through a pipe, which stays open until the line has appeared."""
    require_lines(sssp(folder), DISTANCES)
    ours, theirs = pty.openpty()
    command = [FALC, "run", SSSP, "-", *roads(folder)[1:]]
    env = environment({"TERM": "xterm"})
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=theirs, stderr=theirs, env=env) as run:
        os.close(theirs)
        assert run.stdin
        watchdog = threading.Timer(TIME_LIMIT, run.kill)
        watchdog.start()
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
                if b"loading" in shown and not run.stdin.closed:
                    run.stdin.write(EDGES.encode())
                    run.stdin.close()
        except OSError:  # This is how a terminal ends.
            pass
        watchdog.cancel()
        os.close(ours)
    drawn, _, left = shown.decode().rpartition("\r\x1b[K")
    require("standard input" in drawn and left.splitlines() == DISTANCES, f"the terminal got {shown!r}")
