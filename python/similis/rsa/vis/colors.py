"""Scales of colours."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from numpy.typing import NDArray

from similis.present.figures import one_panel
from similis.rsa.vis._arguments import check_counts

_RED_TO_BLUE = ((1, 0, 0), (0, 0, 1))
_CLASSIC = ((0, 0, 0.5), (0, 0.625, 0.625), (0.75, 0.75, 0.75), (0.875, 0, 0), (1, 1, 0))


def color_scale(n_cols: int, anchor_cols: Any = None, monitor: bool = False) -> NDArray[np.float64]:
    """Colours at equal steps along straight lines from each anchor to the next.

    Args:
        n_cols: How many.
        anchor_cols: A row of RGB or RGBA for each anchor. By default red and blue.
        monitor: Whether to draw them in a new figure.

    Returns:
        A row for each colour.

    Raises:
        ValueError: The anchors are no such rows.

    Examples:
        >>> from similis.rsa.vis.colors import color_scale
        >>> color_scale(3).tolist()
        [[1.0, 0.0, 0.0], [0.5, 0.0, 0.5], [0.0, 0.0, 1.0]]
    """
    check_counts(1, n_cols=n_cols)
    anchors = np.asarray(_RED_TO_BLUE if anchor_cols is None else anchor_cols, dtype=np.float64)
    if anchors.ndim != 2 or anchors.shape[1] not in (3, 4) or not len(anchors):
        raise ValueError(f"anchor_cols needs rows of RGB or RGBA, but has shape {anchors.shape}")
    steps = np.linspace(0, len(anchors) - 1, n_cols)
    colours = np.stack([np.interp(steps, range(len(anchors)), part) for part in anchors.T], axis=1)
    if monitor:
        _, axes = one_panel(None, (4, 0.6))
        axes.imshow(colours[None], aspect="auto")
        axes.set_axis_off()
    return colours


def rdm_colormap_classic(n_cols: int = 256, monitor: bool = False) -> ListedColormap:
    """The colours of the MATLAB RSA toolbox: blue, through grey and red, to yellow.

    Args:
        n_cols, monitor: As in `color_scale`.

    Returns:
        A colour map, which `show_rdm` also knows as "classic".

    Examples:
        >>> from similis.rsa.vis.colors import rdm_colormap_classic
        >>> rdm_colormap_classic(5).colors[2].tolist()
        [0.75, 0.75, 0.75]
    """
    return ListedColormap(color_scale(n_cols, _CLASSIC, monitor), "classic")
