"""Scores with their confidence intervals."""

import numpy as np
from matplotlib.axes import Axes

from similis.inputs.names import readable_name
from similis.present.figures import label_ticks, shorten
from similis.present.matches import closest_columns
from similis.results.scores import Scores

_MOST_CURVES = 6


def draw_error_bars(axes: Axes, scores: Scores, k: int, titles: tuple[str, str]) -> None:
    """A curve for each layer of the shorter side if those are few; else each row's closest."""
    assert scores.low is not None
    assert scores.high is not None
    arrays = np.stack([scores.values[k], scores.low[k], scores.high[k]])
    along, curves, title = scores.rows, scores.columns, titles[0]
    if len(along) <= _MOST_CURVES and len(along) < len(curves):
        arrays, along, curves, title = arrays.swapaxes(1, 2), curves, along, titles[1]
    if len(curves) > _MOST_CURVES:
        best = closest_columns(scores, k, titles)
        arrays = np.where(best >= 0, arrays[:, np.arange(len(along)), best], np.nan)[..., None]
        curves = [f"the closest in {titles[1] or 'the columns'}"]
    bars = []
    for j, (values, low, high) in enumerate(arrays.transpose(2, 0, 1)):
        places = np.arange(len(along)) + 0.06 * (j - (len(curves) - 1) / 2)
        reach = np.maximum([values - low, high - values], 0)
        bars.append(axes.errorbar(places, values, reach, marker="o", markersize=3, capsize=2))
    labels = curves if len(curves) == 1 else map(shorten, curves)
    for text in axes.legend(bars, map(readable_name, labels), fontsize=8).get_texts():
        text.set_parse_math(False)
    label_ticks(axes.xaxis, along)
    for label in axes.get_xticklabels():
        label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")
    axes.set_xlabel(readable_name(title), parse_math=False)
    axes.set_ylabel(f"{scores.directions[scores.measures[k]]} is closer")
    axes.set_title(f"with {100 * scores.level:g}% confidence intervals", fontsize=10)
