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
    """What `Scores.map` returns: a point for each input, with alike inputs near each other.

    The distances between the points match those of the measure as well as they can. The axes mean
    nothing by themselves.

    Attributes:
        measure: The canonical name of the distance.
        labels: The names of the inputs.
        points: The coordinates, with a row for each label.
        stress: The root-mean-square error of the distances, as a share of their size. At 0 the
            map is exact.

    Examples:
        >>> import numpy as np, similis
        >>> X = np.random.default_rng(0).normal(size=(50, 5))
        >>> layers = {"linear": X, "relu": np.maximum(X, 0), "sign": np.sign(X)}
        >>> placed = similis.pairwise(layers, measures="procrustes-distance=angular").map()
        >>> placed.points.shape, round(placed.stress, 3)  # three points always fit in a plane
        ((3, 2), 0.0)
        >>> figure = placed.plot()
    """

    measure: str
    labels: list[str]
    points: NDArray[np.float64]
    stress: float

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """Draw the points in their first two dimensions, with their labels.

        Args:
            path: A .png, .pdf, .svg or .jpg file to write. By default none is written.

        Returns:
            The Matplotlib figure.

        Raises:
            ValueError: The file's name has another ending.
            OSError: The file cannot be written, as when its folder does not exist.
        """
        from similis.present.maps import plot_maps

        return plot_maps([self], path)
