"""The entries of some RDMs against those of others."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from similis.present import figures

Array = NDArray[np.float64]

_MARGINAL_DEPTH = 0.16


class Side(NamedTuple):
    """The RDMs along one axis of the grid."""

    vectors: Array
    names: Sequence[str]


class Layer(NamedTuple):
    """Entries of one colour."""

    name: str
    colour: Any
    entries: NDArray[np.bool_]


@dataclasses.dataclass(frozen=True, kw_only=True)
class ScatterLook:
    """With `bins`, the outer panels get histograms."""

    highlights: Sequence[Layer]
    bins: int | None
    has_identity: bool
    has_key: bool
    limits: tuple[float, float] | None


def draw_comparison(columns: Side, rows: Side, look: ScatterLook, ax: Any) -> Figure:
    down, across = len(rows.vectors), len(columns.vectors)
    figures.check_panel_count(down * across)
    has_key = look.has_key and bool(look.highlights)
    if ax is None:
        side, edge = max(1.5, 3 / max(down, across) ** 0.6), 0.6 + 0.35 * bool(look.bins)
        inches = across * side + edge + 1.3 * has_key, down * side + edge
        figure = figures.new_figure(inches, False, "compressed")
        panels = list(figure.subplots(down, across, squeeze=False).flat)
    else:
        figure, panels = figures.given_panels(ax, down * across)

    every = np.ones(columns.vectors.shape[1], dtype=bool)
    ground = Layer("", "0.8" if look.highlights else figures.BLUE, every)
    ranges = _ranges([*columns.vectors, *rows.vectors], look)
    for k, axes in enumerate(panels):
        row, column = divmod(k, across)
        x, y = columns.vectors[column], rows.vectors[row]
        _draw_entries(axes, x, y, ground, look, len(x) * len(panels) > figures.MOST_VECTOR_MARKS)
        axes.set(xlim=ranges[column], ylim=ranges[across + row], box_aspect=1)
        axes.locator_params(nbins=4)
        figures.open_frame(axes)
        axes.tick_params(labelbottom=row == down - 1, labelleft=column == 0)
        if row == down - 1:
            axes.set_xlabel(columns.names[column], fontsize="small", **figures.PLAIN)
        if column == 0:
            axes.set_ylabel(rows.names[row], fontsize="small", **figures.PLAIN)
        if look.bins and row == 0:
            _draw_marginal(axes, "x", x, [ground, *look.highlights], look.bins)
        if look.bins and column == across - 1:
            _draw_marginal(axes, "y", y, [ground, *look.highlights], look.bins)
    if has_key:
        key = [
            (Line2D([], [], color=layer.colour, ls="none", marker="o", ms=4), layer.name)
            for layer in look.highlights
        ]
        figures.add_key(panels[across - 1], key, 1.04 + _MARGINAL_DEPTH * bool(look.bins))
    return figure


def _ranges(vectors: list[Array], look: ScatterLook) -> list[tuple[float, float]]:
    """One for all, so that the identity is the diagonal, unless that would squash some RDM."""
    if look.limits is not None:
        return [look.limits] * len(vectors)
    finite = [vector[np.isfinite(vector)] for vector in vectors]
    ends = np.array([(v.min(), v.max()) if v.size else (0, 1) for v in finite], dtype=float)
    if np.ptp(ends, axis=1).min() >= np.ptp(ends) / 4:
        ends[:] = ends.min(), ends.max()
    margins = [0.05 * (high - low or abs(high) or 1) for low, high in ends]
    return [(low - m, high + m) for (low, high), m in zip(ends, margins, strict=True)]


def _draw_entries(
    axes: Axes, x: Array, y: Array, ground: Layer, look: ScatterLook, as_picture: bool
) -> None:
    size = float(np.clip(200 / np.sqrt(len(x)), 1.5, 16))
    opacity = float(np.clip(25 / np.sqrt(len(x)), 0.15, 0.85))
    rest = ~np.any([~ground.entries, *(layer.entries for layer in look.highlights)], axis=0)
    # The largest group lies lowest, so that it hides no other.
    highlights = sorted(look.highlights, key=lambda layer: -layer.entries.sum())
    for layer in [ground._replace(entries=rest), *highlights]:
        dots = axes.scatter(x[layer.entries], y[layer.entries], size, color=layer.colour, lw=0)
        dots.set(alpha=max(opacity, 0.75) if layer.name else opacity, label=layer.name)
        dots.set_rasterized(as_picture)
    if look.has_identity:
        axes.axline((0, 0), slope=1, color="0.25", lw=0.7, ls=(0, (4, 2)))


def _draw_marginal(
    axes: Axes, axis: Literal["x", "y"], values: Array, layers: list[Layer], bins: int
) -> None:
    if axis == "x":
        beside = axes.inset_axes((0, 1.02, 1, _MARGINAL_DEPTH), sharex=axes)
    else:
        beside = axes.inset_axes((1.02, 0, _MARGINAL_DEPTH, 1), sharey=axes)
    low, high = axes.get_xlim() if axis == "x" else axes.get_ylim()
    edges = np.linspace(low, high, bins + 1)
    for layer in layers:
        counts = np.histogram(values[layer.entries & np.isfinite(values)], edges)[0]
        beside.stairs(
            counts / max(counts.sum(), 1),  # as shares, or a small group would not show
            edges,
            orientation="vertical" if axis == "x" else "horizontal",
            color=layer.colour,
            fill=not layer.name,
            alpha=1 if layer.name else 0.5,
            lw=0.9 if layer.name else 0,
        )
    beside.set_axis_off()
