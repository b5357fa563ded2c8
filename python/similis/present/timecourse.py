"""Dissimilarities over time, above the RDMs of some moments."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from mpl_toolkits.axes_grid1 import make_axes_locatable  # type: ignore[import-untyped]
from numpy.typing import NDArray

from similis.present import figures
from similis.present.pair_groups import PairGroup
from similis.present.points import category_colours
from similis.present.rdms import RdmLook, add_colorbar, draw_rdms

Array = NDArray[np.float64]

_RDMS_IN_A_ROW = 10


@dataclasses.dataclass(frozen=True, kw_only=True)
class Movie:
    """RDMs with the time of each, in seconds. Those of one time are taken as subjects.

    Attributes:
        time_names: For each distinct time, in order; None gives milliseconds.
        groups: Each gets a curve. With `shows_pairs`, each entry also gets a faint one.
    """

    vectors: Array
    times: Array
    measure: str
    time_names: Sequence[str] | None
    groups: Sequence[PairGroup]
    shows_pairs: bool


def draw_movie(
    movie: Movie, frames: int, width: float, relative_height: float | None, ax: Axes | None
) -> tuple[Figure, list[Axes]]:
    """`relative_height` is that of the curves, in heights of all the RDMs."""
    means = pd.DataFrame(movie.vectors).groupby(movie.times).mean()
    moments = means.index.to_numpy()
    shown = np.linspace(0, len(moments) - 1, min(frames, len(moments))).round().astype(int)
    figures.check_panel_count(max(len(shown), 1))
    down = math.ceil(len(shown) / _RDMS_IN_A_ROW)
    across = math.ceil(len(shown) / max(down, 1))
    strip_height = down * (0.72 * width / max(across, 6) + 0.17)
    curves_height = 0.33 * width if relative_height is None else relative_height * strip_height
    figure, axes = figures.one_panel(ax, (width, curves_height + strip_height + 0.65))

    _draw_curves(axes, movie, moments, means.to_numpy())
    if movie.time_names is None:
        names = [f"{round(1000 * moment, 3) + 0:g} ms" for moment in moments]
        axes.xaxis.set_major_formatter(lambda t, _: f"{round(1000 * t, 6) + 0:g}".replace("-", "−"))
        axes.set_xlabel("time (ms)")
        names = [name.replace("-", "−") for name in names]
    else:
        names = [figures.shorten(name) for name in movie.time_names]
        ticks = range(0, len(moments), math.ceil(len(moments) / 8))
        axes.set_xticks(moments[ticks], [names[k] for k in ticks], **figures.PLAIN)
        axes.set_xlabel("time")
    if not len(shown):
        return figure, [axes]

    size = f"{100 * strip_height / curves_height}%"
    strip = make_axes_locatable(axes).append_axes("bottom", size, 0.52)
    strip.set_axis_off()
    figure.sca(axes)
    panels = [
        strip.inset_axes(
            (k % across / across, 1 - (k // across + 1) / down, 0.92 / across, 0.78 / down)
        )
        for k in range(len(shown))
    ]
    look = RdmLook(titles=[names[k] for k in shown], title_size="x-small", shares_scale=True)
    vectors = means.to_numpy()[shown]
    image = draw_rdms(vectors, look, panels).handles[0]["image"]
    add_colorbar(image, vectors, "", strip.inset_axes((1.005, 0.1 / down, 0.014, 1 - 0.4 / down)))
    return figure, [axes, *panels]


def _draw_curves(axes: Axes, movie: Movie, moments: Array, means: Array) -> None:
    key: list[tuple[Artist, str]] = []
    colours: Any = category_colours(len(movie.groups))
    has_bands = False
    for group, colour in zip(movie.groups, colours, strict=True):
        count = int(group.entries.sum())
        if movie.shows_pairs and count > 1:
            curves = np.stack(np.broadcast_arrays(moments, means[:, group.entries].T), axis=-1)
            faint = float(np.clip(2 / math.sqrt(means.shape[1]), 0.02, 0.5))
            lines = LineCollection(list(curves), colors=[colour], linewidths=0.5, alpha=faint)
            lines.set(rasterized=means.size > figures.MOST_VECTOR_MARKS, zorder=1, gid="pairs")
            axes.add_collection(lines)
        of_subjects = (
            pd.DataFrame(movie.vectors[:, group.entries]).mean(axis=1).groupby(movie.times)
        )
        mean, error = of_subjects.mean().to_numpy(), of_subjects.sem().to_numpy()
        is_alone = len(colours) == 1 and movie.shows_pairs
        ink = "black" if is_alone else colour
        (curve,) = axes.plot(moments, mean, color=ink, lw=1.4, label=group.name, zorder=3)
        key.append((curve, group.name))
        if np.isfinite(error).any():
            axes.fill_between(moments, mean - error, mean + error, color=ink, alpha=0.2, lw=0)
            has_bands = True
    if has_bands:
        key.append((axes.fill_between([], [], color="black", alpha=0.2, lw=0), "± standard error"))
    if moments[0] < 0 < moments[-1]:
        axes.axvline(0, color="0.6", lw=0.6, zorder=0)
    axes.margins(x=0)
    axes.set_ylabel(movie.measure, **figures.PLAIN)
    figures.open_frame(axes)
    figures.add_key(axes, key)
