"""Entrywise transforms. Each returns new RDMs and leaves its argument as it is."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.rsa.rdm._rdms import RDMs, altered


def rank_transform(rdms: RDMs) -> RDMs:
    """Ranks within each RDM, from 1. Ties share their mean rank, and NaN stays NaN."""
    measure = (rdms.dissimilarity_measure or "").removesuffix("(ranks)").strip()
    ranks = _core.rank_rdms(rdms.get_vectors())
    return altered(rdms, dissimilarities=ranks, dissimilarity_measure=f"{measure} (ranks)".strip())


def positive_transform(rdms: RDMs) -> RDMs:
    """Negative entries become 0."""
    return altered(rdms, dissimilarities=np.maximum(rdms.get_vectors(), 0.0))


def sqrt_transform(rdms: RDMs) -> RDMs:
    """Square roots, with 0 for negative entries."""
    measure = rdms.dissimilarity_measure or "unknown measure"
    measure = (
        measure.removeprefix("squared ") if measure.startswith("squared ") else f"sqrt of {measure}"
    )
    roots = np.sqrt(positive_transform(rdms).dissimilarities)
    return altered(rdms, dissimilarities=roots, dissimilarity_measure=measure)


def transform(rdms: RDMs, fun: Callable[[NDArray[np.float64]], Any]) -> RDMs:
    """Apply a function to the (k, m) array of all entries."""
    measure = f"transformed {rdms.dissimilarity_measure or 'unknown measure'}"
    entries = fun(rdms.get_vectors().copy())
    return altered(rdms, dissimilarities=entries, dissimilarity_measure=measure)
