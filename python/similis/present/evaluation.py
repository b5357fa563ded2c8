"""The bar chart of an evaluation."""

import itertools

import numpy as np
from matplotlib.figure import Figure

from similis import _core
from similis.io.files import PathLike
from similis.present.figures import label_ticks, make_panels, save_figure
from similis.rsa.inference import Result


def plot_result(result: Result, path: PathLike | None, alpha: float) -> Figure:
    """Above the bars, a row for each model marks the worse ones that differ from it."""
    direction = _core.describe_method(result.method).direction
    order = np.argsort(result.get_means() * (-1 if direction == "higher" else 1))
    means, errors = result.get_means()[order], result.get_sem()[order]
    count = len(order)
    pairs = list(itertools.combinations(range(count), 2))
    p = result.test_pairwise()[np.ix_(order, order)]
    worse = {
        a: [b for b in range(a + 1, count) if p[a, b] * len(pairs) <= alpha] for a in range(count)
    }
    wings = [(a, others) for a, others in worse.items() if others]

    figure, (axes,) = make_panels(
        1, (max(5.5, 2 + 0.55 * count), 4.6 + 0.12 * len(wings)), path is not None
    )
    axes.bar(range(count), means, yerr=np.nan_to_num(errors), color="#3b75af", error_kw={"lw": 1.2})
    lower, upper = result.get_mean_ceiling()
    if np.isfinite([lower, upper]).all():
        axes.axhspan(lower, upper, color="0.8", zorder=0, label="noise ceiling")
    bottom, top = axes.get_ylim()
    for row, (a, others) in enumerate(reversed(wings), start=1):
        height = top + 0.04 * row * (top - bottom)
        label = f"better than the ticked: p ≤ {alpha:g}, Bonferroni" if row == 1 else None
        axes.plot([a, *others], [height] * (1 + len(others)), "k|-", lw=1, label=label)
        axes.plot(a, height, "ko", markersize=5)
    label_ticks(axes.xaxis, [str(result.models[k].name) for k in order])
    for text in axes.get_xticklabels():
        text.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")
    axes.set_ylabel(f"{result.method} ± SEM ({direction} is closer)")
    axes.spines[["top", "right"]].set_visible(False)
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize=9)
    if path is not None:
        save_figure(figure, path)
    return figure
