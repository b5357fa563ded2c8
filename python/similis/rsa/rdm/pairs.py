"""Choosing pairs of conditions by their dissimilarity."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from similis import _core
from similis.rsa._descriptors import matching
from similis.rsa.rdm._rdms import as_rdms

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["pairs_by_percentile"]


def pairs_by_percentile(rdms: Any, min: float = 0, max: float = 100, **kwargs: Any) -> pd.DataFrame:
    """Find the conditions whose dissimilarity from a target lies in a range of percentiles.

    Use it to pick, say, the quarter of the stimuli that are most like one of them. It needs pandas.

    Args:
        rdms: One RDM.
        min, max: The range, with both ends. Among n partners, that of rank r is at 100 r / n.
        kwargs: The target, as `descriptor=value`.

    Returns:
        A row for each such condition, with that descriptor and "dissim", in stored order.

    Raises:
        ValueError: There are several RDMs, or not exactly one target.

    Examples:
        >>> from similis.rsa.rdm import RDMs, pairs_by_percentile
        >>> rdm = RDMs([7, 2, 4], pattern_descriptors={"name": ["cat", "bus", "dog"]})
        >>> pairs_by_percentile(rdm, max=50, name="cat").to_dict("records")
        [{'name': 'dog', 'dissim': 2.0}]
    """
    import pandas as pd

    rdm = as_rdms(rdms)
    if rdm.n_rdm != 1:
        raise ValueError(f"pairs are chosen from one RDM, not {rdm.n_rdm}; take rdms[0] or .mean()")
    if len(kwargs) != 1:
        raise ValueError("name one target condition by a descriptor, as in stimulus='cat'")
    ((by, value),) = kwargs.items()
    targets = matching(rdm.pattern_descriptors, by, value)
    if len(targets) != 1:
        raise ValueError(
            f"the target must be one condition, but {len(targets)} have {by}={value!r}"
        )
    row = rdm.get_matrices()[0, targets[0]]
    row[targets[0]] = np.nan
    percentiles = 100 * _core.rank_rdms(row[None])[0] / np.count_nonzero(~np.isnan(row))
    chosen = np.flatnonzero((percentiles >= min) & (percentiles <= max))
    labels = [rdm.pattern_descriptors[by][k] for k in chosen]
    return pd.DataFrame({by: labels, "dissim": row[chosen]})
