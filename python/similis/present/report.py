"""Scores as a page, and in a notebook."""

import itertools
import warnings

import numpy as np

from similis import _core
from similis.io.files import PathLike, check_target
from similis.present import pages
from similis.present.matches import closeness, closest_columns
from similis.present.pages import Html, tag
from similis.present.wording import spell_properties
from similis.results.origin import methods_paragraph
from similis.results.remarks import MOST_LINES, summary_lines
from similis.results.scores import Scores, Shapes

_MOST_TABULATED = 40
_MOST_IN_NOTEBOOK = 16


def spell_score(value: float) -> str:
    return "undefined" if np.isnan(value) else f"{value:.4g}"


def _cell(scores: Scores, cell: tuple[int, int, int]) -> str:
    text = spell_score(scores.values[cell])
    if scores.low is None or scores.high is None or np.isnan(scores.low[cell]):
        return text
    return f"{text} ({scores.low[cell]:.3g} to {scores.high[cell]:.3g})"


def table_of(scores: Scores, k: int, most: int = _MOST_TABULATED) -> Html:
    marked = scores.significant()[k]
    columns = range(min(most, len(scores.columns)))
    more = ["…"] * (len(scores.columns) > most)
    lines = [
        [
            row,
            *(_cell(scores, (k, i, j)) + " •" * marked[i, j].item() for j in columns),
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
            table_of(scores, k, _MOST_IN_NOTEBOOK),
        ]
    if len(scores.measures) > _MOST_IN_NOTEBOOK:
        parts.append(tag("p", f"and {len(scores.measures) - _MOST_IN_NOTEBOOK} more measures"))
    return tag(
        "div",
        *parts,
        *_remark_items(scores, "p", 3),
    )


def _best_matches(scores: Scores, k: int, titles: tuple[str, str]) -> Html:
    tests = {key: array for key, array in scores.arrays().items() if key.endswith("p_value")}
    lines = [
        [row, scores.columns[j], _cell(scores, (k, i, j))]
        + [spell_score(array[k, i, j]) for array in tests.values()]
        for i, (row, j) in enumerate(
            zip(scores.rows, closest_columns(scores, k, titles), strict=True)
        )
        if j >= 0
    ]
    score = "score" + f" ({100 * scores.level:g}% interval)" * bool(scores.resamples)
    header = [titles[0], f"closest in {titles[1]}", score, *("p", "corrected p")[: len(tests)]]
    return pages.table(header, lines)


def _measure_section(scores: Scores, k: int, titles: tuple[str, str]) -> list[Html]:
    from similis.present.heat_map import draw_scores

    name = scores.measures[k]
    legend = f"{scores.directions[name]} is closer"
    picture = pages.image(
        pages.as_png(draw_scores(scores, [k], True, *titles)), f"Heat map of {name}; {legend}"
    )
    return [
        tag("h2", tag("code", name)),
        tag(
            "div",
            picture,
            _best_matches(scores, k, titles),
            class_="" if scores.resamples else "beside",
        ),
        tag(
            "details",
            tag("summary", f"The scores ({legend})"),
            table_of(scores, k),
        ),
    ]


def _agreement_section(scores: Scores) -> list[Html]:
    from scipy.stats import spearmanr

    count = len(scores.measures)
    if count < 2 or scores.values[0].size < 3:
        return []
    flat = [closeness(scores, k).ravel() for k in range(count)]
    table = np.ones((count, count))
    for a, b in itertools.combinations(range(count), 2):
        both = np.isfinite(flat[a] + flat[b])
        with warnings.catch_warnings(action="ignore"):  # a constant measure has no ranks
            table[a, b] = table[b, a] = spearmanr(flat[a][both], flat[b][both]).statistic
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


def warnings_section(scores: Scores, shapes: tuple[Shapes, Shapes]) -> list[Html]:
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


def methods_section(scores: Scores, paragraph: str) -> list[Html]:
    parts = [tag("h2", "The measures")]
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
    return [*parts, tag("h2", "For a methods section"), tag("p", paragraph)]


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
        *warnings_section(scores, shapes),
    ]
    for k in range(len(scores.measures)):
        parts += _measure_section(scores, k, titles)
    paragraph = methods_paragraph(scores, ("", "") if titles == ("rows", "columns") else titles)
    pages.write_page(
        path,
        "Comparison of representations",
        parts + _agreement_section(scores) + methods_section(scores, paragraph),
    )
