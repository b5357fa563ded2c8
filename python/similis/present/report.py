"""Scores as a page, and in a notebook."""

import itertools
import warnings

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.io.files import PathLike, check_target
from similis.present import pages
from similis.present.pages import Html, tag
from similis.present.wording import spell_properties
from similis.results.remarks import MOST_LINES, summary_lines
from similis.results.scores import Scores, Shapes

_MOST_TABULATED = 40
_MOST_IN_NOTEBOOK = 16


def _number(value: float) -> str:
    return "undefined" if np.isnan(value) else f"{value:.4g}"


def _closeness(scores: Scores, k: int) -> NDArray[np.float64]:
    """Higher is closer, whatever the measure."""
    return np.asarray(
        scores.values[k] * (1 if scores.directions[scores.measures[k]] == "higher" else -1)
    )


def _table_of(scores: Scores, k: int, most: int) -> Html:
    marked = scores.significant()[k]
    columns = range(min(most, len(scores.columns)))
    more = ["…"] * (len(scores.columns) > most)
    lines = [
        [
            row,
            *(_number(scores.values[k, i, j]) + " •" * marked[i, j].item() for j in columns),
            *more,
        ]
        for i, row in enumerate(scores.rows[:most])
    ]
    return pages.table(
        ["", *scores.columns[:most], *more], lines + [["…"]] * (len(scores.rows) > most)
    )


def notebook_view(scores: Scores) -> str:
    parts = []
    for k, (name, direction) in enumerate(
        itertools.islice(scores.directions.items(), _MOST_IN_NOTEBOOK)
    ):
        marks = "; • p ≤ 0.05, corrected" if scores.permutations else ""
        parts += [
            tag("p", tag("code", name), f" ({direction} is closer{marks})"),
            _table_of(scores, k, _MOST_IN_NOTEBOOK),
        ]
    if len(scores.measures) > _MOST_IN_NOTEBOOK:
        parts.append(tag("p", f"and {len(scores.measures) - _MOST_IN_NOTEBOOK} more measures"))
    return tag(
        "div",
        *parts,
        *_remark_items(scores, "p", 3),
    )


def _best_matches(scores: Scores, k: int, titles: tuple[str, str]) -> Html:
    closeness = np.nan_to_num(_closeness(scores, k), nan=-np.inf)
    if titles[0] == titles[1] and scores.rows == scores.columns and len(scores.rows) > 1:
        np.fill_diagonal(closeness, -np.inf)  # each layer would match itself
    arrays = scores.arrays()
    lines = [
        [row, scores.columns[j], *(_number(array[k, i, j]) for array in arrays.values())]
        for i, (row, j) in enumerate(zip(scores.rows, closeness.argmax(axis=1), strict=True))
        if np.isfinite(closeness[i, j])
    ]
    return pages.table(
        [titles[0], f"closest in {titles[1]}", *("score", "p", "corrected p")[: len(arrays)]], lines
    )


def _measure_section(scores: Scores, k: int, titles: tuple[str, str]) -> list[Html]:
    from similis.present.heat_map import draw_scores

    name = scores.measures[k]
    legend = f"{scores.directions[name]} is closer"
    picture = pages.image(
        pages.as_png(draw_scores(scores, [k], True, *titles)), f"Heat map of {name}; {legend}"
    )
    return [
        tag("h2", tag("code", name)),
        tag("div", picture, _best_matches(scores, k, titles), class_="beside"),
        tag(
            "details",
            tag("summary", f"The scores ({legend})"),
            _table_of(scores, k, _MOST_TABULATED),
        ),
    ]


def _agreement_section(scores: Scores) -> list[Html]:
    from scipy.stats import spearmanr

    count = len(scores.measures)
    if count < 2 or scores.values[0].size < 3:
        return []
    closeness = [_closeness(scores, k).ravel() for k in range(count)]
    table = np.ones((count, count))
    for a, b in itertools.combinations(range(count), 2):
        both = np.isfinite(closeness[a] + closeness[b])
        with warnings.catch_warnings(action="ignore"):  # a constant measure has no ranks
            table[a, b] = table[b, a] = spearmanr(closeness[a][both], closeness[b][both]).statistic
    lines = [
        [k + 1, tag("code", name), *("" if np.isnan(v) else f"{v:.2f}" for v in table[k])]
        for k, name in enumerate(scores.measures)
    ]
    return [
        tag("h2", "How far the measures agree"),
        tag(
            "p",
            "Spearman's correlation over all pairs of layers, with distances turned round. "
            "At 1, two measures put the pairs in the same order.",
        ),
        pages.table(["", "measure", *map(str, range(1, count + 1))], lines),
    ]


def _remark_items(scores: Scores, element: str, most: int) -> list[Html]:
    return [
        tag(element, tag("b", f"{heading.capitalize()}:"), " ", line)
        for heading, line in summary_lines(scores.undefined, scores.cautions, most)
    ]


def _warnings_section(scores: Scores, shapes: tuple[Shapes, Shapes]) -> list[Html]:
    items = _remark_items(scores, "li", MOST_LINES)
    every = [shape for side in shapes for shape in side.values()]
    if wide := sum(p >= n for n, p in every):
        text = (
            f"{wide} of {len(every)} layers have at least as many features as samples. Biased "
            "CKA, CCA, "
            "Procrustes and fits without cv are then high even for unrelated layers; "
            "compare with hsic=song, or with permutations."
        )
        items.append(tag("li", tag("b", "Shapes:"), " ", text))
    return [tag("h2", "Warnings"), tag("ul", *items)] if items else []


def _methods_section(scores: Scores) -> list[Html]:
    parts = [
        tag("h2", "For a methods section"),
        tag("p", f"Scores were computed with similis {_core.version()}, under these names."),
    ]
    for name in scores.measures:
        try:
            measure = _core.describe(name)
        except ValueError:  # a function that is not registered here, or a method for RDMs
            parts.append(tag("h3", tag("code", name)))
            continue
        facts = [
            measure.formula,
            *measure.terms,
            "; ".join(f"{k}: {v}" for k, v in spell_properties(measure).items()),
            measure.source and f"Source: {measure.source}",
        ]
        parts += [
            tag("h3", tag("code", name)),
            tag("p", measure.summary),
            tag("ul", *(tag("li", fact) for fact in facts if fact)),
        ]
    if scores.permutations:
        parts.append(
            tag(
                "p",
                f"P-values are one-sided, from {scores.permutations} permutations of the "
                "samples that all layers "
                "shared. Corrected ones hold each score against the closest score of each "
                "permuted grid "
                "(the maximum statistic). They are not corrected over measures.",
            )
        )
    return parts


def _spell_side(title: str, labels: list[str], shapes: Shapes) -> Html:
    def span(axis: int) -> str:
        sizes = sorted({shape[axis] for shape in shapes.values()})
        return f"{sizes[0]:,}" + (f" to {sizes[-1]:,}" if sizes[1:] else "")

    return tag(
        "li",
        tag("b", title),
        f": {len(labels)} layer{'s' * (len(labels) != 1)}"
        + (f" of {span(0)} samples and {span(1)} features" if shapes else ""),
    )


def write_report(
    scores: Scores, path: PathLike, titles: tuple[str, str], shapes: tuple[Shapes, Shapes]
) -> None:
    check_target(path, [".html", ".htm"])
    parts = [
        tag("ul", *map(_spell_side, titles, (scores.rows, scores.columns), shapes)),
        *_warnings_section(scores, shapes),
    ]
    for k in range(len(scores.measures)):
        parts += _measure_section(scores, k, titles)
    pages.write_page(
        path,
        "Comparison of representations",
        parts + _agreement_section(scores) + _methods_section(scores),
    )
