"""Labelled heat maps."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from similis.inputs.names import readable_name
from similis.io.files import PathLike
from similis.present.error_bars import draw_error_bars
from similis.present.figures import label_ticks, make_panels, save_figure, shorten
from similis.results.scores import Scores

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
    marked: NDArray[np.bool_] | None = None,
) -> None:
    """Bright is closer, whichever way the numbers point, and grey is undefined."""
    colours = colormaps["magma" if closer == "higher" else "magma_r"].with_extremes(bad="0.8")
    image = axes.imshow(values, cmap=colours, aspect="auto", interpolation="nearest")
    legend = f"{closer} is closer" + ("; grey is undefined" if np.isnan(values).any() else "")
    legend += "" if marked is None else "\n• p ≤ 0.05, corrected over the grid"
    axes.figure.colorbar(image, ax=axes, label=legend)
    axes.set_title(textwrap.fill(title, 52), fontsize=10, parse_math=False)
    label_ticks(axes.yaxis, rows)
    label_ticks(axes.xaxis, columns)
    for label in axes.get_xticklabels():
        label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")
    is_dark = np.asarray(image.to_rgba(values))[..., :3].sum(axis=-1) < 1.6
    colours_of_text = np.where(is_dark, "white", "black")
    is_annotated = max(values.shape) <= _MOST_ANNOTATED
    if marked is not None:
        down, across = np.nonzero(marked)
        size = min(9, 4000 / max(values.shape) ** 2)
        axes.scatter(
            across, down - 0.3 * is_annotated, size, colours_of_text[marked].tolist(), linewidths=0
        )
    if not is_annotated:
        return
    for (i, j), value in np.ndenumerate(values):
        if np.isfinite(value):
            text = f"{value:.2f}" if 0.005 <= np.nanmax(abs(values)) < 100 else f"{value:.2g}"
            axes.text(j, i, text, ha="center", va="center", fontsize=8, color=colours_of_text[i, j])


def draw_scores(
    scores: Scores, measures: Sequence[int], to_file: bool, row_title: str, column_title: str
) -> Figure:
    width, height = panel_size(len(scores.rows), len(scores.columns))
    height += 0.05 * max(0, max(len(shorten(label)) for label in scores.columns) - 12)
    each = 2 if scores.resamples else 1  # error bars go beside their heat map, or below a wide one
    across = 3 if each == 1 else 1 if width > 1.5 * height else 2
    figure, panels = make_panels(each * len(measures), (width, height), to_file, across)
    for k, axes in zip(measures, panels[1::2], strict=True) if scores.resamples else ():
        draw_error_bars(axes, scores, k, (row_title, column_title))
    for k, axes in zip(measures, panels[::each], strict=True):
        name = scores.measures[k]
        draw_heat_map(
            axes,
            scores.values[k],
            rows=scores.rows,
            columns=scores.columns,
            title=name,
            closer=scores.directions[name],
            marked=scores.significant()[k] if scores.permutations else None,
        )
        axes.set_ylabel(readable_name(row_title), parse_math=False)
        axes.set_xlabel(readable_name(column_title), parse_math=False)
    return figure


def plot_scores(scores: Scores, path: PathLike | None, row_title: str, column_title: str) -> Figure:
    figure = draw_scores(
        scores, range(len(scores.measures)), path is not None, row_title, column_title
    )
    if path is not None:
        save_figure(figure, path)
    return figure
