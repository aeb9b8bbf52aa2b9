"""Times the dense intrinsics beside OpenBLAS, CLBlast, ScaLAPACK, Eigen, implicit and cmfrec.

Each time is the shortest of its trials, on both sides. The peers are installed if they are missing: Debian's
packages, and those from PyPI into build/bench-peers. The status is 1 if an answer is wrong or, at full size,
if a target is missed.
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmark.dense import inputs
from benchmark.processes import BUILD, ROOT, BenchError, Words, completed, run, run_with_peak, say
from benchmark.suite import KEPT_INPUTS, Bench, parser_with, run_parts

HERE = Path(__file__).resolve().parent
PEERS = ("-m", "benchmark.dense.peers")
PACKAGES = ("libopenblas-dev", "libclblast1", "libscalapack-openmpi2.2", "libeigen3-dev", "python3-venv")
PYPI = ("implicit", "cmfrec", "scipy")
# OpenBLAS's core types, and the CPU flag that each needs.
CORE_TYPES = {"Haswell": "avx2", "Zen": "avx2", "SkylakeX": "avx512f"}
MPIRUN: Words = ["mpirun", "--allow-run-as-root", "--bind-to", "core", "-n", 2]
# For the peers that share out their work themselves. Bound threads never meet on one core.
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_PROC_BIND": "true"}

Figures = dict[str, float]


@dataclass(frozen=True)
class Row:
    job: str
    peer: str
    ours: float
    theirs: float
    unit: str
    target: float | None

    @property
    def ratio(self) -> float:
        """Above 1 where falc is better."""
        return self.ours / self.theirs if self.unit in ("GFlop/s", "times") else self.theirs / self.ours

    def __str__(self) -> str:
        figures = f"{self.ours:10.4g}{self.theirs:10.4g} {self.unit:8}{self.ratio:7.2f}"
        return f"{self.job:44}{self.peer:14}{figures}{self.target or '':>8}"


def _figures(text: str) -> Figures:
    return {name: float(value) for name, value in re.findall(r"^(\w+): (\S+)$", text, re.MULTILINE)}


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise BenchError(problem)


def _kept_input(name: str, write: Callable[[Path], None]) -> Path:
    path = KEPT_INPUTS / name
    if not path.exists():
        KEPT_INPUTS.mkdir(parents=True, exist_ok=True)
        write(path)
    return path


@contextmanager
def _rival_on(core: int) -> Iterator[None]:
    """A process that takes half of a core."""
    with subprocess.Popen(["taskset", "-c", str(core), sys.executable, "-c", "while True: pass"]) as rival:
        try:
            yield
        finally:
            rival.kill()


class Suite:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._quick = bench.options.quick
        self._trials = 2 if self._quick else 3

    @cached_property
    def _blas(self) -> dict[str, str]:
        """The setting under which OpenBLAS is fastest here."""
        os.environ.pop("OPENBLAS_CORETYPE", None)
        flags = Path("/proc/cpuinfo").read_text().split()
        settings = [{}, *({"OPENBLAS_CORETYPE": core} for core, flag in CORE_TYPES.items() if flag in flags)]
        trial: Words = [sys.executable, *PEERS, "openblas", "double", 1024, 1024, 1024, 5, "NN"]
        return min(settings, key=lambda setting: _figures(run(trial, setting))["seconds"])

    @cached_property
    def _loops(self) -> Path:
        library = self._bench.scratch / "peers.so"
        options = "-O3 -march=native -DNDEBUG -fopenmp -shared -fPIC -I/usr/include/eigen3".split()
        run(["g++", *options, HERE / "peers.cpp", "-o", library, "-lopenblas"])
        return library

    @cached_property
    def _python_with_peers(self) -> Path:
        folder = BUILD / "bench-peers"
        if not (folder / "installed").exists():
            say(f"Installing {' '.join(PYPI)}")
            run([sys.executable, "-m", "venv", folder])
            run([folder / "bin/pip", "install", *PYPI])
            (folder / "installed").touch()
        return folder / "bin/python"

    def _peer(
        self, *words: str | int | Path, start: Words = (sys.executable,), serial_blas: bool = False
    ) -> Figures:
        env = {**self._blas, **(ONE_BLAS_THREAD if serial_blas else {})}
        return _figures(run([*start, *PEERS, *words], env))

    def _product(
        self, real: str, shape: Sequence[int], form: str, target: float | None, start: Words = ()
    ) -> Row:
        m, n, k = shape
        trials = max(self._trials, min(int(2e10 / (m * n * k)), 20))
        switches = [f"--transpose-{name}" for name, letter in zip("ab", form, strict=True) if letter == "T"]
        program = self._bench.build(
            HERE / "time_gemm.fal", "-D", f"Real={real}", *(["--mpi"] if start else [])
        )
        ours = _figures(run([*start, program, "--m", m, "--n", n, "--k", k, "--trials", trials, *switches]))
        _require(ours["error"] < k * (1e-7 if real == "float" else 2e-16), f"gemm of {shape} is wrong")
        theirs = self._peer("openblas", real, m, n, k, trials, form)
        speeds = (2e-9 * m * n * k / each["seconds"] for each in (ours, theirs))
        job = f"gemm {real} {m} x {n} x {k} {'on 2 ranks' if start else form}"
        return Row(job, "OpenBLAS", next(speeds), next(speeds), "GFlop/s", target)

    def gemm(self) -> Iterator[Row]:
        odd = [((1001, 997, 1003), "NN"), ((100_000, 32, 32), "NN"), ((48, 48, 100_000), "TN")]
        if not self._quick:
            odd += [((2047, 2049, 1001), "TT"), ((32, 4000, 4000), "NN"), ((4000, 32, 4000), "NN")]
            odd += [((4000, 4000, 32), "NT"), ((4000, 1, 4000), "NN")]
        for real in ("double", "float"):
            for n in (1024,) if self._quick else (2048, 4096):
                row = self._product(real, (n, n, n), "NN", 0.9)
                yield row
                if n == 2048:
                    theirs = 2e-9 * n**3 / self._peer("clblast", real, n)["seconds"]
                    yield replace(row, peer="CLBlast", theirs=theirs, target=4)
            for shape, form in odd:
                yield self._product(real, shape, form, 0.7)

    def _batch(self, sample: str, loop: str, shape: tuple[int, int, int], target: float | None) -> Row:
        count, least, most = shape
        count //= 4 if self._quick else 1
        program = self._bench.build(f"samples/{sample}.fal")
        command: Words = [program, "--count", count, "--min-size", least, "--max-size", most]
        trials = [_figures(run(command)) for _ in range(self._trials)]
        _require(all(trial["error"] < 1e-12 for trial in trials), f"{sample} is wrong")
        ours = min(trial["seconds"] for trial in trials)
        theirs = self._peer(loop, self._loops, count, least, most, self._trials, serial_blas=True)["seconds"]
        job = f"{sample} {count} of {least} to {most}"
        return Row(job, loop.replace("_", " "), ours, theirs, "s", target)

    def batches(self) -> Iterator[Row]:
        shapes = ((50_000, 4, 32), (3000, 4, 128))
        rows = [self._batch("batched_gemm", "gemm_loop", shape, None) for shape in shapes]
        yield from rows
        mean = geometric_mean(row.ratio for row in rows)
        yield Row("batched_gemm, geometric mean", "gemm loop", mean, 1, "times", 1.5)
        for shape in ((200_000, 32, 32), (20_000, 512, 512), (40_000, 8, 512)):
            yield self._batch("tridiagonal", "gtsv_loop", shape, 2)

    def _linpack(self, start: Words, n: int, *options: str) -> tuple[float, int]:
        """Gives GFlop/s and the peak of memory."""
        program = self._bench.build("samples/linpack.fal", *options)
        # Large enough that ranks time their devices, so that every kernel is built.
        run([*start, program, "--n", 2500])
        text, peak = run_with_peak([*start, program, "--n", n])
        _require(_figures(text)["residual"] < 16, "linpack's residual is 16 or more")
        return _figures(text)["gflops"], peak

    def linpack(self) -> Iterator[Row]:
        n = 3000 if self._quick else 8000
        speed, peak = max(self._linpack([], n) for _ in range(2))
        theirs = 2e-9 / 3 * n**3 / self._peer("getrf", n, 2)["seconds"]
        yield Row(f"linpack {n}", "OpenBLAS", speed, theirs, "GFlop/s", 0.85)
        yield Row(f"linpack {n}, memory", "1.3 matrices", peak / 2**20, 1.3 * 8 * n * n / 2**20, "MiB", 1)

    def ranks(self) -> Iterator[Row]:
        n = 3000 if self._quick else 8000
        peers = (
            self._peer("scalapack", n, block, start=[*MPIRUN, sys.executable], serial_blas=True)
            for block in (96, 192)
        )
        theirs = 2e-9 / 3 * n**3 / min(each["seconds"] for each in peers)
        ours = self._linpack(MPIRUN, n, "--mpi")[0]
        yield Row(f"linpack {n} on 2 ranks", "ScaLAPACK", ours, theirs, "GFlop/s", 1)
        cores = sorted(os.sched_getaffinity(0))[:2]
        with _rival_on(cores[1]):
            apart = sum(self._linpack(["taskset", "-c", core], n)[0] for core in cores)
            together = self._linpack(MPIRUN, n, "--mpi")[0]
        yield Row(f"linpack {n} on 2 ranks, one slowed", "their sum", together, apart, "GFlop/s", 0.8)
        yield self._product("double", (1024 if self._quick else 4096,) * 3, "NN", None, MPIRUN)

    def cg(self) -> Iterator[Row]:
        side, tolerance = 64 if self._quick else 126, "1e-6"
        matrix = _kept_input(f"laplacian-{side}.wsg", lambda path: inputs.write_laplacian(side, path))
        b, x, wanted = (self._bench.scratch / name for name in ("b.npy", "x.npy", "eigen.npy"))
        np.save(b, np.ones(side**3))
        options: Words = ["--tolerance", tolerance, "--output", x, "--stats", self._bench.stats_file]
        result = completed([self._bench.build("samples/cg.fal"), matrix, b, *options])
        stats = self._bench.stats()
        ours = (stats["prepare_seconds"] + stats["run_seconds"][0]) / _figures(result.stderr)["iterations"]
        eigen = self._peer("eigen", self._loops, side, tolerance, wanted, serial_blas=True)
        _require(np.allclose(np.load(x), np.load(wanted), rtol=1e-3), "cg and Eigen disagree")
        theirs = eigen["seconds"] / eigen["iterations"]
        yield Row(f"cg {side**3} rows, an iteration", "Eigen", 1e3 * ours, 1e3 * theirs, "ms", 1.5)

    def _factorise(self, model: str, packages: Sequence[str], methods: Sequence[str]) -> Iterator[Row]:
        count, iterations, penalty = 10**6 if self._quick else 10**7, 10, "0.05"
        file = _kept_input(f"ratings-{count}.csv", lambda path: inputs.write_ratings(count, path))
        program = self._bench.build(HERE / "time_factorise.fal")
        settings: Words = ["--iterations", iterations, "--lambda", penalty, "--holdout", str(inputs.HOLDOUT)]
        for rank in (32,) if self._quick else (32, 100):
            words: Words = [model, file.with_suffix(".npy"), rank, iterations, penalty]
            peers = {
                package: self._peer(
                    "factorise", package, *words, start=[self._python_with_peers], serial_blas=True
                )
                for package in packages
            }
            package, theirs = min(peers.items(), key=lambda peer: peer[1]["seconds"])
            for method in methods:
                ours = _figures(run([program, file, "--rank", rank, *settings, "--method", method]))
                job = f"{'als --implicit' if method == 'implicit' else method} {count} ratings, rank {rank}"
                yield Row(job, package, ours["seconds"], theirs["seconds"], "s", 2)
                yield Row("  its held-out error", package, ours["error"], theirs["error"], "rmse", 0.99)

    def explicit(self) -> Iterator[Row]:
        return self._factorise("explicit", ["cmfrec"], ["als", "ccd"])

    def implicit(self) -> Iterator[Row]:
        return self._factorise("implicit", ["implicit", "cmfrec"], ["implicit"])


JOBS = [Suite.gemm, Suite.batches, Suite.linpack, Suite.ranks, Suite.cg, Suite.explicit, Suite.implicit]


def _install_peers(bench: Bench) -> None:
    script = 'source "$(dirname "$0")/common.sh" && need_packages "$@"'
    if subprocess.run(["bash", "-c", script, str(ROOT / "tools/bench"), *PACKAGES]).returncode != 0:
        bench.problems.append("the peers are not all installed")


def _measure(bench: Bench) -> None:
    print(f"On {len(os.sched_getaffinity(0))} cores:\n")
    print(f"{'job':44}{'peer':14}{'falc':>10}{'peer':>10} {'':8}{'ratio':>7}{'target':>8}", flush=True)
    suite = Suite(bench)
    for job in (each for each in JOBS if each.__name__ in bench.options.jobs):
        with bench.attempt(job.__name__):
            for row in job(suite):
                print(row, flush=True)
                missed = f"{row.job.strip()}: {row.ratio:.2f} times {row.peer}, below {row.target}"
                bench.require(row.target is None or row.ratio >= row.target, missed)


def main() -> int:
    names = [job.__name__ for job in JOBS]
    parser = parser_with("tools/bench dense", __doc__)
    parser.add_argument("--quick", action="store_true", help="smaller inputs, which have no targets")
    parser.add_argument("--jobs", nargs="+", choices=names, default=names, help="the parts to run (all)")
    options = parser.parse_args()
    return run_parts(options, [_install_peers, _measure], judged=not options.quick)


if __name__ == "__main__":
    sys.exit(main())
