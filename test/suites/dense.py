"""The dense intrinsics against NumPy's BLAS and LAPACK.

test/dense/jobs.fal runs a script of jobs, so that one build of each kernel serves many seeded shapes.
FALC_TEST_EXHAUSTIVE=1 runs every job in both types on every target.
"""

import gzip
import itertools
import json
import re
from functools import partial

import numpy as np

from harness.core import EXHAUSTIVE, Test, require
from harness.dense_scripts import JOBS, PLACES, Place, Script, flat, near

SIDES = (1, 7, 11, 15, 33, 500)
TRANSPOSES = list(itertools.product((0, 1), repeat=2))


def _product(script, shape, alpha, beta, transposes):
    """Gives the three operands, the result, and a bound on each value's rounding error."""
    m, n, k = shape
    a, b, c = script.values(m, k), script.values(k, n), script.values(m, n)
    wanted = alpha * a @ b + beta * c
    bound = (np.sqrt(k) + 4) * script.epsilon * (abs(alpha) * np.abs(a) @ np.abs(b) + np.abs(beta * c))
    # What BLAS does not read must not spread.
    if alpha == 0:
        a[:], b[:] = np.nan, np.nan
    if beta == 0:
        c[:] = np.nan
    return (a.T if transposes[0] else a, b.T if transposes[1] else b, c), wanted, bound


def _scalars():
    return itertools.cycle([(1, 0), (-0.5, 2), (2, 0), (1, 1), (0, 0.5), (-1, 0), (0.25, -1)])


def _gemm(script):
    if script.place.tiny:
        shapes = [(1, 1, 1), (33, 7, 11), (3, 70, 9), (5, 4, 0), (2, 3, 300)]
    else:
        sizes = list(itertools.product(SIDES, SIDES, SIDES))
        shapes = sizes if EXHAUSTIVE else sizes[::7]
        shapes += [(0, 3, 2), (3, 0, 2), (5, 4, 0), (3, 2, 9000), (1100, 20, 40), (150, 140, 1100)]
        shapes += [tuple(script.random.integers(1, 200, 3)) for _ in range(6)]
        shapes += [(1500, 130, 129)]
    scalars = _scalars()
    for shape, transposes in itertools.product(shapes, TRANSPOSES):
        alpha, beta = next(scalars)
        operands, wanted, bound = _product(script, shape, alpha, beta, transposes)
        script.add("gemm", *operands, alpha, beta, *transposes, check=partial(near, wanted, bound))
    long_ones = [] if script.place.tiny else [(700, 300), (2, 40000)]
    for (m, k), transposed in itertools.product([(1, 1), (9, 70), *long_ones], (0, 1)):
        alpha, beta = next(scalars)
        (a, x, y), wanted, bound = _product(script, (m, 1, k), alpha, beta, (transposed, 0))
        script.add(
            "gemv", a, x, y, alpha, beta, transposed, 0, check=partial(near, wanted[:, 0], bound[:, 0])
        )
    for a in (script.values(1, 5), script.values(37, 130)):
        script.add("transpose", a, check=partial(near, a.T, 0))


def _is_lu(script, a, pivots_file, got):
    """No multiplier above 1 means that each pivot was its column's largest."""
    lower, upper = np.tril(got, -1) + np.eye(len(a)), np.triu(got)
    swapped = a.copy()
    for i, pivot in enumerate(script.load(pivots_file).astype(int)):
        swapped[[i, pivot]] = swapped[[pivot, i]]
    bound = (np.sqrt(len(a)) + 4) * script.epsilon * np.abs(lower) @ np.abs(upper)
    return np.abs(lower).max() <= 1 and near(swapped, bound, lower @ upper)


def _lu(script):
    sizes = [1, 2, 41] if script.place.tiny else [1, 2, 7, 8, 24, 25, 97, 200, 531, 1300]
    for a in [np.array([[0.0, 1], [1, 0]]), *(script.values(n, n) for n in sizes)]:
        pivots = script.name()
        script.add("lu", a, pivots, check=partial(_is_lu, script, a, pivots))
    systems = [(35, 2)] if script.place.tiny else [(1, 1), (33, 1), (70, 300), (300, 1), (257, 19)]
    # Rows of very different sizes make pivots that look like noise beside their columns.
    graded = script.values(60, 60) + 30 * np.eye(60)
    graded[30:] *= 2.0**-70
    for a, columns in [
        (np.array([[1, 1], [1e-20, 2e-20]]), 1),
        (graded, 2),
        *((script.values(n, n), k) for n, k in systems),
    ]:
        b = a @ script.values(len(a), columns)
        condition = np.linalg.cond(a / np.abs(a).max(axis=1, keepdims=True))
        script.add("solve", a, b, check=partial(near, np.linalg.solve(a, b), 20 * script.epsilon * condition))


def _chain(script):
    """The system is symmetric and positive definite, and its product with the solution is B' again."""
    for m, k, n in [(7, 9, 5)] if script.place.tiny else [(150, 290, 131), (400, 700, 200)]:
        a, b = script.values(m, k), script.values(k, n)
        system, wanted = (a @ b).T @ (a @ b) + 2 * b.T @ b, b.T.copy()
        wanted[0, 0] += 1
        written = script.name()

        def is_right(got, system=system, wanted=wanted, written=written):
            bound = 200 * script.epsilon
            return near(wanted, bound, got) and near(system, bound * system.max(), script.load(written))

        script.add("chain", a, b, written, check=is_right)


def _bands_solved(script, systems, sides, got):
    ends = np.cumsum([side.size for side in sides])
    for bands, side, x in zip(systems, sides, np.split(got, ends[:-1]), strict=True):
        a = np.diag(bands[1]) + (np.diag(bands[0, 1:], -1) + np.diag(bands[2, :-1], 1) if x.size else 0)
        if not near(
            side.ravel(), 50 * script.epsilon * np.abs(a).max(initial=0) * np.abs(x).max(initial=0), a @ x
        ):
            return False
    return True


def _batches(script):
    count, most = (3, 12) if script.place.tiny else (150, 40)
    mixed = [tuple(script.random.integers(0, most, 3)) for _ in range(count)]
    mixed += [(35, 34, 2)] if script.place.tiny else [(300, 150, 600), (128, 128, 128)]
    cases = [*((mixed, each) for each in TRANSPOSES), ([(4, 4, 4)] * count, (0, 0)), ([], (0, 0))]
    for (shapes, transposes), (alpha, beta) in zip(cases, _scalars(), strict=False):
        products = [_product(script, shape, alpha, beta, transposes) for shape in shapes]
        operands = [script.batch([product[0][i] for product in products]) for i in range(3)]
        wanted, bound = (flat([product[i] for product in products]) for i in (1, 2))
        script.add("batch", *operands, alpha, beta, *transposes, check=partial(near, wanted, bound))

    for sizes in ([0, 1, 2, 3, *script.random.integers(0, 2 * most, count), 12 * most], [16] * 70):
        systems = [script.values(3, n) for n in sizes]
        for number, bands in enumerate(systems):
            # Thomas's algorithm suits only the dominant ones. The two corners are not part of a system.
            bands[1] += 2 * (number % 3 == 0)
            bands[1, :1] *= [1, 1, 1, 1, 0, 1e-30][number % 6] if bands.shape[1] > 1 else 1
            bands[0, :1] = bands[2, -1:] = np.nan
        sides = [script.values(*((1, n) if n % 2 else (n, 1))) for n in sizes]
        check = partial(_bands_solved, script, systems, sides)
        script.add("tridiagonal", script.batch(systems), script.batch(sides), check=check)


def _items_are_fitted(script, job, ratings, rated, bias_file, factors):
    """The items come last, so they must solve their normal equations; in CCD++, in the last column."""
    users = len(ratings)
    bias, x, y = script.load(bias_file), factors[:users], factors[users:]
    if job == "implicit":
        errors = (1 + 0.5 * np.abs(ratings)) * (x @ y.T - (ratings > 0))
        gradient = errors.T @ x + 0.1 * y
    else:
        errors = rated * (x @ y.T + bias[:users, None] + bias[users:] - ratings)
        gradient = errors.T @ x + 0.1 * (rated.sum(axis=0)[:, None] + 2) * y
    gradient = gradient[:, -1] if job == "ccd" else gradient
    unrated = np.concatenate([~rated.any(axis=1), ~rated.any(axis=0)])
    fitted = np.abs(gradient).max() < 3 * script.epsilon**0.4 and np.abs(y).max() > 0.05
    return fitted and unrated.sum() >= 2 and not factors[unrated].any()


def _iterative(script):
    script.defines.append("ITERATIVE")
    for n in (5,) if script.place.tiny else (1, 90):
        a = script.values(n, n)
        a = a @ a.T + np.eye(n)
        for b in (script.values(n) * 1e-25, np.zeros(n)):
            wanted = np.linalg.solve(a, b)
            script.add(
                "cg", a, b, 0, check=partial(near, wanted, (1e-11 + 100 * script.epsilon) * np.abs(b).max())
            )

    users, items = (5, 4) if script.place.tiny else (150, 41)
    rated = script.random.random((users, items)) < 0.3
    # One item that nearly all have rated, and a user and an item without ratings.
    rated[:, 1] = rated[0] = True
    rated[2] = rated[:, 2] = False
    ratings = rated * script.random.integers(-1, 6, rated.shape)
    entries = [f"{i + 1} {j + 1} {ratings[i, j]}\n" for i, j in np.argwhere(rated)]
    head = f"%%MatrixMarket matrix coordinate real general\n{users} {items} {len(entries)}\n"
    (script.folder / "ratings.mtx").write_text(head + "".join(entries))
    for job, rank in itertools.product(("als", "implicit", "ccd"), (2,) if script.place.tiny else (1, 8, 19)):
        bias = script.name()
        check = partial(_items_are_fitted, script, job, ratings, rated, bias)
        script.add(job, "ratings.mtx", bias, rank, check=check)


def _check_jobs(add_jobs, real, place, folder):
    script = Script(folder, real, place)
    add_jobs(script)
    script.check()


def _check_traffic(folder):
    """What four ranks send, in matrices. A broadcast of one to all would be 3."""
    n = 480
    # Three quarters of each matrix leave rank 0 or return to it. SUMMA sends each factor to one neighbour.
    # LU's panels and rows come to a little over two matrices, and its factors stay where they are.
    for job, words, least, most in (("gemm", (1, 0, 0, 0), 4.25, 4.25), ("solve", (), 2, 3.25)):
        script = Script(folder, place=PLACES["4-ranks"])
        shapes = [(n, n)] * 3 if job == "gemm" else [(n, n), (n, 1)]
        script.add(job, *(script.values(*shape) for shape in shapes), *words)
        script.run("--stats", "stats.json").succeeded()
        stats = json.loads((folder / "stats.json").read_text())
        sent = stats["bytes_sent"] / (8 * n * n)
        require(least <= sent <= most, f"{job} sent {sent} matrices")


def _check_refusals(folder):
    script = Script(folder)
    values, refused = script.values, script.refused
    wide = values(2, 3)
    refused("gemm", wide, wide, wide, 1, 0, 0, 0, saying=["jobs.fal:45:", "2 x 3 by 2 x 3"])
    refused("gemm", values(2, 3), values(2, 3), values(3, 3), 1, 0, 0, 1, saying=["does not give 3 x 3"])
    refused("gemv", values(2, 3), values(2), values(2), 1, 0, 0, 0, saying=["2 x 3 by a vector of 2"])
    refused("lu", values(2, 3), "p", saying=["square"])
    refused("lu", np.array([[0.0, 1], [0, 0]]), "p", saying=["singular: column 0,"])
    hollow = values(100, 100)
    hollow[:, 60] = 0
    refused("lu", hollow, "p", saying=["singular: column 60,"])
    refused("solve", np.arange(1, 10).reshape(3, 3) / 10, values(3, 1), saying=["singular"])
    refused("solve", np.array([[1, np.nan], [1, 1]]), values(2, 1), saying=["not a number"])
    refused("solve", values(3, 3), values(2, 1), saying=["right-hand side is 2 x 1"])
    pair, square = script.batch([values(2, 2), values(2, 3)]), script.batch([values(2, 2)] * 2)
    refused("batch", pair, pair, square, 1, 0, 0, 0, saying=["2 x 3 by 2 x 3, in member 1"])
    singular = script.batch([np.array([[1.0, 1], [3, 3], [1, 1]]), np.ones((3, 2))])
    refused("tridiagonal", singular, script.batch([values(1, 2)] * 2), saying=["system 1 is singular"])
    refused("tridiagonal", singular, square, saying=["member 0 has 3 x 2 and 2 x 2"])
    script.place = PLACES["3-ranks"]
    refused("lu", hollow, "p", saying=["singular: column 60,"])
    script.place = PLACES["ranks-of-devices"]
    nearly = np.eye(100)
    nearly[np.ix_([5, 50, 95], [5, 50, 95])] = np.arange(1, 10).reshape(3, 3) / 10
    refused("solve", nearly, values(100, 1), saying=["singular to working precision", "column 95,"])

    script.place, script.defines = PLACES["cpu"], [*script.defines, "ITERATIVE"]
    indefinite = np.array([[1.0, 2], [2, 1]])
    refused("cg", indefinite, np.array([1.0, -1]), 0, saying=["jobs.fal:", "not positive definite"])
    refused("cg", np.diag([1.0, -1]), values(2), 0, saying=["diagonal entry 1"])
    hilbert = 1 / (1 + np.add.outer(range(9), range(9)))
    refused("cg", np.eye(9) + hilbert, values(9), 2, saying=["not converged after 2"])
    (folder / "cycle.txt").write_text("0 1 1\n1 0 2\n")
    refused("als", "cycle.txt", "bias", 2, saying=["no ratings", "--format ratings"])


def _check_shortages(folder):
    script = Script(folder, place=PLACES["capped"])
    script.defines.append("ITERATIVE")
    a = script.values(180, 180)
    squares, sides = script.batch([a]), script.batch([script.values(1, 20000)])
    (folder / "ratings.mtx").write_text("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 3\n")
    for intrinsic, words in {
        "transpose": ("transpose", a),
        "gemm": ("batch", squares, squares, squares, 1, 0, 0, 0),
        "tridiagonal": ("tridiagonal", script.batch([script.values(3, 20000)]), sides),
        "als": ("implicit", "ratings.mtx", "bias", 200),
    }.items():
        script.refused(*words, saying=[f"{intrinsic} needs", "262144 are available"])
    result = script.refused("lu", a, "pivots.npy", saying=["lu needs", "262144 are available"])
    ranks = re.findall(r"(\d+) such ranks would do", result.stderr)
    result.require(ranks, "lu does not say how many ranks it needs")
    script = Script(folder, place=Place(("--ranks", ranks[0], *script.place.options)))
    script.add("lu", a, "pivots.npy", check=partial(_is_lu, script, a, "pivots.npy"))
    script.check()


def _check_files(folder):
    script = Script(folder)
    a = np.array([[1.0, 2, 0], [4, 5.5, -6]])
    banner = "%%MatrixMarket matrix "
    texts = {
        "array.mtx": (banner + "array real general\n% note\n2 3\n1\n4\n2\n5.5\n0\n-6\n", a),
        "entries.mtx": (
            banner + "coordinate real general\n2 3 6\n2 3 -6\n1 1 1\n1 2 2\n2 1 4\n2 2 5\n2 2 .5\n",
            a,
        ),
        "symmetric.mtx": (banner + "array integer symmetric\n2 2\n1\n2\n3\n", [[1, 2], [2, 3]]),
        "skew.mtx": (banner + "coordinate real skew-symmetric\n2 2 1\n2 1 3\n", [[0, -3], [3, 0]]),
        "pattern.mtx": (banner + "coordinate pattern symmetric\n2 2 2\n1 1\n1 2\n", [[1, 1], [1, 0]]),
        "plain.csv": ("1,2,0\r\n4,5.5,-6", a),
        "named.csv": ("x;y;z\n1;2;0\n4;5,5;-6\n", a),
        "quoted.csv": ('"x, y","inf","z"\n"1","2",0\n4,5.5,-6\n', a),
        "quoted.txt": ('"x" "y" "z"\n1 2 0\n4 5.5 -6\n', a),
        "bounds.csv": ("inf,sup\n1,2\n", [[1, 2]]),
        "fortran.txt": ("1D0 2D0 0D0\n4D0 5.5D0 -6D0\n", a),
        "blanks.txt": ("# note\n1 2  0\n\n4 5.5 -6e0\n", a),
    }
    for name, (text, wanted) in texts.items():
        (folder / name).write_text(text)
        script.add("copy", name, check=partial(near, np.array(wanted), 0))
    (folder / "infinite.csv").write_text("-inf,inf\n1,2\n")
    script.add("copy", "infinite.csv", check=lambda got: got.tolist() == [[-np.inf, np.inf], [1, 2]])
    whole = np.array([[1, 2, 3], [4, 5, 6]])
    for array in (a, np.asfortranarray(a), a.astype(">f4"), whole.astype("u2"), whole > 2, whole[:, :1]):
        script.add("copy", array, check=partial(near, array.astype(float), 0))
    (folder / "packed.gz").write_bytes(gzip.compress((folder / script.file(a)).read_bytes()))
    script.add("copy", "packed.gz", check=partial(near, a, 0))
    script.add("whole", np.array([[4.0, -1]]), check=partial(near, np.array([4, -1]), 0))
    script.check()

    thirds = script.file(a / 3)
    for name in ("out.mtx", "out.csv", "out.tsv"):
        (folder / "script").write_text(f"copy {name} {thirds}\ncopy back.npy {name}\n")
        script.place.run(JOBS, ["script"], script.defines, folder).succeeded()
        require(near(a / 3, 0, script.load("back.npy")), f"{name} does not read back")

    (folder / "cut.npy").write_bytes((folder / thirds).read_bytes()[:-8])
    script.refused("copy", "cut.npy", saying=["2 x 3, but the file has 5 values"])
    script.refused("copy", np.zeros((2, 2, 2)), saying=["3 dimensions"])
    script.refused("copy", a.astype(complex), saying=["<c16"])
    script.refused("whole", np.array([1.5]), saying=["1.5"])
    script.refused("whole", whole, saying=["one row or one column"])
    for text, saying in {
        "1,2\n3\n": "bad:2",
        "1,2\n3,x\n": "bad:2: the value 'x' is not a plain number",
        "nan\n1\n": "bad:1: the value 'nan'",
        "1e999\n1\n": "bad:1: the value '1e999'",
        banner + "coordinate real general\n1 1 2\n1 1 1e308\n1 1 1e308\n": "bad:4: the sum",
        banner + "array real general\n2 2\n1\n2\n3\n": "4 values, but the file has 3",
        banner + "coordinate real general\n2 2 1\n3 1 1\n": "bad:3",
        banner + "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n": "mirror image",
        banner + "coordinate real general\n20000000 20000000 0\n": "out of memory",
    }.items():
        (folder / "bad").write_text(text)
        script.refused("copy", "bad", saying=[saying])


def collect():
    usual = {
        _gemm: "cpu float/cpu gpu gpu-grid float/oclgrind devices capped capped-ranks 3-ranks",
        _lu: "cpu float/cpu gpu float/oclgrind float/oclgrind-grid devices gpu-grid 2-ranks 3-ranks 4-ranks",
        _chain: "gpu-grid 2-ranks ranks-of-devices 4-ranks",
        _batches: "cpu float/oclgrind devices shared-memory 3-ranks",
        _iterative: "cpu oclgrind devices shared-memory 3-ranks",
    }
    for add_jobs, chosen in usual.items():
        # Only gemm streams what does not fit.
        places = [place for place in PLACES if "capped" not in place or add_jobs is _gemm]
        for name in [*places, *(f"float/{place}" for place in places)] if EXHAUSTIVE else chosen.split():
            real, _, place = name.rpartition("/")
            check = partial(_check_jobs, add_jobs, real or "double", PLACES[place])
            yield Test(f"dense/{add_jobs.__name__[1:]}/{name}", check)
    yield Test("dense/traffic", _check_traffic)
    yield Test("dense/shortages", _check_shortages)
    yield Test("dense/refusals", _check_refusals)
    yield Test("dense/files", _check_files)
