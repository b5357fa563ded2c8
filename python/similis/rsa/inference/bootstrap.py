"""One draw of a bootstrap, for loops of one's own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.rsa._descriptors import Descriptors, sorted_groups
from similis.rsa._seeds import generator
from similis.rsa.rdm._rdms import RDMs, as_rdms

__all__ = ["bootstrap_sample", "bootstrap_sample_pattern", "bootstrap_sample_rdm"]


def _draw(descriptors: Descriptors, by: str | None, rng: np.random.Generator) -> list[Any]:
    values = list(sorted_groups(descriptors, by))
    return [values[k] for k in rng.integers(len(values), size=len(values))]


def bootstrap_sample(
    rdms: Any,
    rdm_descriptor: str | None = "index",
    pattern_descriptor: str | None = "index",
    *,
    seed: int | None = None,
) -> tuple[RDMs, NDArray[Any], NDArray[Any]]:
    """Draw as many subjects and as many conditions as there are, with replacement.

    Args:
        rdms: The data.
        rdm_descriptor, pattern_descriptor: Those with one value are drawn together.
        seed: By default it comes from NumPy's global state, so that each call draws anew.

    Returns:
        The sample, in which the entry between two copies of a condition is NaN, and the values of
        the two descriptors that were drawn. `subsample_pattern` takes the last, to cut a model.

    Raises:
        ValueError: There is no such descriptor.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa.inference import bootstrap_sample
        >>> sample, subjects, conditions = bootstrap_sample(np.ones((3, 10)), seed=0)
        >>> sample.n_cond, len(subjects), len(conditions)
        (5, 3, 5)
    """
    data, rng = as_rdms(rdms), generator(seed)
    subjects = _draw(data.rdm_descriptors, rdm_descriptor, rng)
    conditions = _draw(data.pattern_descriptors, pattern_descriptor, rng)
    sample = data.subsample(rdm_descriptor, subjects).subsample_pattern(
        pattern_descriptor, conditions
    )
    return sample, np.array(subjects), np.array(conditions)


def bootstrap_sample_rdm(
    rdms: Any, rdm_descriptor: str | None = "index", *, seed: int | None = None
) -> tuple[RDMs, NDArray[Any]]:
    """`bootstrap_sample` of the subjects only: the sample, and the values that were drawn.

    Examples:
        >>> from similis.rsa.inference import bootstrap_sample_rdm
        >>> bootstrap_sample_rdm([[1, 2, 3]] * 4)[0].n_rdm
        4
    """
    data = as_rdms(rdms)
    subjects = _draw(data.rdm_descriptors, rdm_descriptor, generator(seed))
    return data.subsample(rdm_descriptor, subjects), np.array(subjects)


def bootstrap_sample_pattern(
    rdms: Any, pattern_descriptor: str | None = "index", *, seed: int | None = None
) -> tuple[RDMs, NDArray[Any]]:
    """`bootstrap_sample` of the conditions only: the sample, and the values that were drawn.

    Examples:
        >>> from similis.rsa.inference import bootstrap_sample_pattern
        >>> bootstrap_sample_pattern(range(10))[0].n_cond
        5
    """
    data = as_rdms(rdms)
    conditions = _draw(data.pattern_descriptors, pattern_descriptor, generator(seed))
    return data.subsample_pattern(pattern_descriptor, conditions), np.array(conditions)
