"""The commands and options as a user meets them. Compiling is slow, so most tests share a few programs."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

from harness.compare import one_message, require_lines, says
from harness.core import ROOT, Suite, falc, require, run, write
from harness.fixtures import BFS, DISTANCES, EDGES, PAGERANK, SSSP, moved_installation, roads, sssp
from harness.targets import targets_for

command_test = Suite("commands")
collect = command_test.collect


def printing(folder, expression, head=""):
    return write(folder / "my program.fal", f'{head}\nvoid main() {{ printf("%d\\n", {expression}); }}\n')


def build_with_cmake(project, binaries):
    generator = ["-G", "Ninja"] if shutil.which("ninja") else []
    run("cmake", "-S", project, "-B", binaries, *generator).succeeded()
    run("cmake", "--build", binaries).succeeded()


@command_test
def version(_folder):
    result = falc("--version").succeeded()
    result.require(re.fullmatch(r"falc \d+\.\d+\.\d+\n", result.stdout), "not a version")


@command_test
def help_of_falc(_folder):
    says(falc("--help"), "run", "build", "emit", "check", "explain", "devices")
    result = falc("build", "--help")
    says(result, "PROGRAM.fal")
    options = set(re.findall(r"^ +--?([\w-]+)", result.stdout, re.MULTILINE))
    result.require(options == {"D", "I", "O0", "dump-ir", "o", "mpi", "help"}, f"the help shows {options}")
    for command in ("run", "build", "emit", "generate", "check", "explain", "devices"):
        says(falc(command, "--help"), "EXAMPLES:", f"\n  falc {command}")


@command_test
def help_of_a_program(_folder):
    says(falc("run", PAGERANK, "--help"), "Usage: pagerank", "--iterations", "--damping", "0.85", "--device")


@command_test
def mistakes_in_the_command(folder):
    one_message(falc(), "--help")
    one_message(falc("compile", SSSP), "'compile' is not a command")
    one_message(falc("run"), "needs a .fal file")
    one_message(falc("build", SSSP), "-o")
    one_message(falc("build", SSSP, "-o", folder / "absent/sssp"), "absent")
    falc("check", "--fast", SSSP).failed_with("--fast")
    one_message(sssp(folder, "--sorce", "1"), "--sorce")
    one_message(falc("run", SSSP, roads(folder)[0]), "--source")


@command_test
def build(folder):
    source = shutil.copy(SSSP, folder)
    one_message(falc("build", source, "-o", source), "overwrite")
    falc("build", source, "-o", folder / "the route").succeeded()
    (folder / "sssp.fal").unlink()
    require([path.name for path in folder.iterdir()] == ["the route"], "the build left other files")
    require_lines(run(folder / "the route", *roads(folder), cwd=folder), DISTANCES)


@command_test
def emit(folder):
    project, binaries = folder / "project", folder / "binaries"
    falc("emit", SSSP, "-o", project).succeeded()
    first = {path.name: path.read_bytes() for path in project.iterdir()}
    require(set(first) == {"sssp.cpp", "kernels.cl", "kernels.inc", "CMakeLists.txt"}, f"wrote {list(first)}")
    falc("emit", SSSP, "-o", project).succeeded()
    require(all((project / name).read_bytes() == text for name, text in first.items()), "the text varies")

    build_with_cmake(project, binaries)
    require_lines(run(binaries / "sssp", *roads(folder)), DISTANCES)

    write(project / "kernels.cl", first["kernels.cl"].decode() + "// edited by hand\n")
    run("cmake", "--build", binaries).succeeded()
    require(b"edited by hand" in (binaries / "sssp").read_bytes(), "the edit did not reach the executable")


@command_test
def emit_spares_another_project(folder):
    lists = write(folder / "CMakeLists.txt", "project(mine)\n")
    one_message(falc("emit", SSSP, "-o", folder), "CMakeLists.txt")
    require(lists.read_text() == "project(mine)\n", "the file was overwritten")


def build_every_sample(compiler, project):
    samples = sorted((ROOT / "samples").glob("*.fal"))
    parts = "".join(f"add_subdirectory({sample.stem})\n" for sample in samples)
    write(project / "CMakeLists.txt", f"cmake_minimum_required(VERSION 3.16)\nproject(all CXX)\n{parts}")
    for sample in samples:
        run(compiler, "emit", sample, "-o", project / sample.stem).succeeded()
    build_with_cmake(project, project / "binaries")
    for sample in samples:
        says(run(project / "binaries" / sample.stem / sample.stem, "--help"), f"Usage: {sample.stem}")


@command_test
def installed(folder):
    prefix = moved_installation(folder)
    installed_falc = prefix / "bin/falc"
    require_lines(run(installed_falc, "run", SSSP, *roads(folder), env={"FALC_CACHE": folder}), DISTANCES)
    says(run(installed_falc, "devices"), falc("devices").succeeded().stdout.split(",")[0])
    build_every_sample(installed_falc, folder / "samples")
    # It must be using its own copies, not the source tree's.
    (prefix / "lib/libfal_runtime.a").unlink()
    one_message(run(installed_falc, "run", SSSP), "libfal_runtime.a")
    shutil.rmtree(prefix / "share/falc/stdlib")
    run(installed_falc, "check", SSSP).failed_with()


@command_test
def check(_folder):
    result = falc("check", SSSP).succeeded()
    result.require(not result.stdout and not result.stderr, "a sound program needs no words")
    dump = falc("check", "--dump-ir", SSSP).succeeded()
    dump.require("main" in dump.stderr and not dump.stdout, "expected the IR on stderr")


@command_test
def explain(_folder):
    optimised, plain = falc("explain", SSSP), falc("explain", "-O0", SSSP).succeeded()
    says(optimised, ".fal:", "bucket")
    plain.require(plain.stdout != optimised.stdout, "-O0 must infer no schedule")


@command_test
def devices(folder):
    result = falc("devices").succeeded()
    result.require(re.match(r"\s*0\b", result.stdout), "the list does not start with device 0")
    for device in ("0", "cpu"):
        require_lines(sssp(folder, "--device", device), DISTANCES)
    one_message(sssp(folder, "--device", "99"), "99")
    one_message(sssp(folder, "--device", "abacus"), "abacus")


@command_test
def threads(folder):
    require_lines(sssp(folder, "--threads", "1"), DISTANCES)


@command_test
def standard_input(_folder):
    require_lines(falc("run", SSSP, "-", "--source", "10", stdin=EDGES), DISTANCES)


@command_test
def output(folder):
    printed = sssp(folder).succeeded().stdout
    file = folder / "results.txt"
    require_lines(sssp(folder, "--output", file), [])
    require(file.read_text() == printed, "the file differs from stdout")
    sssp(folder, "--output", file, "--source", "11").failed_with()
    require(file.read_text() == printed, "a failed run changed the file")
    one_message(sssp(folder, "--output", folder / "absent/results.txt"), "absent/results.txt")

    sssp(folder, "--output", folder / "results.csv").succeeded()
    header, *rows = (folder / "results.csv").read_text().splitlines()
    require(header.startswith("id,") and rows == printed.replace(" ", ",").splitlines(), "not the CSV table")


@command_test
def repeat_and_stats(folder):
    def stats(repeats):
        require_lines(sssp(folder, "--repeat", repeats, "--stats", folder / "stats.json"), DISTANCES)
        return json.loads((folder / "stats.json").read_text())

    once, thrice = stats(1), stats(3)
    require(len(thrice["run_seconds"]) == 3 and min(thrice["run_seconds"]) > 0, f"run_seconds in {thrice}")
    for key in ("load_seconds", "build_seconds", "launches", "peak_device_bytes", "peak_host_bytes"):
        require(thrice[key] > 0, f"{key} in {thrice}")
    require({"prepare_seconds", "rounds"} <= thrice.keys(), f"keys are missing in {thrice}")
    require(
        (thrice["partitions"], thrice["devices"], thrice["bytes_sent"]) == (1, 1, 0), f"counts in {thrice}"
    )
    require(thrice["launches"] < 2 * once["launches"], "the counts must be those of one repeat")


@command_test
def undirected(folder):
    require_lines(sssp(folder, "--undirected"), [*DISTANCES[:3], "40 1"])


@command_test
def simple(folder):
    def ranks(edges, *options):
        return falc("run", PAGERANK, write(folder / "graph.txt", edges), *options).succeeded()

    clean = "1 2\n1 3\n3 1\n"
    cluttered = clean + "1 2\n2 2\n"
    wanted = ranks(clean).stdout
    require_lines(ranks(cluttered, "--simple"), wanted.splitlines())
    require(ranks(cluttered).stdout != wanted, "without --simple, loops and parallel edges count")


@command_test
def defines_and_imports(folder):
    write(folder / "my library/twice.fal", "int twice(int x) { return 2 * x; }\n")
    program = printing(folder, "twice(N)", "import twice;\n#define N 4")
    falc("check", program).failed_with("twice")
    require_lines(falc("run", "-I", folder / "my library", program), ["8"])
    require_lines(falc("run", "-D", "N=21", f"-I{folder}/my library", program), ["42"])


@command_test
def arguments_pass_untouched(folder):
    program = write(
        folder / "echo.fal",
        "int main(int argc, char *argv[]) {\n"
        '  for (int i = 0; i < argc; i++) printf("[%s]\\n", argv[i]);\n'
        "  return 3;\n"
        "}\n",
    )
    words = ["-t", "4", "-O0", "-D", "a  b", "", f"@{program}", "$HOME;*", "--version", "--", "--simple"]
    result = falc("run", program, "--threads", "1", *words)
    result.require(result.stdout.splitlines() == [f"[{word}]" for word in ["echo", *words]], "argv differs")
    result.require(result.status == 3, "the status must be main's")


@command_test
def files_that_a_program_writes(folder):
    program = write(
        folder / "files.fal",
        "void main(Graph g, FILE* numbers) {\n"
        '  FILE* doubled = fopen("doubled.txt", "w");\n'
        '  for (int n; fscanf(numbers, "%d", &n) == 1;) fprintf(doubled, "%d\\n", 2 * n);\n'
        '  g.write("copy.csv");\n'
        "  Graph copy;\n"
        '  copy.read("copy.csv");\n'
        "  output(copy);\n"
        "  exit(3);\n"
        "}\n",
    )
    result = falc("run", program, roads(folder)[0], "-", stdin="4 5", cwd=folder)
    result.require(result.status == 3, "the status must be that given to exit")
    result.require(result.stdout.splitlines() == sorted(EDGES.splitlines()), "the graph read back differs")
    require((folder / "doubled.txt").read_text() == "8\n10\n", "the file left open is not complete")


@command_test
def cache(folder):
    def answer(number):
        require_lines(falc("run", program, env={"FALC_CACHE": folder / "cache"}), [str(number)])

    def entries():
        return {path.name: path.stat().st_ino for path in (folder / "cache/programs").iterdir()}

    library = write(folder / "answer.fal", "int answer() { return 1; }\n")
    program = printing(folder, "answer()", "import answer;")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(answer, [1, 1, 1]))
    built = entries()
    require(len(built) == 1, f"three runs at once left {built}")
    answer(1)
    require(entries() == built, "an unchanged program was built again")
    write(library, "int answer() { return 2; }\n")
    answer(2)
    printing(folder, "answer() + 1", "import answer;")
    answer(3)
    one_message(falc("run", program, env={"FALC_CACHE": library}), "FALC_CACHE")


@command_test
def syntax_error(folder):
    one_message(falc("run", printing(folder, "1 +")), "my program.fal:2:", "^")


@command_test
def type_error(folder):
    program = write(folder / "typo.fal", "void main(Graph g) {\n  int n = g;\n}\n")
    one_message(falc("run", program), "typo.fal:2:", "^")


@command_test
def suggestions(folder):
    program = write(
        folder / "guesses.fal",
        "void main(Graph g, Point p) {\n"
        "  int n = g.npionts + p.out_degree;\n"
        "  foreach (q In g.nodes) n++;\n"
        "  foreach (t In p.neighbors) n++;\n"
        "}\n",
    )
    meant = ("npoints", "outnbrs.size", "points", "nbrs")
    falc("check", program).failed_with(*(f"did you mean '{word}'?" for word in meant))


@command_test
def missing_files(folder):
    one_message(falc("run", folder / "absent.fal"), "absent.fal", "No such file")
    one_message(falc("run", SSSP, folder / "absent.txt", "--source", "1"), "absent.txt")


@command_test
def malformed_graph(folder):
    graph = write(folder / "broken.txt", "1 2 5\n2 3 4\n3 4 far\n4 5 1\n")
    one_message(falc("run", SSSP, graph, "--source", "1"), "broken.txt:3", "far")


@command_test
def source_not_in_the_graph(folder):
    one_message(falc("run", BFS, roads(folder)[0], "--source", "99"), "99")


@command_test
def overflow_in_a_kernel(folder):
    graph = write(folder / "far.txt", "0 1 2000000000\n1 2 2000000000\n")
    for target in targets_for("sssp"):
        one_message(target.run(SSSP, [graph, "--source", "0"], ["Weight=int"]), "overflow", ".fal:")


@command_test
def no_opencl_device(folder):
    (folder / "vendors").mkdir()
    env = {"OCL_ICD_VENDORS": folder / "vendors"}
    one_message(sssp(folder, env=env), "OpenCL")
    one_message(falc("devices", env=env), "OpenCL")
