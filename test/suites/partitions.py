"""Several devices, ranks, partitioners and limits on memory. The other suites check the answers there too."""

import json
import random
import re
import shutil
from functools import partial

from harness import graphs
from harness.compare import require_lines
from harness.core import EXHAUSTIVE, ROOT, Skipped, Suite, Test, falc, require, run
from harness.fixtures import ROADS
from harness.targets import TWO_DEVICES, UNOPTIMISED_KERNELS

SAMPLES = ROOT / "samples"
# Open MPI binds each of two ranks to a core unless it is told not to.
BOUND_MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n"]

partition_test = Suite("partitions")


def _sample(name, *arguments, **settings):
    return falc("run", SAMPLES / f"{name}.fal", *arguments, **settings)


def _compared(folder, name, arguments, options, **settings):
    """Gives the figures of a run that has the answer of one device."""
    stats = folder / "stats.json"
    result = _sample(name, *arguments, *options, "--stats", stats, **settings).succeeded()
    require_lines(result, _sample(name, *arguments).succeeded().stdout.splitlines())
    return json.loads(stats.read_text())


def _generated(folder, shape, scale, *options, suffix=".falg"):
    path = folder / f"{shape}{suffix}"
    falc("graph", "generate", shape, scale, path, *options).succeeded()
    return path


def _report(*arguments, **settings):
    lines = falc("graph", "partition", *arguments, **settings).succeeded().stdout.splitlines()
    return dict(line.split(": ") for line in lines)


def _one_message(result, *texts):
    result.failed_with(*texts)
    result.require(len(result.stderr.splitlines()) == 1, "expected one line on stderr")


@partition_test
def more_ranks_than_points(folder):
    path = graphs.inline("0-1 1-2").write(folder)
    for ranks in (4, 8):
        require_lines(
            _sample("bfs", path, "--source", 0, "--ranks", ranks).succeeded(), ["0 0", "1 1", "2 2"]
        )
    lonely = graphs.inline("0-1", 6).write(folder)
    _compared(folder, "wcc", [lonely], ["--ranks", 4])


@partition_test
def one_rank(folder):
    path = graphs.inline(" ".join(f"{p}-{p + 1}" for p in range(9))).write(folder)
    result = _sample("wcc", path, "--ranks", 1, "--partition", "metis").succeeded()
    require_lines(result, [f"{p} 0" for p in range(10)])


@partition_test
def ranks_over_tcp_in_small_messages(folder):
    env = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "tcp,self", "OMPI_MCA_btl_tcp_if_include": "lo"}
    arguments = [_generated(folder, "directed-social", 12, suffix=".wel"), "--source", 0]
    stats = _compared(folder, "sssp", arguments, ["--ranks", 3, "--largest-message", 100], env=env)
    require((stats["ranks"], stats["partitions"]) == (3, 3) and stats["bytes_sent"] > 1000, f"{stats}")


@partition_test
def own_mpirun_with_two_devices_each(folder):
    program, stats = folder / "sssp", folder / "stats.json"
    falc("build", "--mpi", SAMPLES / "sssp.fal", "-o", program).succeeded()
    wanted = _sample("sssp", *ROADS).succeeded().stdout.splitlines()
    result = run(*BOUND_MPIRUN, 2, program, *ROADS, "--device", "0,1", "--stats", stats, env=TWO_DEVICES)
    require_lines(result.succeeded(), wanted)
    require(json.loads(stats.read_text())["devices"] == 4, "each rank has both devices")
    run(*BOUND_MPIRUN, 2, program, *ROADS, "--device", "all", "--stats", stats, env=TWO_DEVICES).succeeded()
    require(json.loads(stats.read_text())["devices"] == 2, "the ranks share out the devices")
    help_text = run(*BOUND_MPIRUN, 2, program, "--help").succeeded().stdout
    require(help_text.count("--source") == 1, "the help is printed once")
    require_lines(run(program, *ROADS).succeeded(), wanted)


@partition_test
def unequal_devices(folder):
    arguments = [_generated(folder, "mesh", 12), "--source", 0]
    stats = _compared(folder, "bfs", arguments, ["--device", "all"], env={"POCL_DEVICES": "basic pthread"})
    require(stats["devices"] == 2, f"{stats}")


@partition_test
def eight_ranks_on_a_cold_cache(folder):
    env = {"POCL_CACHE_DIR": folder / "cold", **UNOPTIMISED_KERNELS}
    wanted = _sample("bfs", *ROADS).succeeded().stdout.splitlines()
    for _ in range(20 if EXHAUSTIVE else 1):
        shutil.rmtree(folder / "cold", ignore_errors=True)
        require_lines(_sample("bfs", *ROADS, "--ranks", 8, env=env).succeeded(), wanted)


@partition_test
def an_error_ends_all_ranks(folder):
    on_ranks = partial(_sample, "sssp", "--ranks", 3)
    _one_message(on_ranks(folder / "absent.txt", "--source", 0), "absent.txt")
    _one_message(on_ranks(*ROADS[:2], 99), "99 is not in the graph")
    _one_message(on_ranks(*ROADS, "--device-memory", "2K"), "bytes", "2048 are available")
    _one_message(on_ranks(*ROADS, "--output", folder / "absent/out.txt"), "out.txt")
    broken = folder / "broken.txt"
    broken.write_text("".join(f"{p} {p + 1} 1\n" for p in range(50000)) + "7 8 heavy\n")
    _one_message(on_ranks(broken, "--source", 0), "broken.txt:50001")


@partition_test
def an_overflow_on_one_rank(folder):
    """The first is in the last rank's kernel. The second shows only when the ranks' parts are added."""
    program = folder / "sums.fal"
    program.write_text("""void main(Graph g, int each, int scale) {
        int total[Point(g)];
        foreach (p In g.points) foreach (t In p.outnbrs) total[t] += each + p.x / 8 * scale;
        output(total);
    }""")
    path = graphs.inline("0>8 4>8 8>8", 9).write(folder)
    for each, scale in ((1, 2**31 - 1), (2**30, -(2**30))):
        result = falc("run", program, path, "--ranks", 3, "--each", each, f"--scale={scale}")
        _one_message(result, "sums.fal:3", "overflow")


@partition_test
def rank_zero_reads_and_writes_for_all(folder):
    program = folder / "files.fal"
    program.write_text("""void main(Graph g, FILE* starts, char* copy) {
        int hits[Point(g)];
        int start;
        while (fscanf(starts, "%d", &start) == 1)
          foreach (p In g.points) foreach (t In p.outnbrs) (p.x == start) hits[t] += 1;
        FILE* out = fopen(copy, "w");
        for (p In g.points) fprintf(out, "%d", hits[p]);
        fclose(out);
        char* line;
        readLine(fopen(copy, "r"), line);
        long sum = 0;
        int digits = atoi(line);
        foreach (p In g.points) sum += digits;
        printf("%d\\n", sum);
    }""")
    path = graphs.inline("0>3 3>1 1>2").write(folder)
    result = falc("run", program, path, "-", "--copy", folder / "copy", "--ranks", 2, stdin="0 3 0\n")
    require_lines(result.succeeded(), ["408"])
    require((folder / "copy").read_text() == "0102", "the file is written once")


def _under_a_cap(name, shape, arguments, folder):
    """The cap is a quarter of the graph, or 1 MB."""
    # Betweenness streams the whole graph several times for each level.
    path = _generated(folder, shape, 14 if shape != "road" else 15 if name == "betweenness" else 17)
    cap = max(path.stat().st_size // 4, 1 << 20)
    stats = _compared(folder, name, [path, *arguments], ["--device-memory", cap, "--copy-buffers"])
    require(0 < stats["peak_device_bytes"] <= cap, f"{stats}")
    if name in ("bfs", "sssp", "pagerank"):
        require(stats["partitions"] > 2 and stats["left_on_host_bytes"] == 0, f"it does not stream: {stats}")


@partition_test
def arrays_over_the_largest_buffer(folder):
    arguments = [_generated(folder, "uniform", 12), "--source", 0]
    stats = _compared(folder, "sssp", arguments, ["--largest-buffer", "200K"])
    require(stats["partitions"] >= 6, f"{stats}")


@partition_test
def only_changes_travel(folder):
    for name, shape in (("bfs", "social"), ("sssp", "road")):
        path = _generated(folder, shape, 14)
        source = path.with_suffix(".txt")
        falc("graph", "convert", path, source).succeeded()
        arguments = [path, "--source", source.read_text().split("\n", 100)[99].split()[0]]
        stats = _compared(folder, name, arguments, ["--partitions", 2, "--partition", "range"])
        mirrors = int(_report(path, "--parts", 2, "--partition", "range")["mirrors"])
        every = stats["rounds"] * mirrors * (4 if name == "bfs" else 8)
        require(10 * stats["bytes_sent"] < every, f"{name}: {stats['bytes_sent']} bytes against {every}")


@partition_test
def auto_runs_metis_where_it_pays(folder):
    env = {"FALC_CACHE": folder / "cache"}
    for shape, options, method in (
        ("mesh", [], "range"),
        ("social", [], "range"),
        ("mesh", ["--shuffle"], "metis"),
    ):
        path = _generated(folder, shape, 15, *options)
        report = _report(path, "--parts", 2, env=env)
        require(report["method"] == method, f"{shape} {options}: {report}")
    require(float(report["cut"][:-1]) < 3 and float(report["work balance"]) < 1.05, f"{report}")
    require(
        _compared(folder, "bfs", [path, "--source", 0], ["--ranks", 2])["partitioner"] == "metis", "on ranks"
    )

    # The cache is used if it is sound, and otherwise replaced.
    (cached,) = (folder / "cache/partitions").iterdir()
    head = b"falc parts 1\n"
    cached.write_bytes(head + bytes(4 << 15))
    require(_report(path, "--parts", 2, env=env)["cut edges"] == "0", "the cache is not used")
    for damaged in (head + b"\x07" * (4 << 15), head, b""):
        cached.write_bytes(damaged)
        require(_report(path, "--parts", 2, env=env) == report, "a damaged cache is used")


@partition_test
def part_files(folder):
    path, parts = graphs.inline("0-1 1-2 2-3 3>4 4-5").write(folder), folder / "my parts.txt"
    parts.write_text("0\r\n0\r\n0\r\n\r\n2\r\n2\r\n0\r\n")
    wanted = {"parts": "3", "empty parts": "1", "cut edges": "4", "mirrors": "4", "point balance": "2.000"}
    report = _report(path, "--partition", parts)
    require(wanted.items() <= report.items(), f"{report}")
    for partitions in (2, 3, 7):
        options = ["--partitions", partitions, "--partition", parts]
        require(_compared(folder, "bfs", [path, "--source", 0], options)["partitioner"] == "file", "not used")
    for text, cause in (
        ("0\n1\n", "2 points, but the graph has 6"),
        ("0\n1\nx\n", "txt:3"),
        ("0\n" * 7, "txt:7"),
    ):
        parts.write_text(text)
        _one_message(_sample("bfs", path, "--source", 0, "--partitions", 2, "--partition", parts), cause)
    _one_message(_sample("bfs", path, "--source", 0, "--partition", "metsi"), "no file 'metsi'")


@partition_test
def part_files_of_gpmetis(folder):
    if not shutil.which("gpmetis"):
        raise Skipped("gpmetis is not installed")
    path = _generated(folder, "mesh", 12, "--unweighted", "--shuffle", suffix=".graph")
    cut = re.findall(r"Edgecut: (\d+)", run("gpmetis", path, 4).succeeded().stdout)[0]
    report = _report(path, "--partition", f"{path}.part.4", "-o", folder / "again")
    require(report["cut edges"] == cut, f"gpmetis cuts {cut} edges: {report}")
    require((folder / "again").read_text() == (folder / "mesh.graph.part.4").read_text(), "another format")


@partition_test
def few_points_and_many_parts(folder):
    draw = random.Random(1)
    path = graphs.inline(
        " ".join(f"{draw.randrange(297)}>{draw.randrange(297)}" for _ in range(900)), 297
    ).write(folder)
    for method in ("metis", "range"):
        for parts in (1, 30, 64, 1000):
            _report(path, "--parts", parts, "--partition", method, "-o", folder / "parts")
            owners = [int(line) for line in (folder / "parts").read_text().split()]
            require(len(owners) == 297 and min(owners) >= 0 and max(owners) < parts, f"{method} into {parts}")
        _compared(folder, "bfs", [path, "--source", 0], ["--partitions", 64, "--partition", method])


@partition_test
def sections_take_a_device_each(folder):
    program, stats = folder / "sections.fal", folder / "stats.json"
    program.write_text("""import bfs;
    void main(Graph g, int other) {
      int a[Point(g)], b[Point(g)], c[Point(g)];
      parallel sections {
        section { bfs(g, g.points[0], a); }
        section { bfs(g, g.points[other], b); }
        section { c = 7; }
      }
      parallel sections {
        section { for (p In g.points) a[p] += 1; }
        section { for (p In g.points) c[p] += a[p]; }
      }
      output(a, b, c);
    }""")
    arguments = [program, graphs.inline("0-1 1-2").write(folder), "--device", "0,1", "--stats", stats]
    result = falc("run", *arguments, "--other", 2, env=TWO_DEVICES).succeeded()
    require_lines(result, ["0 1 2 8", "1 2 1 9", "2 3 0 10"])
    require(
        json.loads(stats.read_text())["partitions"] == 1, "a section's graph is split between the devices"
    )
    _one_message(falc("run", *arguments, "--other", 3, env=TWO_DEVICES), "sections.fal:6", "out of range")
    falc("emit", program, "-o", folder / "emitted").succeeded()
    require(
        (folder / "emitted/sections.cpp").read_text().count("runSections") == 1, "the second two share `a`"
    )


@partition_test
def the_interior_runs_during_an_exchange(folder):
    arguments = [_generated(folder, "directed-mesh", 14), "--iterations", 5]
    apart, in_one = (
        _compared(folder, "pagerank", arguments, [option, 2]) for option in ("--ranks", "--partitions")
    )
    require(apart["launches"] == in_one["launches"] + 2 * 5, f"{apart} against {in_one}")
    for schedule in ("gpu", "fpga"):
        _compared(folder, "pagerank", arguments, ["--ranks", 2, "--schedule", schedule])


@partition_test
def explain_gives_each_exchange(_folder):
    text = falc("explain", SAMPLES / "mst.fal").succeeded().stdout
    for wanted in (
        "holds a replica of all points and edges, since a loop uses edges as values",
        "> reduce 'lightest' by MIN",
        "> broadcast 'tree'",
        "> partitions take turns: 'forest' has a union whose result is used",
    ):
        require(wanted in text, f"no {wanted!r} in\n{text}")
    text = falc("explain", SAMPLES / "pagerank.fal").succeeded().stdout
    require(re.findall(r"> (?:broadcast|reduce) '(\w+)'", text) == ["share"], text)


CAPPED = [
    ("bfs", "social", ["--source", 11]),
    ("sssp", "road", ["--source", 11]),
    ("pagerank", "directed-social", ["--iterations", 5]),
    ("wcc", "road", []),
    ("triangles", "social", []),
]
ALL_CAPPED = [
    (name, shape, ["--source", 11] * (name in ("bfs", "sssp", "betweenness")))
    for name in "bfs sssp pagerank wcc scc cdlp lcc betweenness triangles kcore coloring mst".split()
    for shape in ("road", "directed-social")
]


def collect():
    yield from partition_test.collect()
    for name, shape, arguments in ALL_CAPPED if EXHAUSTIVE else CAPPED:
        yield Test(f"partitions/under_a_cap/{name}-{shape}", partial(_under_a_cap, name, shape, arguments))
