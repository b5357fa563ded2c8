"""The closest column to each row of a grid."""

import numpy as np
from numpy.typing import NDArray

from similis.results.scores import Scores


def closeness(scores: Scores, k: int) -> NDArray[np.float64]:
    """Higher is closer, whatever the measure."""
    sign = 1 if scores.directions[scores.measures[k]] == "higher" else -1
    return np.asarray(sign * scores.values[k])


def closest_columns(scores: Scores, k: int, titles: tuple[str, str]) -> NDArray[np.intp]:
    """−1 for a row that has no score."""
    table = np.nan_to_num(closeness(scores, k), nan=-np.inf)
    if titles[0] == titles[1] and scores.rows == scores.columns and len(scores.rows) > 1:
        np.fill_diagonal(table, -np.inf)  # each layer would match itself
    return np.where(np.isfinite(table.max(axis=1)), table.argmax(axis=1), -1)
