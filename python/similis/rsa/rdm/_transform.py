"""Transforms. Each returns new RDMs and leaves its argument as it is."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.warnings import UndefinedWarning, warn
from similis.rsa.rdm._rdms import RDMs, altered


def rank_transform(rdms: RDMs, method: str = "average") -> RDMs:
    """Ranks within each RDM, from 1. NaN stays NaN.

    Equal entries get their "average" rank, their "min" or their "max"; one rank with no gap after
    it ("dense"); or ranks in the order of their positions ("ordinal").
    """
    measure = (rdms.dissimilarity_measure or "").removesuffix("(ranks)").strip()
    ranks = _core.rank_rdms(rdms.get_vectors(), method)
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
    return _transformed(rdms, fun(rdms.get_vectors().copy()))


def _transformed(rdms: RDMs, entries: Any, kind: str = "") -> RDMs:
    measure = f"{kind} transformed {rdms.dissimilarity_measure or 'unknown measure'}".lstrip()
    return altered(rdms, dissimilarities=entries, dissimilarity_measure=measure)


def minmax_transform(rdms: RDMs) -> RDMs:
    """Stretch each RDM to run from 0 to 1.

    Args:
        rdms: NaN stays NaN, and a constant RDM becomes 0.

    Returns:
        New RDMs.

    Raises:
        ValueError: An entry is infinite.

    Examples:
        >>> from similis.rsa.rdm import RDMs, minmax_transform
        >>> minmax_transform(RDMs([2, 3, 6])).dissimilarities.tolist()
        [[0.0, 0.25, 1.0]]
    """
    return _transformed(rdms, _core.stretch_rdms(rdms.get_vectors(), 0, 1), "minmax")


def geotopological_transform(rdms: RDMs, low: float, up: float) -> RDMs:
    """Keep only the differences among middling dissimilarities (Lin and Kriegeskorte, 2023).

    Args:
        rdms: Each has its own quantiles. NaN stays NaN.
        low, up: Entries up to the quantile `low` become 0, those from the quantile `up` become 1,
            and those between are stretched linearly.

    Returns:
        New RDMs.

    Raises:
        ValueError: The quantiles are not 0 ≤ low ≤ up ≤ 1, or an entry is infinite.

    Examples:
        >>> from similis.rsa.rdm import RDMs, geotopological_transform
        >>> geotopological_transform(RDMs([1, 2, 3, 4, 6, 9]), 0.2, 0.8).dissimilarities.tolist()
        [[0.0, 0.0, 0.25, 0.5, 1.0, 1.0]]
    """
    return _transformed(rdms, _core.stretch_rdms(rdms.get_vectors(), low, up), "geo-topological")


def geodesic_transform(rdms: RDMs) -> RDMs:
    """The shortest path between each two conditions (Lin and Kriegeskorte, 2023).

    A path's steps are the entries of `minmax_transform` that are below 1.

    Args:
        rdms: A NaN is no step, and stays NaN.

    Returns:
        New RDMs. Where there is no path the entry is infinite, with an `UndefinedWarning`.

    Raises:
        ValueError: An entry is infinite.

    Examples:
        >>> from similis.rsa.rdm import RDMs, geodesic_transform
        >>> geodesic_transform(RDMs([2, 3, 6])).dissimilarities.tolist()
        [[0.0, 0.25, 0.25]]
    """
    entries = _core.geodesic_rdms(rdms.get_vectors())
    if apart := np.count_nonzero(np.isinf(entries)):
        warn(
            f"{apart} pairs of conditions have no path, and are infinitely far apart",
            UndefinedWarning,
        )
    return _transformed(rdms, entries, "geodesic")
