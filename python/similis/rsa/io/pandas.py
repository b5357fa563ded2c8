"""RDMs as a data frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from similis.rsa.rdm._rdms import as_rdms

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["rdms_to_df"]


def rdms_to_df(rdms: Any) -> pd.DataFrame:
    """Turn RDMs into a long table, as `RDMs.to_df` does. It needs pandas.

    Args:
        rdms: `RDMs`, or an array that `RDMs` takes.

    Returns:
        A row for each entry, with the descriptors of its RDM and of its two conditions.

    Examples:
        >>> from similis.rsa.io.pandas import rdms_to_df
        >>> list(rdms_to_df([1, 2, 3]))
        ['dissimilarity', 'rdm_index', 'pattern_index_1', 'pattern_index_2']
    """
    return as_rdms(rdms).to_df()
