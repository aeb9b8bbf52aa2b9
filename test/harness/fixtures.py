"""The samples, inputs and commands that several suites use."""

from harness.core import BUILD, ROOT, falc, run, write

BFS = ROOT / "samples/bfs.fal"
SSSP = ROOT / "samples/sssp.fal"
PAGERANK = ROOT / "samples/pagerank.fal"
EDGES = "10 20 2\n20 30 3\n10 30 9\n40 10 1\n"
DISTANCES = ["10 0", "20 2", "30 5", "40 inf"]
ROADS = [ROOT / "samples/data/roads.txt", "--source", 1]
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n"]


def roads(folder):
    """The arguments for which `sssp` prints DISTANCES."""
    return [write(folder / "my roads.txt", EDGES), "--source", "10"]


def sssp(folder, *options, **settings):
    return falc("run", SSSP, *roads(folder), *options, **settings)


def graph_info(*arguments, **settings):
    lines = falc("graph", "info", *arguments, **settings).succeeded().stdout.splitlines()
    return dict(line.split(": ", 1) for line in lines)


def moved_installation(folder):
    run("cmake", "--install", BUILD, "--prefix", folder / "first").succeeded()
    return (folder / "first").rename(folder / "moved here")
