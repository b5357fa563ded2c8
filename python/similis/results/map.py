"""Maps of the inputs, from the distances between them."""

from __future__ import annotations

import dataclasses
import os
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclasses.dataclass(frozen=True, eq=False)
class Map:
    """Points whose distances are as near as can be to those of a measure.

    Attributes:
        points: A row for each label.
        stress: The root-mean-square error of the distances, as a share of their size.
    """

    measure: str
    labels: list[str]
    points: NDArray[np.float64]
    stress: float

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """The first two dimensions, written to `path` if one is given."""
        from similis.present.maps import plot_maps

        return plot_maps([self], path)
