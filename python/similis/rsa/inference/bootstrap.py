"""One draw of a bootstrap, for loops of one's own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.rsa._descriptors import Descriptors, sorted_groups
from similis.rsa._seeds import generator
from similis.rsa.inference._docstrings import inference_doc
from similis.rsa.rdm._rdms import RDMs, as_rdms

__all__ = ["bootstrap_sample", "bootstrap_sample_pattern", "bootstrap_sample_rdm"]


def _draw(descriptors: Descriptors, by: str | None, rng: np.random.Generator) -> list[Any]:
    values = list(sorted_groups(descriptors, by))
    return [values[k] for k in rng.integers(len(values), size=len(values))]


@inference_doc
def bootstrap_sample(
    rdms: Any,
    rdm_descriptor: str | None = "index",
    pattern_descriptor: str | None = "index",
    *,
    seed: int | None = None,
) -> tuple[RDMs, NDArray[Any], NDArray[Any]]:
    """Draw as many subjects and as many conditions as there are, with replacement.

    This is one draw of a bootstrap, for a loop of your own.

    Args:
        {rdms, plain_rdm_descriptor, pattern_descriptor, seed}

    Returns:
        The sample, and the values that were drawn of each of the two descriptors. In the sample,
        the entry between two copies of a condition is NaN. To bring a model's `RDMs` to the same
        conditions, give the last result to their `subsample_pattern`.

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


@inference_doc
def bootstrap_sample_rdm(
    rdms: Any, rdm_descriptor: str | None = "index", *, seed: int | None = None
) -> tuple[RDMs, NDArray[Any]]:
    """Draw as many subjects as there are, with replacement.

    Args:
        {rdms, plain_rdm_descriptor, seed}

    Returns:
        The sample, and the values of the descriptor that were drawn.

    Raises:
        ValueError: There is no such descriptor.

    Examples:
        >>> from similis.rsa.inference import bootstrap_sample_rdm
        >>> sample, drawn = bootstrap_sample_rdm([[1, 2, 3], [2, 2, 4], [1, 3, 3], [2, 1, 4]])
        >>> sample.n_rdm, len(drawn)
        (4, 4)
    """
    data = as_rdms(rdms)
    subjects = _draw(data.rdm_descriptors, rdm_descriptor, generator(seed))
    return data.subsample(rdm_descriptor, subjects), np.array(subjects)


@inference_doc
def bootstrap_sample_pattern(
    rdms: Any, pattern_descriptor: str | None = "index", *, seed: int | None = None
) -> tuple[RDMs, NDArray[Any]]:
    """Draw as many conditions as there are, with replacement.

    Args:
        {rdms, pattern_descriptor, seed}

    Returns:
        The sample, and the values of the descriptor that were drawn. In the sample, the entry
        between two copies of a condition is NaN.

    Raises:
        ValueError: There is no such descriptor.

    Examples:
        >>> from similis import rsa
        >>> model, data = rsa.rdm.RDMs(range(45)), rsa.rdm.RDMs(range(1, 46))
        >>> sample, drawn = rsa.inference.bootstrap_sample_pattern(data, seed=0)
        >>> same = model.subsample_pattern("index", drawn)
        >>> rsa.rdm.compare(same, sample, "corr").round(3).tolist()
        [[1.0]]
    """
    data = as_rdms(rdms)
    conditions = _draw(data.pattern_descriptors, pattern_descriptor, generator(seed))
    return data.subsample_pattern(pattern_descriptor, conditions), np.array(conditions)
