"""The dense samples, on seeded and published inputs."""

import re
from functools import partial

import numpy as np

from harness.core import EXHAUSTIVE, ROOT, Test, data_file, require
from harness.dense_scripts import PLACES, Script, near


def _sample(name, *arguments, place="cpu"):
    return PLACES[place].run(ROOT / f"samples/{name}.fal", arguments)


def _printed_matrix(result):
    lines = result.succeeded().stdout.splitlines()
    result.require(lines[0] == "%%MatrixMarket matrix array real general", "not a Matrix Market array")
    return np.array(lines[2:], float).reshape([int(extent) for extent in lines[1].split()], order="F")


def _figure(result, name):
    found = re.findall(rf"^{name}: (\S+)$", result.succeeded().stdout + result.stderr, re.MULTILINE)
    result.require(found, f"no '{name}'")
    return float(found[0])


def _check_matrix_samples(folder):
    script = Script(folder)
    a, b = script.values(5, 5), script.values(5, 2)
    files = [folder / script.file(each) for each in (a, b)]
    require(near(a @ b, 1e-14, _printed_matrix(_sample("gemm", *files, "--repeat", 2))), "gemm is wrong")
    require(near(b, 1e-12, a @ _printed_matrix(_sample("solve", *files, "--repeat", 2))), "solve is wrong")
    result = _sample("linpack", "--n", 500)
    result.require(0 < _figure(result, "residual") < 16 and _figure(result, "gflops") > 0, "HPL's test fails")


def _check_batch_samples(_folder):
    for name in ("batched_gemm", "tridiagonal"):
        result = _sample(name, "--count", 300, "--min-size", 1, "--max-size", 50)
        result.require(
            _figure(result, "error") < 1e-13 and _figure(result, "seconds") > 0, "the error is large"
        )


def _check_cg(place, folder):
    n = 60
    entries = [(i, i, 2 + i / n) for i in range(n)] + [(i, i - 1, -1) for i in range(1, n)]
    head = f"%%MatrixMarket matrix coordinate real symmetric\n{n} {n} {len(entries)}\n"
    (folder / "chain.mtx").write_text(head + "".join(f"{i + 1} {j + 1} {value}\n" for i, j, value in entries))
    _solve_sparse(folder / "chain.mtx", place, folder)
    _sample("cg", folder / "chain.mtx", folder / "b.npy", "--iterations", 2, place=place).failed_with(
        "cg.fal:", "not converged"
    )


def _solve_sparse(path, place, folder):
    size, *entries = np.loadtxt(path, comments="%")
    a = np.zeros((int(size[0]), int(size[1])))
    for i, j, value in entries:
        a[int(i) - 1, int(j) - 1] = a[int(j) - 1, int(i) - 1] = value
    b = np.cos(np.arange(len(a)))
    np.save(folder / "b.npy", b)
    x = _printed_matrix(_sample("cg", path, folder / "b.npy", place=place))[:, 0]
    require(np.linalg.norm(a @ x - b) < 1e-8 * np.linalg.norm(b), "the residual is large")


def _check_published_cg(name, folder):
    _solve_sparse(data_file(f"mtx/{name}.mtx"), "cpu", folder)


def _check_recommendations(name, options, place, folder):
    """Two tastes: users like the items of their own parity, and each has yet to see one of those."""
    unseen = {user: user % 20 for user in range(100)}
    liked = [
        (u, i, 5 if (u + i) % 2 == 0 else 0)
        for u in unseen
        for i in range(20)
        if i not in (u % 20, (u + 1) % 20)
    ]
    (folder / "plain.txt").write_text("".join(f"{u} {i} {rating}\n" for u, i, rating in liked))
    result = _sample(
        name, folder / "plain.txt", "--rank", 2, "--holdout", 0, "--top", 3, *options, place=place
    )
    rows = [line.split() for line in result.succeeded().stdout.splitlines()]
    wanted = [[str(u), str(i % 20)] for u, first in unseen.items() for i in (first, first + 1)]
    result.require([row[:2] for row in rows] == wanted, "these are not the unseen items, best first")
    result.require(_figure(result, "train rmse") < 0.5, "the fit is poor")


def _check_ratings_formats(folder):
    """In each, user 2 has yet to see item 1, and both sides count from 1."""
    entries = "1 1 5\n1 2 3\n2 2 4\n"
    for name, head in {
        "out.stars": "% bip weighted\n",
        "square.mtx": "%%MatrixMarket matrix coordinate real general\n2 2 3\n",
    }.items():
        (folder / name).write_text(head + entries)
        result = _sample("als", folder / name, "--holdout", 0).succeeded()
        result.require(result.stdout.split()[:-1] == ["2", "1"], "not the one unseen item")
    _sample("als", folder / "out.stars", "--lambda", "inf").failed_with("penalty must be finite")


def _check_movielens(name, _folder):
    result = _sample(name, data_file("ratings/ml-latest-small/ratings.csv.gz"))
    result.require(
        _figure(result, "train rmse") < _figure(result, "test rmse") < 0.9, "the held-out error is large"
    )
    result.require(len(result.stdout.splitlines()) == 6100, "610 users must get ten items each")


def collect():
    yield Test("dense/samples/als/formats", _check_ratings_formats)
    yield Test("dense/samples/matrices", _check_matrix_samples)
    yield Test("dense/samples/batches", _check_batch_samples)
    for name in ("gr_30_30", "1138_bus"):
        yield Test(f"dense/samples/cg/{name}", partial(_check_published_cg, name))
    for place in ("cpu", "2-ranks", *(("gpu", "4-ranks") if EXHAUSTIVE else ())):
        yield Test(f"dense/samples/cg/{place}", partial(_check_cg, place))
    for place in ("cpu", *(("gpu", "3-ranks") if EXHAUSTIVE else ())):
        for name, options in {"als": (), "als-implicit": ("--implicit",), "ccd": ()}.items():
            yield Test(
                f"dense/samples/{name}/{place}", partial(_check_recommendations, name[:3], options, place)
            )
    for name in ("als", "ccd"):
        yield Test(f"dense/samples/{name}/movielens", partial(_check_movielens, name))
