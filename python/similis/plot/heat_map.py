"""Labelled heat maps."""

import textwrap

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from similis._scores import Scores
from similis.io.files import PathLike
from similis.plot.figures import label_ticks, make_panels, save_figure

_MOST_ANNOTATED = 12


def panel_size(rows: int, columns: int) -> tuple[float, float]:
    return min(10, max(5, 2.8 + 0.45 * columns)), min(9, max(4.2, 1.8 + 0.45 * rows))


def draw_heat_map(
    axes: Axes,
    values: NDArray[np.float64],
    *,
    rows: list[str],
    columns: list[str],
    title: str,
    closer: str,
) -> None:
    """Bright is closer, whichever way the numbers point, and grey is undefined."""
    colours = colormaps["magma" if closer == "higher" else "magma_r"].with_extremes(bad="0.8")
    image = axes.imshow(values, cmap=colours, aspect="auto", interpolation="nearest")
    legend = f"{closer} is closer" + ("; grey is undefined" if np.isnan(values).any() else "")
    axes.figure.colorbar(image, ax=axes, label=legend)
    axes.set_title(textwrap.fill(title, 52), fontsize=10, parse_math=False)
    label_ticks(axes.yaxis, rows)
    label_ticks(axes.xaxis, columns)
    for label in axes.get_xticklabels():
        label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")
    if max(values.shape) > _MOST_ANNOTATED:
        return
    shades = np.asarray(image.to_rgba(values))
    for (i, j), value in np.ndenumerate(values):
        if np.isfinite(value):
            is_dark = shades[i, j, :3].sum() < 1.6
            text = f"{value:.2f}" if 0.005 <= np.nanmax(abs(values)) < 100 else f"{value:.2g}"
            colour = "white" if is_dark else "black"
            axes.text(j, i, text, ha="center", va="center", fontsize=8, color=colour)


def plot_scores(scores: Scores, path: PathLike | None, row_title: str, column_title: str) -> Figure:
    size = panel_size(len(scores.rows), len(scores.columns))
    figure, panels = make_panels(len(scores.measures), size, path is not None)
    for axes, name, values in zip(panels, scores.measures, scores.values, strict=True):
        closer = scores.directions[name]
        draw_heat_map(
            axes, values, rows=scores.rows, columns=scores.columns, title=name, closer=closer
        )
        axes.set_ylabel(row_title, parse_math=False)
        axes.set_xlabel(column_title, parse_math=False)
    if path is not None:
        save_figure(figure, path)
    return figure
