"""The core's scores as `Scores`, with the warnings that they call for."""

from collections.abc import Iterable

from similis import _core
from similis.results.scores import Remark, Scores, summarise
from similis.results.warnings import TrivialScoreWarning, UndefinedWarning, warn


def warn_of_scores(scores: Scores, trivial: list[Remark]) -> None:
    """Once of each kind."""
    for found, word, category in (
        (scores.undefined, "undefined", UndefinedWarning),
        (trivial, "trivial", TrivialScoreWarning),
    ):
        if found:
            count = f"{len(found)} of {scores.values.size} scores are {word}: "
            warn(count + "; ".join(summarise(found)), category)


def convert_remarks(remarks: Iterable[_core.Remark], scores: Scores) -> list[Remark]:
    return [
        Remark(scores.measures[r.measure], scores.rows[r.row], scores.columns[r.column], r.text)
        for r in remarks
    ]


def convert_scores(result: _core.Scores) -> tuple[Scores, list[Remark]]:
    """The scores, and those of their cautions that say that a score is trivial."""
    scores, cautions = (
        Scores(result.values(), result.measures, result.rows, result.columns),
        result.cautions,
    )
    scores.undefined = convert_remarks(result.undefined, scores)
    scores.cautions = convert_remarks(cautions, scores)
    return scores, convert_remarks((remark for remark in cautions if remark.trivial), scores)


def scores_from_core(result: _core.Scores) -> Scores:
    scores, trivial = convert_scores(result)
    warn_of_scores(scores, trivial)
    return scores
