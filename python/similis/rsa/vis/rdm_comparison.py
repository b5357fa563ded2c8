"""The entries of some RDMs against those of others."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from similis.present.figures import shorten
from similis.present.icons import as_rgba
from similis.present.pair_groups import group_pairs
from similis.present.points import category_colours
from similis.present.rdm_scatter import Layer, ScatterLook, Side, draw_comparison
from similis.present.rdms import plain_names
from similis.results.phrases import quote_some
from similis.rsa._descriptors import labels_of
from similis.rsa.rdm._conditions import PLAIN_CONDITIONS, as_stack, conditions_of, in_order
from similis.rsa.rdm._rdms import RDMs, as_rdms
from similis.rsa.vis import _arguments as arguments


def rdm_comparison_scatterplot(
    rdms: Any,
    show_marginal_distributions: bool = True,
    show_identity_line: bool = True,
    show_legend: bool = True,
    highlight_selector: Any = None,
    highlight_categories: Sequence[Any] | None = None,
    colors: Mapping[Any, Any] | None = None,
    axlim: tuple[float, float] | None = None,
    hist_bins: int = 30,
    *,
    ax: Any = None,
) -> Figure:
    """A scatter plot for each two RDMs, with a point for each pair of conditions.

    Args:
        rdms: RDMs, each of which is set against each. Or two stacks, of which the first runs across
            the figure and the second down it; their conditions are matched by label.
        show_marginal_distributions: Whether to draw histograms along the top and the right.
        show_identity_line: Whether to draw the line on which the two would be equal.
        show_legend: Whether to name the highlighted groups.
        highlight_selector: The category of each condition, or the pattern descriptor that has them.
        highlight_categories: Colour the pairs within each of these, and between each two. By
            default, all that the selector has.
        colors: A colour for each category. The pairs between two then get the blend.
        axlim: The ends of all axes.
        hist_bins: The number of bins in each histogram.
        ax: Your own Axes to draw into, one for each scatter plot, row by row.

    Returns:
        The figure.

    Raises:
        ValueError: The stacks have other conditions, or a category is unknown or has no colour.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> rdms = rsa.rdm.RDMs(np.random.default_rng(0).random((2, 6)))
        >>> pair, kinds = (rdms[0], rdms[1]), ["pet", "pet", "tool", "tool"]
        >>> figure = rsa.vis.rdm_comparison_scatterplot(pair, highlight_selector=kinds)
        >>> [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
        ['within pet', 'within tool', 'pet vs tool']
    """
    stacks = [as_rdms(stack) for stack in (rdms if isinstance(rdms, list | tuple) else [rdms])]
    if len(stacks) not in (1, 2):
        raise ValueError(f"rdms must be one stack of RDMs or two, not {len(stacks)}")
    first, second = stacks[0], stacks[-1]
    theirs = as_stack(second, "the second RDMs")
    (vectors,) = in_order(conditions_of(first, "the first"), [theirs], PLAIN_CONDITIONS)
    if vectors.shape[1] != first.dissimilarities.shape[1]:
        counts = f"{first.n_cond} and {second.n_cond}"
        raise ValueError(f"the RDMs must have the same conditions, but they have {counts}")
    arguments.check_counts(1, hist_bins=hist_bins)
    arguments.warn_idle("histogram", hist_bins=hist_bins != 30 and not show_marginal_distributions)
    if axlim is not None and not (len(axlim) == 2 and -np.inf < axlim[0] < axlim[1] < np.inf):
        raise ValueError(f"axlim must be a lower and a higher number, not {axlim}")
    look = ScatterLook(
        highlights=_highlights(first, highlight_selector, highlight_categories, colors),
        bins=hist_bins if show_marginal_distributions else None,
        has_identity=show_identity_line,
        has_key=show_legend,
        limits=axlim,
    )
    across, down = ("RDM", "RDM") if len(stacks) == 1 else ("first: RDM", "second: RDM")
    columns = Side(first.dissimilarities, _axis_names(first, across))
    return draw_comparison(columns, Side(vectors, _axis_names(second, down)), look, ax)


def _axis_names(rdms: RDMs, unnamed: str) -> list[str]:
    names = plain_names(rdms.rdm_descriptors)
    if "name" in rdms.rdm_descriptors:
        names = arguments.words_of(rdms.rdm_descriptors, "name")
    elif names == [str(k) for k in range(rdms.n_rdm)]:
        names = [f"{unnamed} {index}" for index in rdms.rdm_descriptors["index"]]
    measure = rdms.dissimilarity_measure
    return [shorten(name) + (f"\n{shorten(measure)}" if measure else "") for name in names]


def _highlights(
    rdms: RDMs, selector: Any, categories: Sequence[Any] | None, colors: Mapping[Any, Any] | None
) -> list[Layer]:
    if selector is None:
        if categories is not None:
            raise ValueError("highlight_categories needs a highlight_selector that has them")
        arguments.warn_idle("highlight_selector", colors=colors is not None)
        return []
    if isinstance(selector, str):
        labels = labels_of(rdms.pattern_descriptors, selector)
    elif len(labels := labels_of({"index": selector}, None)) != rdms.n_cond:
        raise ValueError(f"highlight_selector must have {rdms.n_cond} values, not {len(labels)}")
    kinds = list(dict.fromkeys(labels if categories is None else categories))
    if unknown := [str(kind) for kind in kinds if kind not in labels]:
        known = quote_some(dict.fromkeys(map(str, labels)))
        raise ValueError(f"no condition is of category {quote_some(unknown)}; there are {known}")
    arguments.check_category_count(kinds, "highlight_categories")
    groups = group_pairs(labels, kinds)
    if colors is None:
        palette = category_colours(len(groups))
    elif lacking := [str(kind) for kind in kinds if kind not in colors]:
        raise ValueError(f"colors has none for {quote_some(lacking)}")
    else:
        own = np.array([as_rgba(colors[kind]) for kind in kinds])
        palette = np.array([own[list(group.categories)].mean(axis=0) for group in groups])
    return [
        Layer(group.name, tuple(colour), group.entries)
        for group, colour in zip(groups, palette, strict=True)
    ]
