"""The bar chart of an evaluation."""

import dataclasses
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from mpl_toolkits.axes_grid1 import make_axes_locatable  # type: ignore[import-untyped]
from numpy.typing import NDArray

from similis.io.files import PathLike
from similis.present import figures
from similis.present.pair_marks import PAIR_STYLES, draw_rows, pack_rows
from similis.present.verdicts import CORRECTION_NAMES, Verdicts, closeness, judge
from similis.rsa.inference import Result

Array = NDArray[np.float64]
Key = list[tuple[Artist, str]]

_LIGHT_BLUE = "#86b0d9"
# In inches.
_BARS_HEIGHT, _ROW_HEIGHT, _MOST_ROWS_HEIGHT = 2.7, 0.1, 2.4
_TEST_NAMES = {"t-test": "t-tests", "bootstrap": "bootstrap tests", "ranksum": "signed-rank tests"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class ChartLook:
    """`error_bars` may be the level of an interval. `points` of None shows subjects, if any."""

    order: Literal["given", "best first", "worst first"] = "best first"
    colours: Array | None = None
    error_bars: Literal["sem"] | float | None = "sem"
    points: bool | None = None
    test_type: str = "t-test"
    alpha: float = 0.05
    zero_marker: str | None = "o"
    ceiling_marker: str | None = "v"
    pair_style: str | None = "golan"
    model_correction: str = "bonferroni"
    pair_correction: str = "bonferroni"
    has_key: bool = True


class Chart(NamedTuple):
    figure: Figure
    bars: Axes
    pairs: Axes | None


def plot_result(
    result: Result,
    path: PathLike | None,
    alpha: float,
    correction: str = "bonferroni",
    ax: Axes | None = None,
) -> Figure:
    look = ChartLook(alpha=alpha, model_correction=correction, pair_correction=correction)
    figure = draw_chart(result, look, ax, path is not None).figure
    if path is not None:
        figures.save_figure(figure, path)
    return figure


def draw_chart(result: Result, look: ChartLook, ax: Axes | None, to_file: bool = False) -> Chart:
    means, sign = result.get_means(), closeness(result)
    direction = {"given": 0, "best first": -sign, "worst first": sign}[look.order]
    order = np.argsort(direction * means if direction else np.zeros(len(means)), kind="stable")
    names = [figures.shorten(str(result.models[k].name)) for k in order]
    verdicts = judge(
        result, order, look.test_type, look.alpha, look.model_correction, look.pair_correction
    )
    style = PAIR_STYLES[look.pair_style] if look.pair_style else None
    rows = pack_rows(style.strokes(verdicts.pairs)) if style and verdicts.pairs else []
    errors = _error_bars(result, look)

    rows_height = min(_ROW_HEIGHT * max(len(rows), 1), _MOST_ROWS_HEIGHT)
    width = float(np.clip(0.45 * len(order), 2.6, max(5, 0.14 * len(order))))
    letters = max(map(len, names))
    is_slanted = 0.075 * letters > width / len(order)
    height = _BARS_HEIGHT + rows_height + 0.3 + 0.05 * letters * is_slanted
    figure, axes = figures.one_panel(ax, (width + 0.7 + 1.9 * look.has_key, height), to_file)

    colours = _LIGHT_BLUE if look.colours is None else look.colours[order]
    axes.bar(range(len(order)), means[order], 0.72, color=colours, zorder=2)
    axes.axhline(0, color="0.15", lw=0.8, zorder=2.5)
    axes.use_sticky_edges = False  # leaves room for the marks on that line
    key = _draw_ceiling(axes, result) + _draw_points(axes, result, order, look.points)
    if errors is not None:
        lines = axes.vlines(
            range(len(order)), *errors[0][:, order], color="black", lw=1.5, zorder=4
        )
        lines.set_gid("error-bars")
        key.append((Line2D([], [], color="black", ls="none", marker="|", ms=9, mew=1.5), errors[1]))
    key += _draw_marks(axes, verdicts, look, result.get_mean_ceiling()[0])
    _label_axes(axes, names, is_slanted or (ax is not None and letters > 3))
    closer = "higher" if sign > 0 else "lower"
    axes.set_ylabel(f"{result.method} ({closer} is closer)", **figures.PLAIN)

    above = None
    if style is not None:
        # In a caller's panel the share is fixed, so that charts side by side keep one scale.
        share = rows_height / _BARS_HEIGHT if ax is None else 0.25
        above = make_axes_locatable(axes).append_axes("top", f"{100 * share}%", 0.04, sharex=axes)
        inches = rows_height if ax is None else 0.2 * axes.bbox.height / figure.dpi
        draw_rows(above, rows, style.colour, inches / _ROW_HEIGHT)
        figure.sca(axes)
        key += [style.key()] if verdicts.pairs else []
    if look.has_key:
        note = _describe_tests(verdicts, look, errors is not None, len(order))
        figures.add_key(axes, key + [(Line2D([], [], ls="none"), note)] * bool(note))
    return Chart(figure, axes, above)


def _error_bars(result: Result, look: ChartLook) -> tuple[Array, str] | None:
    """Their lower and upper ends, and their name."""
    if look.error_bars is None:
        return None
    if look.error_bars == "sem":
        ends, name = result.get_means() + np.outer([-1, 1], result.get_sem()), "± standard error"
    else:
        kind = "bootstrap" if look.test_type == "bootstrap" else "t-test"
        ends = np.asarray(result.get_ci(look.error_bars, kind))
        name = f"{100 * look.error_bars:g}% confidence interval"
    return None if np.isnan(ends).all() else (ends, name)


def _draw_ceiling(axes: Axes, result: Result) -> Key:
    lower, upper = result.get_mean_ceiling()
    if np.isfinite([lower, upper]).all():
        return [(axes.axhspan(lower, upper, color="0.85", lw=0.8, zorder=1), "noise ceiling")]
    if np.isfinite(upper):
        return [(axes.axhline(upper, color="0.6", ls="--", lw=1, zorder=1), "upper noise ceiling")]
    return []


def _draw_points(axes: Axes, result: Result, order: NDArray[np.intp], wanted: bool | None) -> Key:
    """A subject has the same place within every bar."""
    scores = np.asarray(result.evaluations)
    has_subjects = result.cv_method == "fixed" and len(scores) == 1
    if not (has_subjects and scores[0, 0].size > 1 if wanted is None else wanted):
        return []
    if len(scores) == 1:
        table, unit = scores.reshape(len(order), -1), "subjects" if has_subjects else "folds"
    else:
        draws = np.ma.masked_invalid(scores.reshape(*scores.shape[:2], -1))
        table, unit = draws.mean(axis=2).filled(np.nan).T, "draws"
    count = table.shape[1]
    places = np.arange(len(order))[:, None] + np.linspace(-0.27, 0.27, count + 2)[1:-1]
    size = float(np.clip(14 / np.sqrt(count), 1.2, 3.8))
    pen: dict[str, Any] = {"color": "0.3", "ls": "none", "marker": "o", "mec": "white"}
    (dots,) = axes.plot(
        places.ravel(), table[order].ravel(), ms=size, mew=size / 10, zorder=3, **pen
    )
    dots.set(gid="points", rasterized=table.size > figures.MOST_VECTOR_MARKS)
    return [(Line2D([], [], ms=3.8, mew=0, **pen), f"{count} {unit}")]


def _draw_marks(axes: Axes, verdicts: Verdicts, look: ChartLook, ceiling: float) -> Key:
    key: Key = []
    for passed, marker, height, fill, name in (
        (verdicts.above_zero, look.zero_marker, 0, "white", "above 0"),
        (verdicts.below_ceiling, look.ceiling_marker, ceiling, "0.45", "short of the ceiling"),
    ):
        if marker is not None and passed is not None:
            bars = np.flatnonzero(passed)
            (marks,) = axes.plot(bars, np.full(len(bars), height), marker, zorder=5, gid=name)
            marks.set(ms=5.5, mfc=fill, mec="0.15", mew=0.7)
            key.append((marks, name))
    return key


def _label_axes(axes: Axes, names: list[str], is_slanted: bool) -> None:
    figures.open_frame(axes)
    axes.spines["bottom"].set_visible(False)
    axes.set_xticks(range(len(names)), names, **figures.PLAIN)
    axes.set_xlim(-0.6, len(names) - 0.4)
    axes.tick_params("x", length=0)
    if is_slanted:
        for text in axes.get_xticklabels():
            angle = 40 if len(names) <= 20 else 90
            text.set(rotation=angle, ha="right", va="center", rotation_mode="anchor")


def _describe_tests(verdicts: Verdicts, look: ChartLook, has_errors: bool, count: int) -> str:
    """How the marks were decided, and what was asked for but cannot be had."""
    tests = {
        "zero": (look.zero_marker, verdicts.above_zero, look.model_correction),
        "ceiling": (look.ceiling_marker, verdicts.below_ceiling, look.model_correction),
        "pairs": (count > 1 and look.pair_style, verdicts.pairs, look.pair_correction),
    }
    made: dict[str, list[str]] = {}
    for name, (wanted, found, correction) in tests.items():
        if wanted:
            made.setdefault(
                "no test" if found is None else CORRECTION_NAMES[correction], []
            ).append(name)
    lines = [f"{how}: {', '.join(names)}" for how, names in made.items()]
    if made.keys() - {"no test"}:
        lines.insert(0, f"{_TEST_NAMES[look.test_type]}, α = {look.alpha:g}")
    if look.error_bars is not None and not has_errors:
        lines.append("no error bars: no variance")
    return "\n".join(lines)
