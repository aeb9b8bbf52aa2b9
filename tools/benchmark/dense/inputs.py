"""The dense benchmark's inputs, which falc and the peers each make or read for themselves."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmark import gap_files
from benchmark.processes import Values, written_whole

Whole = NDArray[np.int64]

HOLDOUT = 0.1


def _hash(x: NDArray[np.uint64]) -> NDArray[np.uint64]:
    x = x + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def fal_random(seeds: Whole, numbers: Whole) -> Values:
    """Fal's `random`."""
    bits = _hash(_hash(seeds.astype(np.uint64)) ^ numbers.astype(np.uint64))
    return (bits >> np.uint64(11)).astype(np.float64) / 2**53


def batch_sizes(count: int, least: int, most: int, seed: int) -> NDArray[np.int32]:
    """Those of stdlib/random_batches.fal."""
    return (least + fal_random(np.array([seed]), np.arange(count)) * (most - least + 1)).astype(np.int32)


def laplacian(side: int) -> tuple[Whole, Whole, Whole]:
    """The rows' starts, the columns and the values of the seven-point stencil on a cube."""
    rows = np.arange(side**3)[:, None]
    steps = np.array([-side * side, -side, -1, 0, 1, side, side * side])
    places = rows // np.maximum(np.abs(steps), 1) % side + np.sign(steps)
    inside = (places >= 0) & (places < side)
    values = np.broadcast_to(np.where(steps == 0, 6, -1), inside.shape)
    return np.concatenate([[0], np.cumsum(inside.sum(axis=1))]), (rows + steps)[inside], values[inside]


def write_laplacian(side: int, path: Path) -> None:
    starts, columns, values = laplacian(side)
    gap_files.write_undirected(path, starts, np.stack([columns, values], 1).astype(np.int32))


def write_ratings(count: int, path: Path) -> None:
    """Writes CSV, and the same as .npy. Tastes have rank 10, and the rows differ widely in length."""
    random = np.random.default_rng(1)
    users, items = int(70_000 * (count / 1e7) ** 0.5), int(10_000 * (count / 1e7) ** 0.5)

    def draw(size: int, spread: float) -> Whole:
        weights = random.lognormal(0, spread, size)
        return random.choice(size, count * 3 // 2, p=weights / weights.sum())

    pairs = np.unique(draw(users, 1.1) * items + draw(items, 1.6))
    pairs = np.sort(random.permutation(pairs)[:count])
    user, item = (np.unique(side, return_inverse=True)[1] for side in np.divmod(pairs, items))
    stars = 3.4 + random.normal(0, 0.4, users)[user] + random.normal(0, 0.4, items)[item]
    for _ in range(10):
        stars += random.normal(0, 0.45, users)[user] * random.normal(0, 0.45, items)[item]
    halves = np.clip(np.round(2 * (stars + random.normal(0, 0.7, len(pairs)))), 1, 10).astype(np.int64)
    np.save(path.with_suffix(".npy"), np.stack([user, item, halves]).astype(np.int32))

    # Ids of one width let NumPy write the text.
    text = np.tile(np.frombuffer(b"100000,100000,0.0\n", np.uint8), (len(pairs), 1))
    for place in range(5):
        text[:, 5 - place] += (user // 10**place % 10).astype(np.uint8)
        text[:, 12 - place] += (item // 10**place % 10).astype(np.uint8)
    text[:, 14] += (halves // 2).astype(np.uint8)
    text[:, 16] += (halves % 2 * 5).astype(np.uint8)
    with written_whole(path) as file:
        file.write(b"user,item,rating\n" + text.tobytes())
