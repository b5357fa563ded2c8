"""The members of a family of models, each linked to those that have one component more."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from similis.present import figures
from similis.present.verdicts import closeness
from similis.rsa.inference import Result

_NODE_AREA = 620.0


def draw_family(
    members: Sequence[frozenset[int]],
    names: Sequence[str],
    result: Result,
    by_area: bool,
    ax: Axes | None,
    node_style: dict[str, Any],
) -> None:
    scores = result.get_means()
    merits = closeness(result) * scores
    widths = collections.Counter(map(len, members))
    placed: collections.Counter[int] = collections.Counter()
    places = np.empty((len(members), 2))
    for k, size in enumerate(map(len, members)):
        places[k] = placed[size] - (widths[size] - 1) / 2, size
        placed[size] += 1
    widest = max(widths.values())
    _, axes = figures.one_panel(ax, (min(0.6 * widest, 24) + 2.2, 0.85 * len(widths) + 0.4))

    key = _draw_links(axes, members, places, merits)
    area = _NODE_AREA * min(1, 40 / widest) ** 2
    style: dict[str, Any] = {"s": area, "edgecolors": "0.25", "linewidths": 0.5, "zorder": 2}
    if by_area:
        style |= {"s": area * (0.25 + 0.75 * _from_0_to_1(merits)), "color": "#a9c7e4"}
    else:
        style |= {"c": scores, "plotnonfinite": True}
    nodes = axes.scatter(*places.T, **style | node_style)
    nodes.update_scalarmappable()
    fills = np.broadcast_to(np.asarray(nodes.get_facecolor()), (len(members), 4))
    for (x, y), name, fill in zip(places, names, fills, strict=True):
        ink = "white" if fill[3] > 0.5 and fill[:3] @ [0.3, 0.6, 0.1] < 0.45 else "black"
        size = min(8, 1.45 * np.sqrt(area) / max(map(len, names)))
        axes.text(x, y, name, ha="center", va="center", fontsize=size, color=ink)
    if by_area:
        span = f"{np.nanmin(scores):.2g} to {np.nanmax(scores):.2g}"
        dot = Line2D([], [], ls="none", marker="o", ms=9, mfc="#a9c7e4", mec="0.25", mew=0.5)
        key.append((dot, f"larger is closer:\n{result.method}, {span}"))
    else:
        bar = axes.figure.colorbar(nodes, cax=axes.inset_axes((1.04, 0, 0.035, 0.6)))
        bar.set_label(result.method, fontsize="small", **figures.PLAIN)
        bar.ax.tick_params(labelsize="small")
    axes.set(xlim=(-widest / 2, widest / 2), ylim=(min(widths) - 0.4, max(widths) + 0.4))
    axes.set(xticks=[], yticks=sorted(widths), ylabel="components")
    axes.tick_params(length=0, labelsize="small")
    axes.spines[:].set_visible(False)
    figures.add_key(axes, key)


def _from_0_to_1(values: NDArray[np.float64]) -> NDArray[np.float64]:
    above = np.nan_to_num(values - np.nanmin(values))
    return np.asarray(above / above.max() if above.any() else above + 1)


def _draw_links(
    axes: Axes,
    members: Sequence[frozenset[int]],
    places: NDArray[np.float64],
    merits: NDArray[np.float64],
) -> list[tuple[Any, str]]:
    """A link is as wide as the change that the added component brings."""
    positions = {member: k for k, member in enumerate(members)}
    links = [(positions[m - {part}], k) for m, k in positions.items() for part in m if len(m) > 1]
    if not links:
        return []
    gains = np.nan_to_num([merits[b] - merits[a] for a, b in links])
    lines = LineCollection(
        list(places[np.array(links)]),
        linewidths=0.4 + 3 * abs(gains) / (abs(gains).max() or 1),
        colors=["0.5" if gain >= 0 else "#e08a7a" for gain in gains],
        zorder=1,
    )
    axes.add_collection(lines)
    kinds = (("0.5", "gain", gains >= 0), ("#e08a7a", "loss", gains < 0))
    return [(Line2D([], [], color=c, lw=2), name) for c, name, found in kinds if found.any()]
