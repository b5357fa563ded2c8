"""The bar chart of an evaluation."""

import re
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, is_color_like, to_rgba_array
from numpy.typing import NDArray

from similis.present.evaluation import Chart, ChartLook, draw_chart
from similis.present.pair_marks import PAIR_STYLES
from similis.rsa.inference import Result
from similis.rsa.vis._arguments import choice, warn_idle
from similis.rsa.vis.colors import color_scale

_OFF: dict[Any, Any] = {False: None, None: None, "none": None}
_ORDERS: dict[Any, Any] = {
    **dict.fromkeys([False, None], "given"),
    **dict.fromkeys([True, "descend", "descending"], "best first"),
    **dict.fromkeys(["ascend", "ascending"], "worst first"),
}
_PAIR_STYLES = _OFF | {True: "arrows"} | {name: name for name in PAIR_STYLES}
_CORRECTIONS: dict[Any, str] = {
    **dict.fromkeys([*_OFF, "uncorrected"], "none"),
    **dict.fromkeys([True, "fdr"], "fdr"),
    **dict.fromkeys(["fwer", "bonferroni"], "bonferroni"),
}
_ZERO_MARKS = _OFF | {True: "o", "dewdrops": "o", "icicles": "^"}
_CEILING_MARKS = _OFF | {True: "v", "dewdrops": "o", "icicles": "v"}
_ERROR_BARS = _OFF | {True: "sem", "sem": "sem", "ci": 0.95, "ci99": 0.99, "dots": "dots"}
_TESTS = {name: name for name in ("t-test", "bootstrap", "ranksum")}


def plot_model_comparison(
    result: Result,
    sort: bool | str = False,
    colors: Any = None,
    alpha: float = 0.01,
    test_pair_comparisons: bool | str | None = True,
    multiple_pair_testing: bool | str | None = "fdr",
    test_above_0: bool | str | None = True,
    test_below_noise_ceil: bool | str | None = True,
    error_bars: bool | str | None = "sem",
    test_type: str = "t-test",
    *,
    multiple_model_testing: bool | str | None = "bonferroni",
    points: bool | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Chart:
    """A bar for each model's score, with the noise ceiling and the tests that pass.

    The p-values are those of `result.test_all(test_type)`. The legend says how they were corrected,
    and names any test that the result does not have. Words may be written in either case.

    Args:
        result: What an evaluation returned, such as `inference.eval_fixed`.
        sort: "descend" or True puts the best model first, and "ascend" puts it last.
        colors: One colour, a colour map, or several colours, which are blended unless there is one
            for each model. They follow the models when those are sorted.
        alpha: The level of the tests.
        test_pair_comparisons: How to show which models differ, above the bars. True or "arrows":
            the two ends of a line differ, and an arrowhead includes all bars beyond it. "nili": a
            line for each pair that differs. "nili2": for each that does not. "golan": a dot for a
            model, with a tick at each that it beats. "cliques": sets within which none differ.
        multiple_pair_testing: Corrects those tests: "fdr", "bonferroni" (or "fwer"), or "none".
        test_above_0, test_below_noise_ceil: Mark the models that score above 0, and those that fall
            short of the lower ceiling, with round "dewdrops" or pointed "icicles".
        error_bars: "sem" or True; "ci" for a 95% interval, or another, as "ci99"; or "dots", for
            `points` in their place.
        test_type: "t-test", "bootstrap" or "ranksum". Under "bootstrap", an interval is that of
            the draws' percentiles.
        multiple_model_testing: Corrects the tests against 0, and those against the ceiling.
        points: Whether to draw each subject's score, or else each fold's or draw's. By default,
            those of subjects are drawn if the result has them, as that of `eval_fixed` does.
        legend: Whether to explain the marks, to the right of the bars.
        ax: Your own Axes to draw into. The comparisons take the top of its space.

    Returns:
        The figure, the Axes of the bars, and those of the comparisons or None.

    Raises:
        ValueError: An argument is none of these, or the evaluation has no such `test_type`.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> rng = np.random.default_rng(0)
        >>> shape, colour = rng.random((2, 45))
        >>> models = [rsa.model.ModelFixed("colour", colour), rsa.model.ModelFixed("shape", shape)]
        >>> result = rsa.inference.eval_fixed(models, rsa.rdm.RDMs(shape + rng.random((8, 45))))
        >>> figure, bars, pairs = rsa.vis.plot_model_comparison(result, sort=True)
        >>> [label.get_text() for label in bars.get_xticklabels()]
        ['shape', 'colour']
    """
    errors = _error_bars(error_bars)
    if errors == "dots" and points is not None and not points:
        raise ValueError("error_bars='dots' asks for the points that points=False leaves out")
    look = ChartLook(
        order=choice("sort", sort, _ORDERS),
        colours=None if colors is None else _colours(colors, len(result.models)),
        error_bars=None if errors == "dots" else errors,
        points=True if errors == "dots" else points,
        test_type=choice("test_type", test_type, _TESTS),
        alpha=alpha,
        zero_marker=choice("test_above_0", test_above_0, _ZERO_MARKS),
        ceiling_marker=choice("test_below_noise_ceil", test_below_noise_ceil, _CEILING_MARKS),
        pair_style=choice("test_pair_comparisons", test_pair_comparisons, _PAIR_STYLES),
        model_correction=choice("multiple_model_testing", multiple_model_testing, _CORRECTIONS),
        pair_correction=choice("multiple_pair_testing", multiple_pair_testing, _CORRECTIONS),
        has_key=legend,
    )
    warn_idle(
        "such test to mark",
        multiple_pair_testing=look.pair_correction == "bonferroni" and not look.pair_style,
        multiple_model_testing=look.model_correction == "fdr"
        and not (look.zero_marker or look.ceiling_marker),
    )
    return draw_chart(result, look, ax)


def _error_bars(given: Any) -> Any:
    interval = re.fullmatch(r"ci\s*(\d+\.?\d*)", str(given).strip().lower())
    if interval is None:
        return choice("error_bars", given, _ERROR_BARS)
    if not 1 <= float(interval[1]) < 100:
        raise ValueError(f"error_bars takes a percentage from 1 to below 100, not {given!r}")
    return float(interval[1]) / 100


def _colours(given: Any, count: int) -> NDArray[np.float64]:
    if isinstance(given, Colormap) or (isinstance(given, str) and not is_color_like(given)):
        return np.asarray(matplotlib.colormaps.get_cmap(given)(np.linspace(0, 1, count)))
    return color_scale(count, to_rgba_array(given))
