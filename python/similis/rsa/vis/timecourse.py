"""RDMs that change over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from similis.present.pair_groups import PairGroup, group_pairs
from similis.present.rdms import measure_of
from similis.present.timecourse import Movie, draw_movie
from similis.rsa._descriptors import as_float64, labels_of
from similis.rsa.rdm._rdms import RDMs, as_rdms
from similis.rsa.vis import _arguments as arguments

_MOST_NAMED_CONDITIONS = 5


def plot_timecourse(
    rdms_data: Any,
    descriptor: str,
    n_t_display: int = 20,
    fig_width: float | None = None,
    timecourse_plot_rel_height: float | None = None,
    time_formatted: Sequence[str] | None = None,
    colored_conditions: Any = None,
    plot_individual_dissimilarities: bool | None = None,
    *,
    ax: Axes | None = None,
) -> tuple[Figure, list[Axes]]:
    """The dissimilarities over time, and below them the RDMs of some moments, on one colour scale.

    RDMs of the same time are taken as subjects. A band shows the standard error of their mean.

    Args:
        rdms_data: RDMs with a descriptor "time", in seconds, as `calc_rdm_movie` gives.
        descriptor: The pattern descriptor that names the conditions.
        n_t_display: How many RDMs to show, at equal steps; 0 for none.
        fig_width: The width of the figure in inches, by default 8.
        timecourse_plot_rel_height: The height of the curves, over that of the RDMs.
        time_formatted: A name for each distinct time, in order, in place of its milliseconds.
        colored_conditions: The category of each condition, or the pattern descriptor that has them.
            There is then a curve for the mean within each category, and between each two.
        plot_individual_dissimilarities: Whether each pair of conditions gets a curve too. By
            default it does if there are no categories.
        ax: Your own Axes to draw into. The RDMs take the bottom of its space.

    Returns:
        The figure, and a list of the Axes of the curves and then of each RDM.

    Raises:
        ValueError: A descriptor is unknown, or a list has the wrong length.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> times = {"time": [0.0, 0.1, 0.2]}
        >>> movie = rsa.rdm.RDMs(np.arange(18.0).reshape(3, 6), rdm_descriptors=times)
        >>> figure, axes = rsa.vis.plot_timecourse(movie, "index", colored_conditions=[0, 0, 1, 1])
        >>> [panel.get_title() for panel in axes[1:]]
        ['0 ms', '100 ms', '200 ms']
    """
    rdms = as_rdms(rdms_data)
    arguments.check_counts(0, n_t_display=n_t_display)
    arguments.check_positive(
        fig_width=fig_width, timecourse_plot_rel_height=timecourse_plot_rel_height
    )
    arguments.refuse_with_ax(ax, fig_width=fig_width)
    if n_t_display == 0 and timecourse_plot_rel_height is not None:
        raise ValueError("timecourse_plot_rel_height is relative to the RDMs, but n_t_display is 0")
    times = as_float64(labels_of(rdms.rdm_descriptors, "time"), "the descriptor 'time'")
    if times.ndim != 1 or not times.size or not np.isfinite(times).all():
        raise ValueError("the descriptor 'time' must hold one finite number for each RDM")
    shows_pairs = plot_individual_dissimilarities
    if shows_pairs is None:
        shows_pairs = colored_conditions is None
    movie = Movie(
        vectors=rdms.dissimilarities,
        times=times,
        measure=measure_of(rdms),
        time_names=None if time_formatted is None else _time_names(time_formatted, times),
        groups=_groups(rdms, descriptor, colored_conditions, shows_pairs),
        shows_pairs=shows_pairs,
    )
    return draw_movie(movie, n_t_display, fig_width or 8, timecourse_plot_rel_height, ax)


def _time_names(given: Sequence[str], times: NDArray[np.float64]) -> list[str]:
    names, first = [str(name) for name in given], np.unique(times, return_index=True)[1]
    if len(names) == len(times):  # one for each RDM, which need not be in order
        return [names[k] for k in first]
    if len(names) != len(first):
        raise ValueError(f"time_formatted must name each of {len(first)} times, not {len(names)}")
    return names


def _groups(rdms: RDMs, descriptor: str, categories: Any, shows_pairs: bool) -> list[PairGroup]:
    labels = arguments.words_of(rdms.pattern_descriptors, descriptor)
    if isinstance(categories, str):
        labels = arguments.words_of(rdms.pattern_descriptors, categories)
    elif categories is not None:
        labels = arguments.words_of({"colored_conditions": categories}, "colored_conditions")
    elif not shows_pairs or rdms.n_cond > _MOST_NAMED_CONDITIONS:
        return [
            PairGroup("mean of all pairs", (0, 0), np.ones(rdms.dissimilarities.shape[1], bool))
        ]
    if len(labels) != rdms.n_cond:
        raise ValueError(f"colored_conditions must have {rdms.n_cond} values, not {len(labels)}")
    kinds = list(dict.fromkeys(labels))
    arguments.check_category_count(kinds, "colored_conditions")
    return group_pairs(labels, kinds)
