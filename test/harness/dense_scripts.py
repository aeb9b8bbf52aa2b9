"""Where dense programs run, and the scripts of jobs that test/dense/jobs.fal takes."""

import itertools
import shutil
from dataclasses import dataclass, field

import numpy as np

from harness.core import FALC, ROOT, Skipped, falc, require, run
from harness.targets import TWO_DEVICES, define_options

JOBS = ROOT / "test/dense/jobs.fal"
TYPES: dict[str, type[np.floating]] = {"double": np.float64, "float": np.float32}


@dataclass(frozen=True)
class Place:
    options: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    # Oclgrind interprets, so it gets tiny shapes.
    tiny: bool = False

    def run(self, program, arguments, defines=(), cwd=None):
        words = ["run", *define_options(defines), program, *self.options]
        if not self.tiny:
            return falc(*words, *arguments, env=self.env, cwd=cwd)
        if not shutil.which("oclgrind"):
            raise Skipped("oclgrind is not installed")
        checks = ("--data-races", "--check-api", "--max-wgsize", "64", "--max-errors", "2")
        result = run("oclgrind", *checks, FALC, *words, *arguments, env=self.env, cwd=cwd)
        result.require(not result.stderr, "Oclgrind has findings")
        return result


GPU = ("--schedule", "gpu", "--copy-buffers")
# What a CPU with AVX-512 gets.
WIDE = [
    f"dense.{real}.{setting}"
    for real, lanes in (("double", 8), ("float", 16))
    for setting in (f"lanes={lanes}", "tile_rows=8", "tile_vectors=3")
]
FOUR_DEVICES = {"POCL_DEVICES": "pthread pthread pthread pthread"}


def _speeds(*speeds):
    return {"FALC_PARAMETERS": ",".join(f"dense.speed.{i}={speed}" for i, speed in enumerate(speeds))}


PLACES = {
    "cpu": Place(),
    "gpu": Place(GPU),
    "oclgrind": Place(GPU, tiny=True),
    "oclgrind-grid": Place(("--device", "0,0,0,0", *GPU), tiny=True),
    "small-groups": Place(GPU, {"POCL_MAX_WORK_GROUP_SIZE": "16"}),
    "wide": Place(env={"FALC_PARAMETERS": ",".join(WIDE)}),
    "fpga": Place(("--schedule", "fpga")),
    "devices": Place(("--device", "all", "--copy-buffers"), TWO_DEVICES),
    "gpus": Place(("--device", "all", *GPU), TWO_DEVICES),
    # A grid of 2 x 2 whose rows, and whose columns, have unequal shares.
    "gpu-grid": Place(("--device", "all", *GPU), FOUR_DEVICES | _speeds(1, 6, 2, 3)),
    "shared-memory": Place(("--device", "all"), TWO_DEVICES | _speeds(1, 3)),
    "ranks-of-devices": Place(("--ranks", "2", "--device", "0,1"), TWO_DEVICES | _speeds(6, 1, 3, 2)),
    "capped": Place(("--device-memory", "256K", "--copy-buffers")),
    "capped-ranks": Place(("--ranks", "2", "--device-memory", "1M", "--copy-buffers")),
    "2-ranks": Place(("--ranks", "2")),
    "3-ranks": Place(("--ranks", "3", "--copy-buffers")),
    "4-ranks": Place(("--ranks", "4")),
}


def near(wanted, bound, got):
    return got.shape == wanted.shape and bool(np.all(np.abs(got - wanted) <= bound))


def flat(members):
    return np.concatenate([np.zeros(0), *(member.ravel() for member in members)])


class Script:
    """Jobs, and for each a check of its result."""

    def __init__(self, folder, real="double", place=PLACES["cpu"]):
        self.folder, self.real, self.place = folder, real, place
        self.epsilon = np.finfo(TYPES[real]).eps
        self.random = np.random.default_rng(7)
        self.defines = [f"Real={real}"]
        self._names = (f"{number}.npy" for number in itertools.count())
        self._lines, self._checks = [], []

    def values(self, *shape):
        return (self.random.random(shape) - 0.5).astype(TYPES[self.real]).astype(np.float64)

    def name(self):
        return next(self._names)

    def file(self, array):
        name = self.name()
        np.save(self.folder / name, array)
        return name

    def batch(self, members):
        shapes = np.array([member.shape for member in members]).reshape(-1, 2)
        values = flat(members)
        return " ".join(map(self.file, (shapes[:, 0], shapes[:, 1], values)))

    def load(self, name):
        return np.load(self.folder / name).astype(np.float64)

    def add(self, job, *words, check=None):
        result = self.name()
        spelt = [self.file(word) if isinstance(word, np.ndarray) else str(word) for word in words]
        self._lines.append(" ".join([job, result, *spelt]))
        self._checks.append((result, check))

    def run(self, *options):
        (self.folder / "script").write_text("\n".join(self._lines) + "\n")
        return self.place.run(JOBS, ["script", *options], self.defines, self.folder)

    def check(self):
        self.run().succeeded()
        for line, (result, check) in zip(self._lines, self._checks, strict=True):
            require(check(self.load(result)), f"wrong result of '{line}' in {self.folder}")

    def refused(self, job, *words, saying):
        self._lines, self._checks = [], []
        self.add(job, *words)
        result = self.run()
        result.failed_with(*saying)
        return result
