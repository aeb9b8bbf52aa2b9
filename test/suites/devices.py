"""Devices that lack something, the FPGA flow and `falc tune`. FALC_PARAMETERS makes a CPU a lesser device."""

import json
import os
import re
import shlex
import sys

from harness import graphs, vendor_compiler
from harness.compare import require_lines
from harness.core import ROOT, Suite, falc, require, run
from harness.fixtures import BFS, ROADS, SSSP
from harness.targets import UNOPTIMISED_KERNELS

device_test = Suite("devices")
collect = device_test.collect


def _lesser(parameters, *arguments):
    return falc("run", *arguments, env={"FALC_PARAMETERS": parameters, **UNOPTIMISED_KERNELS})


def _lines(*arguments):
    return falc("run", *arguments).succeeded().stdout.splitlines()


@device_test
def without_doubles(folder):
    # The message comes before the graph is read.
    result = _lesser("device.doubles=0", SSSP, folder / "absent.txt", "--source", 1)
    result.failed_with("sssp.fal:", "cl_khr_fp64", "use float")
    arguments = ["-D", "Weight=float", SSSP, *ROADS, "--schedule", "gpu"]
    result = _lesser("device.doubles=0,device.long_atomics=0", *arguments)
    require_lines(result.succeeded(), _lines(SSSP, *ROADS))


@device_test
def without_long_atomics(folder):
    lacking = "device.long_atomics=0"
    _lesser(lacking, SSSP, *ROADS, "--schedule", "gpu").failed_with("sssp.fal:18", "int64_base_atomics")
    arguments = [SSSP, graphs.generated("social").write(folder), "--source", 1]
    require_lines(_lesser(lacking, *arguments).succeeded(), _lines(*arguments))


@device_test
def small_groups_and_little_memory(folder):
    """Reductions over sizes about a group's, with groups that the device or its local memory limits."""
    program = folder / "totals.fal"
    program.write_text("""
        void main(Graph g) {
          for (int n = 1; n < 300; n = n == 17 ? 255 : n + 1) {
            long sum = 0;
            foreach (i In range(n)) foreach (t In g.points[i].outnbrs) sum += i + t.x;
            printf("%d\\n", sum);
          }
        }""")
    graph = graphs.generated("directed")
    sizes = [*range(1, 18), *range(255, 300)]
    wanted = [str(sum(a + b for a, b, _ in graph.edges if a < n)) for n in sizes]
    for limit in ("device.largest_group=1", "gpu.group_size=256", "device.local_bytes=1500"):
        result = _lesser(f"{limit},device.long_atomics=0", program, graph.write(folder), "--schedule", "gpu")
        require_lines(result.succeeded(), wanted)


@device_test
def few_argument_bytes(_folder):
    _lesser("device.argument_bytes=64", SSSP, *ROADS).failed_with("kernel arguments", "takes 64")
    _lesser("device.argument_bytes", SSSP, *ROADS).failed_with("FALC_PARAMETERS", "NAME=INTEGER")


@device_test
def fpga_search_runs_to_its_end(folder):
    """A best-first round may change nothing and still leave candidates."""
    program = ROOT / "test/programs/schedules/widest_path.fal"
    arguments = [program, graphs.generated("road").write(folder), "--source", 0]
    require_lines(_lesser("", *arguments, "--schedule", "fpga").succeeded(), _lines(*arguments))


@device_test
def fpga_binary(folder):
    tools, project, build = folder / "tools", folder / "project", folder / "build"
    tools.mkdir()
    for name in ("aoc", "v++"):
        command = shlex.join([sys.executable, vendor_compiler.__file__, name])
        (tools / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (tools / name).chmod(0o755)
    env = {"PATH": f"{tools}:{os.environ['PATH']}"}
    falc("emit", "--schedule", "fpga", SSSP, "-o", project).succeeded()
    run("cmake", "-S", project, "-B", build, "-G", "Ninja", "-DFPGA_PLATFORM=card").succeeded()
    run("cmake", "--build", build, "--target", "aocx", "xclbin", env=env).succeeded()
    linked = (build / "kernels.xclbin").read_text()
    require(re.fullmatch(r"region1 for card\nfalc_\w+ for card\n", linked), f"v++ linked {linked}")

    preprocess = ["c++", "-x", "c", "-E", "-P", "-undef", "-D__OPENCL_VERSION__=120"]
    kernels = run(*preprocess, project / "fpga_kernels.cl").succeeded().stdout
    found = re.search(r"\b(atom(ic)?_\w+|barrier|get_\w+_id)\(", kernels)
    require(not found, f"a pipeline of one work-item calls {found and found[0]}")

    binary = build / "kernels.aocx"
    wanted = _lines(SSSP, *ROADS)
    require_lines(falc("run", SSSP, *ROADS, "--kernel-binary", binary).succeeded(), wanted)
    other = falc("run", BFS, *ROADS, "--kernel-binary", binary)
    other.failed_with("kernels.aocx was made from another program")
    falc("run", SSSP, *ROADS, "--kernel-binary", SSSP).failed_with("sssp.fal is not a binary")
    falc("run", SSSP, *ROADS, "--kernel-binary", folder / "absent").failed_with("cannot read", "absent")
    falc("run", SSSP, *ROADS, "--kernel-binary", binary, "--schedule", "gpu").failed_with("--schedule gpu")
    falc("emit", "--schedule", "asic", SSSP, "-o", project).failed_with("cpu, gpu or fpga")


@device_test
def tune_saves_what_later_runs_use(folder):
    env = {"FALC_TUNING": folder / "tuning"}
    printed = falc("tune", "--quick", "--only", "measure,graph", env=env).succeeded().stdout
    rows = ("global +strided by 32", "local +bank conflicts, stride 32", "constant +broadcast")
    for row in rows:
        figures = re.search(rf"^{row} +(\S+) +(\S+)$", printed, re.MULTILINE)
        require(figures and float(figures[2]) > 0, f"no figures for {row}:\n{printed}")
    (file,) = (folder / "tuning").iterdir()
    saved = json.loads(file.read_text())
    chosen = re.search(r"cpu.tile_kib +(\d+)", printed)
    require(chosen and saved["values"] == {"cpu.tile_kib": int(chosen[1])}, f"{saved} after:\n{printed}")

    def sssp_with(text):
        file.write_text(text)
        return falc("run", SSSP, *ROADS, env=env)

    lesser = {**saved, "values": {"device.doubles": 0}}
    sssp_with(json.dumps(lesser)).failed_with("cl_khr_fp64")
    for text, warning in ((json.dumps({**lesser, "version": 0}), "another version"), ("{", "damaged")):
        result = sssp_with(text).succeeded()
        result.require(warning in result.stderr, f"no warning of a file that is {warning}")
    falc("tune", "--device", "99", env=env).failed_with("there is no device 99")


@device_test
def pack_runs_by_itself(folder):
    run(ROOT / "tools/pack", folder / "pack.tar.gz", "--samples", "bfs").succeeded()
    run("tar", "-xzf", "pack.tar.gz", cwd=folder).succeeded()
    script = folder / "falc-pack/run"
    result = run(script, "check", "--schedule", "gpu").succeeded()
    result.require(result.stdout.count("passed bfs") == 3, "bfs was not checked on three graphs")
    answer = folder / "falc-pack/answers/road.bfs"
    answer.write_text(answer.read_text().replace(" 100\n", " 101\n", 1))
    result = run(script, "check")
    result.require(result.status == 1 and "FAILED bfs on road" in result.stdout, "a wrong answer passed")
