"""What a grid gains around its scores: error bars, NaN for diverged layers, and its origins."""

import dataclasses
import functools
from collections.abc import Callable

from similis import _core
from similis.inputs.extracted import origins_of
from similis.results.from_core import convert_causes
from similis.run.diverged import Diverged, around_diverged, check_diverged
from similis.run.job import Job, Outcome, Report
from similis.run.options import check_count, share_of

Run = Callable[[Job, Report], Outcome]


@dataclasses.dataclass(frozen=True)
class Extras:
    """The keywords of `pairwise` that these come from."""

    resamples: int = 0
    level: float = 0.95
    diverged: Diverged = "error"


def _with_error_bars(run: Run, report: Report, extras: Extras, job: Job) -> Outcome:
    if not extras.resamples:
        return run(job, report).conclude()
    share = extras.resamples / (extras.resamples + job.permutations + 1)
    draws = check_count(extras.resamples, "resamples", 2), job.seed, extras.level
    # These come first, since their arguments may be refused.
    (rows, columns), options = job.sides(), job.core_options()
    own_share = share_of(report, 0, share)
    found = _core.grid_intervals(rows, columns, job.measures, *draws, options, own_share)
    scores, causes, _ = run(job, share_of(report, share, 1)).conclude()
    scores.low, scores.high, scores.standard_errors = (
        array.reshape(scores.values.shape)
        for array in (found.low, found.high, found.standard_errors)
    )
    scores.resamples, scores.level = extras.resamples, float(extras.level)
    said = {cause[:2] for cause in causes}
    own = convert_causes(found.scores.causes, scores.measures)
    new = [c for c in own if c.reason.kind == _core.RemarkKind.caution and c[:2] not in said]
    return Outcome(scores, causes + new)


def score_grid(job: Job, run: Run, report: Report, extras: Extras) -> Outcome:
    check_diverged(extras.diverged)
    score = functools.partial(_with_error_bars, run, report, extras)
    outcome = around_diverged(job, score) if extras.diverged == "nan" else score(job)
    outcome.scores.origins = origins_of(job.inputs)
    return outcome
