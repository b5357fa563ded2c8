"""The core's scores as `Scores`, with the warnings that they call for."""

import re
from collections.abc import Iterable, Sequence

from similis import _core
from similis._core import RemarkKind
from similis.results.remarks import Cause, GridLabels, Reason, Remarks, as_remarks, summarise
from similis.results.scores import Scores
from similis.results.warnings import (
    MisleadingScoreWarning,
    TrivialScoreWarning,
    UndefinedWarning,
    has_warned,
    warn,
    warn_once,
)

_ALWAYS_WARNED = {RemarkKind.undefined: UndefinedWarning, RemarkKind.trivial: TrivialScoreWarning}


def convert_causes(causes: Iterable[_core.Cause], measures: Sequence[str]) -> list[Cause]:
    return [Cause(measures[c.measure], Reason.of(c.text, c.kind), c.cells) for c in causes]


def convert_scores(result: _core.Scores) -> tuple[Scores, list[Cause]]:
    """The scores, as yet without remarks, and the causes of those."""
    scores = Scores(result.values, result.measures, result.rows, result.columns)
    return scores, convert_causes(result.causes, scores.measures)


def attach_remarks(scores: Scores, causes: Sequence[Cause]) -> Scores:
    """With one warning for all undefined scores, and one for all trivial ones."""
    labels = GridLabels(scores.measures, scores.rows, scores.columns)
    for kind, category in _ALWAYS_WARNED.items():
        if found := Remarks((cause for cause in causes if cause.reason.kind == kind), labels):
            count = f"{len(found)} of {scores.values.size} scores are {kind.name}: "
            warn(count + "; ".join(summarise(found)), category)
    scores.undefined, scores.cautions = (
        as_remarks((c for c in causes if (c.reason.kind == RemarkKind.undefined) == is_nan), labels)
        for is_nan in (True, False)
    )
    return scores


def scores_from_core(result: _core.Scores) -> Scores:
    return attach_remarks(*convert_scores(result))


def warn_of_bare_score(measure: str, kind: RemarkKind, text: str) -> None:
    """A float carries no remarks. A loop's numbers differ, so Python would not spot a repeat."""
    if category := _ALWAYS_WARNED.get(kind):
        warn(f"{_core.describe(measure).name} is {kind.name}: {text}", category)
        return
    if kind == RemarkKind.biased:  # too slight to interrupt for
        return
    # Plain cautions have many causes, and one must not silence another.
    cause = (measure, re.sub(r"[\d.,]", "", text) if kind == RemarkKind.caution else kind)
    if not has_warned(cause):  # spelling the name would slow a small call
        message = f"{_core.describe(measure).name} may mislead: {text}"
        warn_once(message, MisleadingScoreWarning, cause)
