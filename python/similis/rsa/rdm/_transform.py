"""Transforms. Each returns new RDMs and leaves its argument as it is."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.warnings import UndefinedWarning, warn
from similis.rsa.rdm._rdms import RDMs, altered, as_rdms


def rank_transform(rdms: Any, method: str = "average") -> RDMs:
    """Replace the entries of each RDM by their ranks, from 1.

    Args:
        rdms: `RDMs`, or an array that `RDMs` takes. NaN stays NaN.
        method: Equal entries get their "average" rank, their "min" or their "max". "dense" gives
            them one rank with no gap after it, and "ordinal" ranks them by their positions.

    Returns:
        New RDMs.

    Raises:
        ValueError: The method is unknown.

    Examples:
        >>> from similis.rsa.rdm import RDMs, rank_transform
        >>> rank_transform(RDMs([0.9, 0.2, 0.2])).dissimilarities.tolist()
        [[3.0, 1.5, 1.5]]
    """
    rdms = as_rdms(rdms)
    measure = (rdms.dissimilarity_measure or "").removesuffix("(ranks)").strip()
    ranks = _core.rank_rdms(rdms.get_vectors(), method)
    return altered(rdms, dissimilarities=ranks, dissimilarity_measure=f"{measure} (ranks)".strip())


def positive_transform(rdms: Any) -> RDMs:
    """Replace negative entries, such as crossnobis can give, by 0.

    Args:
        rdms: `RDMs`, or an array that `RDMs` takes. NaN stays NaN.

    Returns:
        New RDMs.

    Examples:
        >>> from similis.rsa.rdm import RDMs, positive_transform
        >>> positive_transform(RDMs([-1, 2, 3])).dissimilarities.tolist()
        [[0.0, 2.0, 3.0]]
    """
    rdms = as_rdms(rdms)
    return altered(rdms, dissimilarities=np.maximum(rdms.get_vectors(), 0.0))


def sqrt_transform(rdms: Any) -> RDMs:
    """Take the square root of each entry, which turns squared distances into distances.

    Args:
        rdms: `RDMs`, or an array that `RDMs` takes. Negative entries become 0, and NaN stays NaN.

    Returns:
        New RDMs, whose measure loses its "squared" or else gains "sqrt of".

    Examples:
        >>> from similis.rsa.rdm import RDMs, sqrt_transform
        >>> roots = sqrt_transform(RDMs([9, 16, 25], "squared euclidean"))
        >>> roots.dissimilarities.tolist(), roots.dissimilarity_measure
        ([[3.0, 4.0, 5.0]], 'euclidean')
    """
    rdms = as_rdms(rdms)
    measure = rdms.dissimilarity_measure or "unknown measure"
    measure = (
        measure.removeprefix("squared ") if measure.startswith("squared ") else f"sqrt of {measure}"
    )
    roots = np.sqrt(positive_transform(rdms).dissimilarities)
    return altered(rdms, dissimilarities=roots, dissimilarity_measure=measure)


def transform(rdms: Any, fun: Callable[[NDArray[np.float64]], Any]) -> RDMs:
    """Apply a function of your own to the entries.

    Args:
        rdms: `RDMs`, or an array that `RDMs` takes.
        fun: It gets a copy of all entries, with a row for each RDM, and returns that shape.

    Returns:
        New RDMs.

    Raises:
        ValueError: The function's result does not fit the numbers of RDMs and of conditions.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa.rdm import RDMs, transform
        >>> transform(RDMs([3, 4, 5]), np.square).dissimilarities.tolist()
        [[9.0, 16.0, 25.0]]
    """
    rdms = as_rdms(rdms)
    return _transformed(rdms, fun(rdms.get_vectors().copy()))


def _transformed(rdms: RDMs, entries: Any, kind: str = "") -> RDMs:
    measure = f"{kind} transformed {rdms.dissimilarity_measure or 'unknown measure'}".lstrip()
    return altered(rdms, dissimilarities=entries, dissimilarity_measure=measure)


def minmax_transform(rdms: Any) -> RDMs:
    """Stretch each RDM to run from 0 to 1.

    Args:
        rdms: `RDMs`, or an array that `RDMs` takes. NaN stays NaN, and a constant RDM becomes 0.

    Returns:
        New RDMs.

    Raises:
        ValueError: An entry is infinite.

    Examples:
        >>> from similis.rsa.rdm import RDMs, minmax_transform
        >>> minmax_transform(RDMs([2, 3, 6])).dissimilarities.tolist()
        [[0.0, 0.25, 1.0]]
    """
    rdms = as_rdms(rdms)
    return _transformed(rdms, _core.stretch_rdms(rdms.get_vectors(), 0, 1), "minmax")


def geotopological_transform(rdms: Any, low: float, up: float) -> RDMs:
    """Keep only the differences among middling dissimilarities (Lin and Kriegeskorte, 2023).

    Args:
        rdms: `RDMs`, or an array that `RDMs` takes. Each has its own quantiles. NaN stays NaN.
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
    rdms = as_rdms(rdms)
    return _transformed(rdms, _core.stretch_rdms(rdms.get_vectors(), low, up), "geo-topological")


def geodesic_transform(rdms: Any) -> RDMs:
    """The shortest path between each two conditions (Lin and Kriegeskorte, 2023).

    A path's steps are the entries of `minmax_transform` that are below 1.

    Args:
        rdms: `RDMs`, or an array that `RDMs` takes. A NaN is no step, and stays NaN.

    Returns:
        New RDMs.

    Raises:
        ValueError: An entry is infinite.

    Warns:
        UndefinedWarning: Some pair has no path, so its entry is infinite.

    Examples:
        >>> from similis.rsa.rdm import RDMs, geodesic_transform
        >>> geodesic_transform(RDMs([2, 3, 6])).dissimilarities.tolist()
        [[0.0, 0.25, 0.25]]
    """
    rdms = as_rdms(rdms)
    entries = _core.geodesic_rdms(rdms.get_vectors())
    if apart := np.count_nonzero(np.isinf(entries)):
        warn(
            f"{apart} pairs of conditions have no path, and are infinitely far apart",
            UndefinedWarning,
        )
    return _transformed(rdms, entries, "geodesic")
