"""Pictures of RDMs."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, Normalize, to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from similis.io.files import PathLike
from similis.present import figures
from similis.present.condition_labels import ConditionLabels
from similis.present.icons import as_icons
from similis.rsa.rdm._layout import to_matrices
from similis.rsa.rdm._rdms import RDMs, display_names

Mask = NDArray[np.bool_]

_COLOURS_OF_MISSING = ("0.8", "#f2b8c6", "#8fd3c7")
# Up to here, a PDF or an SVG holds one pixel for each cell. A larger matrix is smoothed to fit.
_MOST_EXACT_CONDITIONS = 400


class Highlight(NamedTuple):
    cells: Mask
    colour: Any


@dataclasses.dataclass(frozen=True, kw_only=True)
class RdmLook:
    """`hidden` cells are blank; None is the diagonal. Neither counts for the colour scale."""

    titles: Sequence[str]
    title_size: str | None = None
    labels: ConditionLabels | None = None
    cmap: str | Colormap = "viridis"
    vmin: float | None = None
    vmax: float | None = None
    shares_scale: bool = False
    colorbar: Literal["panel", "figure"] | None = None
    measure: str = ""
    hidden: Mask | None = None
    gridlines: Sequence[float] = ()
    overlay: Highlight | None = None
    contour: Highlight | None = None


class RdmFigure(NamedTuple):
    """`handles` has what was drawn in each panel, and under -1 what they share."""

    figure: Figure
    axes: NDArray[Any]
    handles: dict[int, dict[str, Any]]


def measure_of(rdms: RDMs) -> str:
    return figures.shorten(str(rdms.dissimilarity_measure or "dissimilarity"))


def plain_names(descriptors: dict[str, Any]) -> list[str]:
    """As `display_names`, of the descriptors that hold no icons."""
    return display_names({k: v for k, v in descriptors.items() if as_icons(v) is None})


def plot_rdms(rdms: RDMs, path: PathLike | None, ax: Any = None) -> Figure:
    figures.check_panel_count(rdms.n_rdm)
    look = RdmLook(
        titles=plain_names(rdms.rdm_descriptors),
        labels=ConditionLabels(plain_names(rdms.pattern_descriptors)),
        colorbar="panel",
        measure=measure_of(rdms),
    )
    across = min(rdms.n_rdm, 4) if rdms.n_rdm <= 16 else None
    shape = figures.grid_shape(rdms.n_rdm, None, across)
    figure = draw_rdms(rdms.dissimilarities, look, ax, shape, to_file=path is not None).figure
    if path is not None:
        figures.save_figure(figure, path)
    return figure


def draw_rdms(
    vectors: NDArray[np.float64],
    look: RdmLook,
    ax: Any = None,
    shape: tuple[int, int] = (1, 1),
    inches: tuple[float, float] | None = None,
    to_file: bool = False,
) -> RdmFigure:
    """Into the caller's `ax`, or else a new figure with this shape of panels."""
    matrices = to_matrices(vectors)
    diagonal = np.eye(matrices.shape[1], dtype=bool)
    hidden = diagonal if look.hidden is None else look.hidden
    cells = np.ma.masked_array(matrices, ~np.isfinite(matrices) | hidden)
    cmap = matplotlib.colormaps.get_cmap(look.cmap)
    shared = _scale_of(cells[:, ~diagonal], look) if look.shares_scale else None
    scales = [shared or _scale_of(matrix[~diagonal], look) for matrix in cells]
    if ax is None:
        figure = figures.new_figure(inches or _figure_size(shape, look), to_file, "compressed")
        grid = np.full(shape, None)
        for k in range(grid.size):
            grid.flat[k] = figure.add_subplot(*shape, k + 1, visible=k < len(cells))
        panels = list(grid.flat[: len(cells)])
    else:
        figure, panels = figures.given_panels(ax, len(cells))
        grid = np.atleast_2d(np.array(ax, dtype=object))

    handles: dict[int, dict[str, Any]] = {k: {} for k in range(-1, grid.size)}
    title_size = look.title_size or ("medium" if len(cells) <= 4 else "small")
    for k, axes in enumerate(panels):
        image = handles[k]["image"] = _draw_matrix(axes, cells[k], hidden, cmap, scales[k], look)
        if look.titles[k]:
            figures.set_title(axes, look.titles[k], title_size)
        if look.colorbar == "panel":
            handles[k]["colorbar"] = add_colorbar(image, cells[k], look.measure)
    if look.colorbar == "figure":
        corner = min(grid.shape[1], len(cells)) - 1
        handles[-1]["colorbar"] = add_colorbar(handles[corner]["image"], cells, look.measure)
    if look.labels is not None:
        _label_conditions(look.labels, panels, shape if ax is None else None, handles)
    return RdmFigure(figure, grid, handles)


def add_colorbar(
    image: AxesImage, values: Any, measure: str, place: Axes | None = None
) -> Colorbar:
    """By default it is beside the image. An end is pointed if some of the values lie beyond it."""
    values = np.ma.masked_invalid(values).compressed()
    low, high = image.get_clim()
    ends = ("neither", "min", "max", "both")[(values < low).any() + 2 * (values > high).any()]
    place = place or image.axes.inset_axes((1.04, 0, 0.045, 1))
    bar = place.figure.colorbar(image, cax=place, extend=ends)
    bar.set_label(measure, fontsize="small", **figures.PLAIN)
    bar.ax.tick_params(labelsize="small", length=2, width=0.5, pad=2)
    bar.ax.yaxis.get_offset_text().set(fontsize="small", horizontalalignment="left")
    bar.ax.spines[:].set_linewidth(0.5)
    return bar


def _scale_of(cells: Any, look: RdmLook) -> Normalize:
    shown = cells.compressed()
    least, most = (shown.min(), shown.max()) if shown.size else (0.0, 1.0)
    low = least if look.vmin is None else look.vmin
    high = most if look.vmax is None else look.vmax
    if not np.isfinite([low, high]).all() or (low >= high and None not in (look.vmin, look.vmax)):
        raise ValueError(f"vmin must be a number below vmax, but they are {low} and {high}")
    if low >= high:  # the entries are all equal, or all beyond the one limit that was given
        if look.vmin is None:
            low = high - (abs(high) or 1)
        else:
            high = low + (abs(low) or 1)
    return Normalize(low, high)


def _figure_size(shape: tuple[int, int], look: RdmLook) -> tuple[float, float]:
    down, across = shape
    most = 9 * 72 / max(shape)
    wanted, depth = (0, 0) if look.labels is None else look.labels.wanted_room(most)
    side = max(wanted / 72, float(np.clip(6.4 / max(shape), 1.1, 2.8)))
    bars = {"panel": 0.8 * across, "figure": 0.9, None: 0}[look.colorbar]
    edge = depth / 72 + 0.15
    return across * (side + 0.1) + bars + edge, down * (side + 0.1 + 0.2 * any(look.titles)) + edge


def _draw_matrix(
    axes: Axes, cells: Any, hidden: Mask, cmap: Colormap, scale: Normalize, look: RdmLook
) -> AxesImage:
    count = len(cells)
    pixels = "none" if count <= _MOST_EXACT_CONDITIONS else "antialiased"
    image = axes.imshow(
        cells, cmap=cmap, norm=scale, interpolation=pixels, aspect="equal", origin="upper"
    )
    missing = np.ma.getmaskarray(cells) & ~hidden
    layers = [look.overlay] if look.overlay else []
    if missing.any() and cmap.get_bad()[3] == 0:
        layers.insert(0, Highlight(missing, _colour_of_missing(cmap)))
    for marked, colour in layers:
        paint = np.where(marked[..., None], np.rint(255 * np.array(to_rgba(colour))), 0)
        axes.imshow(paint.astype(np.uint8), interpolation=pixels, aspect="equal", origin="upper")
    if len(look.gridlines):
        for lines in (axes.hlines, axes.vlines):
            lines(look.gridlines, -0.5, count - 0.5, colors="white", linewidths=0.6)
    if look.contour:
        edges = LineCollection(list(_outline(look.contour.cells)), colors=[look.contour.colour])
        edges.set(linewidth=1.2, capstyle="projecting", clip_on=False, zorder=3, in_layout=False)
        axes.add_collection(edges, autolim=False)
    axes.set(xticks=[], yticks=[], xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5))
    axes.grid(False)
    axes.spines[:].set(linewidth=0.5, visible=True)
    return image


def _colour_of_missing(cmap: Colormap) -> str:
    """Grey, unless that could be taken for a value."""
    used = cmap(np.linspace(0, 1, 64))[:, :3]
    gaps = {c: np.linalg.norm(used - to_rgb(c), axis=1).min() for c in _COLOURS_OF_MISSING}
    return max(gaps, key=lambda colour: min(gaps[colour], 0.2))


def _outline(cells: Mask) -> NDArray[np.float64]:
    """The sides that part a marked cell from another, as (sides, 2 ends, x and y)."""
    padded = np.pad(cells, 1)
    tops = np.argwhere(np.diff(padded[:, 1:-1], axis=0))[:, ::-1] - 0.5
    lefts = np.argwhere(np.diff(padded[1:-1], axis=1))[:, ::-1] - 0.5
    return np.concatenate([tops[:, None] + [[0, 0], [1, 0]], lefts[:, None] + [[0, 0], [0, 1]]])


def _label_conditions(
    labels: ConditionLabels,
    panels: list[Axes],
    shape: tuple[int, int] | None,
    handles: dict[int, dict[str, Any]],
) -> None:
    """A grid of our own, which has a `shape`, is labelled along its edges only."""
    figures.settle_layout(panels[0])
    sharing = 1 if shape is None else min(shape)
    for k, axes in enumerate(panels):
        side = figures.side_in_points(axes)
        if shape is None or k % shape[1] == 0:
            handles[k]["y_labels"] = labels.draw(axes, "y", side, sharing)
        if shape is None or k // shape[1] == (len(panels) - 1) // shape[1]:
            handles[k]["x_labels"] = labels.draw(axes, "x", side, sharing)
