"""The warnings that a user may filter."""

import sys
import warnings

from similis import _core
from similis._scores import Remark, Scores, summarise


def warn(message: str, category: type[Warning]) -> None:
    """At the first caller outside this package."""
    frame, level = sys._getframe(1), 2
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("similis."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


class ScoreWarning(UserWarning):
    """What `Scores.undefined` and `Scores.cautions` also say."""


class UndefinedWarning(ScoreWarning):
    """Some score is NaN, because the mathematics gives it no value."""


class TrivialScoreWarning(ScoreWarning):
    """Some score is fixed by the inputs' ranks, so any data of that shape would give it."""


class CatalogWarning(UserWarning):
    """An id's number is not what the id suggests, or a conversion rests on an assumption."""


_warned_ids: set[str] = set()


def warn_of_entry(entry: _core.Entry) -> None:
    """Once for each id."""
    if entry.note and entry.id not in _warned_ids:
        _warned_ids.add(entry.id)
        warn(f"{entry.id} computes {entry.name}. {entry.note}", CatalogWarning)


class SkippedWarning(UserWarning):
    """Part of a file is no representation, or some samples or features were dropped on request."""


def warn_of_scores(scores: Scores, trivial: list[Remark]) -> None:
    """Once of each kind."""
    for found, word, category in (
        (scores.undefined, "undefined", UndefinedWarning),
        (trivial, "trivial", TrivialScoreWarning),
    ):
        if found:
            count = f"{len(found)} of {scores.values.size} scores are {word}: "
            warn(count + "; ".join(summarise(found)), category)


def convert_scores(result: _core.Scores) -> tuple[Scores, list[Remark]]:
    """The scores, and those of their cautions that say that a score is trivial."""
    measures, rows, columns = result.measures, result.rows, result.columns

    def remarks(found: list[_core.Remark]) -> list[Remark]:
        return [Remark(measures[r.measure], rows[r.row], columns[r.column], r.text) for r in found]

    scores = Scores(
        result.values(),
        measures,
        rows,
        columns,
        remarks(result.undefined),
        remarks(result.cautions),
    )
    return scores, remarks([remark for remark in result.cautions if remark.trivial])


def scores_from_core(result: _core.Scores) -> Scores:
    scores, trivial = convert_scores(result)
    warn_of_scores(scores, trivial)
    return scores
