"""The seed of a function that makes one random draw."""

import numpy as np

from similis.run.options import check_count


def seed_or_next(seed: int | None) -> int:
    """Scripts call such functions in loops, where a fixed default would repeat one draw.

    So None takes a new seed from NumPy's global state, which `np.random.seed` sets.
    """
    if seed is None:
        return int(np.random.randint(2**62, dtype=np.int64))  # noqa: NPY002
    return check_count(seed, "seed")


def generator(seed: int | None) -> np.random.Generator:
    return np.random.default_rng(seed_or_next(seed))
