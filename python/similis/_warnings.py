"""The warnings about scores."""

import warnings

from similis import _core
from similis._scores import Remark, Scores, summarise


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
    """Once for each id, at the caller of the caller."""
    if entry.note and entry.id not in _warned_ids:
        _warned_ids.add(entry.id)
        message = f"{entry.id} computes {entry.name}. {entry.note}"
        warnings.warn(message, CatalogWarning, stacklevel=3)


def scores_from_core(result: _core.Scores) -> Scores:
    """Warns once of each kind, at the caller of the caller."""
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
    trivial = remarks([remark for remark in result.cautions if remark.trivial])
    for found, word, category in (
        (scores.undefined, "undefined", UndefinedWarning),
        (trivial, "trivial", TrivialScoreWarning),
    ):
        if found:
            count = f"{len(found)} of {scores.values.size} scores are {word}: "
            warnings.warn(count + "; ".join(summarise(found)), category, stacklevel=3)
    return scores
