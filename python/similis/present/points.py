"""Conditions or layers as points in the plane."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from similis.present import figures
from similis.present.icons import Icon, as_icons, draw_at_point

# A key names categories once there are more points than this, as words would hide each other.
_MOST_WORDS_FOR_CATEGORIES = 16
_MOST_CATEGORIES = 10
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0)])


def write_beside(axes: Axes, points: NDArray[np.float64], labels: Sequence[Any]) -> None:
    """Each label goes to the side of its point on which it covers the least."""
    size = 8 if len(points) <= 30 else 6
    style: dict[str, Any] = figures.PLAIN | {
        "ha": "center",
        "va": "center",
        "fontsize": size,
        "in_layout": False,
    }
    axes.autoscale_view()
    axes.apply_aspect()
    to_points = 72 / axes.figure.dpi
    centres = axes.transData.transform(points) * to_points
    frame = axes.bbox.get_points() * to_points
    taken = np.stack([centres - 2, centres + 2], axis=1)
    for label, (x, y), centre in zip(labels, points, centres, strict=True):
        word = figures.shorten(str(label))
        half = size * np.array([0.32 * len(word), 0.5])
        shifts = _SIDES * (half + 3.5)
        boxes = np.stack([centre + shifts - half, centre + shifts + half], axis=1)
        covered = _overlaps(boxes, taken) - 2 * _overlaps(boxes, frame[None])
        best = covered.round(3).argmin()
        taken = np.concatenate([taken, boxes[best][None]])
        axes.annotate(word, (x, y), tuple(shifts[best]), textcoords="offset points", **style)


def _overlaps(boxes: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """The area that each box shares with the others. A box is its lower and its upper corner."""
    low, high = (
        np.maximum(boxes[:, None, 0], others[:, 0]),
        np.minimum(boxes[:, None, 1], others[:, 1]),
    )
    return np.asarray(np.maximum(high - low, 0).prod(axis=2).sum(axis=1))


def draw_scatters(
    places: NDArray[np.float64],
    titles: Sequence[str],
    labels: Sequence[Any] | None,
    icon_size: float,
    ax: Any,
) -> Figure:
    """`places` is (panels, points, 2), and `icon_size` a share of a panel's side."""
    icons = None if labels is None else as_icons(labels)
    words = [] if labels is None or icons else [str(label) for label in labels]
    kinds = list(dict.fromkeys(words))
    is_coloured = 1 < len(kinds) <= min(_MOST_CATEGORIES, len(words) // 2)
    has_key = is_coloured and len(words) > _MOST_WORDS_FOR_CATEGORIES
    down, across = figures.grid_shape(len(places))
    if ax is None:
        side = max(3 if words else 2.3, 4.6 / across)
        size = side + 1.4 * has_key / across, side + 0.2 * any(titles)
        figure, panels = figures.make_panels(len(places), size, False, across)
    else:
        figure, panels = figures.given_panels(ax, len(places))

    for axes, points, title in zip(panels, places, titles, strict=True):
        _frame(axes, points, 0.08 + (0.7 * icon_size if icons else 0.04 * bool(words)))
        if title:
            figures.set_title(axes, title, "medium" if down == 1 else "small")
        if icons:
            continue
        pen: dict[str, Any] = {"s": 22, "edgecolors": "white", "linewidths": 0.4, "zorder": 2}
        if is_coloured:
            key = [
                (axes.scatter(*points[np.equal(words, kind)].T, color=colour, **pen), kind)
                for kind, colour in zip(kinds, category_colours(len(kinds)), strict=True)
            ]
        else:
            axes.scatter(*points.T, color=figures.BLUE, **pen)
    if has_key:
        corner = panels[across - 1 if ax is None else -1]
        figures.add_key(corner, [(mark, figures.shorten(kind)) for mark, kind in key])
    elif labels is not None:
        figures.settle_layout(panels[0])
        for axes, points in zip(panels, places, strict=True):
            if icons:
                _draw_icons(axes, points, icons, icon_size * figures.side_in_points(axes))
            else:
                write_beside(axes, points, words)
    return figure


def _draw_icons(axes: Axes, points: NDArray[np.float64], icons: list[Icon], side: float) -> None:
    for icon, (x, y) in zip(icons, points, strict=True):
        for part in draw_at_point(icon, axes, (x, y), side).values():
            part.set_in_layout(False)


def category_colours(count: int) -> NDArray[np.float64]:
    if count <= _MOST_CATEGORIES:
        return np.asarray(matplotlib.colormaps["tab10"](range(count)))
    return np.asarray(matplotlib.colormaps["turbo"](np.linspace(0.03, 0.97, count)))


def _frame(axes: Axes, points: NDArray[np.float64], margin: float) -> None:
    """A square without ticks, since only distances have a meaning."""
    low, high = points.min(axis=0), points.max(axis=0)
    reach = ((high - low).max() or 1) * (0.5 + margin)
    x, y = (low + high) / 2
    axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), aspect="equal", anchor="NW")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(linewidth=0.5, color="0.6")
