"""Labelled points in the plane."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from similis.io.files import PathLike
from similis.present.figures import make_panels, save_figure
from similis.present.points import write_beside
from similis.results.map import Map

_MOST_LABELS = 60


def draw_map(axes: Axes, found: Map) -> None:
    x, y = np.pad(found.points, [(0, 0), (0, 1)]).T[:2]
    axes.scatter(x, y, c=np.arange(len(x)), cmap="viridis", zorder=2)
    axes.set_title(textwrap.fill(found.measure, 52), fontsize=10, parse_math=False)
    axes.set_xlabel(f"nearer is closer; stress {found.stress:.2f}")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.12)
    if len(x) <= _MOST_LABELS:
        write_beside(axes, np.column_stack([x, y]), found.labels)


def plot_maps(maps: list[Map], path: PathLike | None) -> Figure:
    figure, panels = make_panels(len(maps), (5.5, 5), path is not None)
    for axes, found in zip(panels, maps, strict=True):
        draw_map(axes, found)
    if path is not None:
        save_figure(figure, path)
    return figure
