"""Times one peer of the dense benchmark, in a process of its own: `python -m benchmark.dense.peers JOB ...`.

It prints `name: value` lines, as the samples do.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmark.dense import inputs

ROW_MAJOR, AS_IT_IS, TRANSPOSED = 101, 111, 112
TYPES = {"double": ("d", np.float64, ctypes.c_double), "float": ("s", np.float32, ctypes.c_float)}
random = np.random.default_rng(1)


def _at(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def _fortran(function: Any, *arguments: Any) -> None:
    function(
        *(ctypes.byref(ctypes.c_int(each)) if isinstance(each, int) else _at(each) for each in arguments)
    )


def _time(trials: int, job: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> None:
    times = []
    for _ in range(trials):
        prepare()
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    print(f"seconds: {min(times)}")


def openblas(real: str, m: int, n: int, k: int, trials: int, form: str) -> None:
    letter, dtype, scalar = TYPES[real]
    a, b, c = (random.random(size).astype(dtype) for size in (m * k, k * n, m * n))
    gemm = getattr(ctypes.CDLL("libopenblas.so.0"), f"cblas_{letter}gemm")
    forms = [TRANSPOSED if each == "T" else AS_IT_IS for each in form]
    left, right = (_at(a), m if form[0] == "T" else k), (_at(b), k if form[1] == "T" else n)
    _time(
        trials + 1, lambda: gemm(ROW_MAJOR, *forms, m, n, k, scalar(1), *left, *right, scalar(0), _at(c), n)
    )


def clblast(real: str, n: int) -> None:
    letter, dtype, scalar = TYPES[real]
    opencl, size, handle = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_size_t, ctypes.c_void_p
    for maker in (opencl.clCreateContext, opencl.clCreateCommandQueue, opencl.clCreateBuffer):
        maker.restype = handle
    platform, device, default_type, copy_host = handle(), handle(), ctypes.c_uint64(1), ctypes.c_uint64(32)
    opencl.clGetPlatformIDs(1, ctypes.byref(platform), None)
    opencl.clGetDeviceIDs(platform, default_type, 1, ctypes.byref(device), None)
    context = handle(opencl.clCreateContext(None, 1, ctypes.byref(device), None, None, None))
    queue = handle(opencl.clCreateCommandQueue(context, device, ctypes.c_uint64(0), None))
    values = random.random(n * n).astype(dtype)
    buffers = [
        opencl.clCreateBuffer(context, copy_host, size(values.nbytes), _at(values), None) for _ in "abc"
    ]
    a, b, c = ((handle(buffer), size(0), size(n)) for buffer in buffers)
    gemm = getattr(ctypes.CDLL("libclblast.so.1"), f"CLBlast{letter.upper()}gemm")

    def multiply() -> None:
        shape = (ROW_MAJOR, AS_IT_IS, AS_IT_IS, size(n), size(n), size(n))
        status = gemm(*shape, scalar(1), *a, *b, scalar(0), *c, ctypes.byref(queue), None)
        if status != 0 or opencl.clFinish(queue) != 0:
            sys.exit(f"CLBlast failed with status {status}")

    _time(2, multiply)


def getrf(n: int, trials: int) -> None:
    library = ctypes.CDLL("libopenblas.so.0")
    a, pivots = np.empty(n * n), np.empty(n, np.int32)
    _time(
        trials,
        lambda: _fortran(library.dgetrf_, n, n, a, n, pivots, 0),
        lambda: np.subtract(random.random(out=a), 0.5, a),
    )


def scalapack(n: int, block: int) -> None:
    """One rank of a row of them, which suits few ranks best."""
    library = ctypes.CDLL("libscalapack-openmpi.so.2.2", ctypes.RTLD_GLOBAL)
    rank, ranks, grid = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    library.Cblacs_pinfo(ctypes.byref(rank), ctypes.byref(ranks))
    library.Cblacs_get(-1, 0, ctypes.byref(grid))
    library.Cblacs_gridinit(ctypes.byref(grid), b"R", 1, ranks)
    columns = int(np.count_nonzero(np.arange(n) // block % ranks.value == rank.value))
    a = np.random.default_rng(rank.value).random(n * columns) - 0.5
    layout = np.array([1, grid.value, n, n, block, block, 0, 0, n], np.int32)
    pivots, status = np.empty(n + block, np.int32), np.zeros(1, np.int32)
    library.Cblacs_barrier(grid, b"A")
    start = time.perf_counter()
    _fortran(library.pdgetrf_, n, n, a, 1, 1, layout, pivots, status)
    library.Cblacs_barrier(grid, b"A")
    if rank.value == 0 and status[0] == 0:
        print(f"seconds: {time.perf_counter() - start}")
    library.Cblacs_exit(0)


def gemm_loop(library: str, count: int, least: int, most: int, trials: int) -> None:
    m, n, k = (inputs.batch_sizes(count, least, most, seed) for seed in (1, 2, 3))
    starts = np.concatenate([[0], np.cumsum(np.stack([m * k, k * n, m * n], 1))])
    values = random.random(starts[-1])
    _time(trials, lambda: ctypes.CDLL(library).gemmLoop(count, *map(_at, (m, n, k, starts, values))))


def gtsv_loop(library: str, count: int, least: int, most: int, trials: int) -> None:
    n = inputs.batch_sizes(count, least, most, 1)
    starts = np.concatenate([[0], np.cumsum(n)])
    first = random.random(3 * starts[-1]) - 0.5 + np.repeat(np.tile([0, 2, 0], count), np.repeat(n, 3))
    bands, x = np.empty_like(first), np.empty(starts[-1])

    def prepare() -> None:
        bands[:] = first
        random.random(out=x)

    _time(trials, lambda: ctypes.CDLL(library).gtsvLoop(count, *map(_at, (n, starts, bands, x))), prepare)


def eigen(library: str, side: int, tolerance: str, answer: str) -> None:
    starts, columns, values = inputs.laplacian(side)
    b, x = np.ones(side**3), np.zeros(side**3)
    arrays = (starts.astype(np.int32), columns.astype(np.int32), values.astype(np.float64), b, x)
    solve = ctypes.CDLL(library).eigenCg
    _time(
        1, lambda: print("iterations:", solve(side**3, *map(_at, arrays), ctypes.c_double(float(tolerance))))
    )
    np.save(answer, x)


def factorise(package: str, method: str, path: str, rank: int, iterations: int, penalty: str) -> None:
    """Three steps of conjugate gradients in floats, which is each package's fastest setting."""
    import scipy.sparse  # type: ignore[import-not-found]

    user, item, halves = np.load(path)
    held = inputs.fal_random(user, item + user.max() + 1) < inputs.HOLDOUT
    stars = (halves / 2).astype(np.float32)
    shape = (user.max() + 1, item.max() + 1)
    training = scipy.sparse.coo_matrix((stars[~held], (user[~held], item[~held])), shape)
    user, item = user[held], item[held]
    if package == "implicit":
        from implicit.cpu.als import AlternatingLeastSquares  # type: ignore[import-not-found]

        model = AlternatingLeastSquares(rank, float(penalty), iterations=iterations, random_state=1)
        training = training.tocsr()
        training.data += 1
        _time(1, lambda: model.fit(training, show_progress=False))
        predicted = np.einsum("ij,ij->i", model.user_factors[user], model.item_factors[item])
    else:
        import cmfrec  # type: ignore[import-not-found]

        settings = {
            "k": rank,
            "lambda_": float(penalty),
            "niter": iterations,
            "use_cg": True,
            "use_float": True,
        }
        settings |= {"finalize_chol": False, "precompute_for_predictions": False, "verbose": False}
        model = (
            cmfrec.CMF_implicit(**settings)
            if method == "implicit"
            else cmfrec.CMF(**settings, scale_lam=True)
        )
        _time(1, lambda: model.fit(training))
        predicted = model.predict(user, item)
    wanted = 1 if method == "implicit" else stars[held]
    print(f"error: {np.sqrt(np.nanmean((predicted - wanted) ** 2))}")


if __name__ == "__main__":
    jobs = (openblas, clblast, getrf, scalapack, gemm_loop, gtsv_loop, eigen, factorise)
    job: Any = next(each for each in jobs if each.__name__ == sys.argv[1])
    job(*(int(word) if word.isdigit() else word for word in sys.argv[2:]))
