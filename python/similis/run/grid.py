"""What a grid gains around its scores: error bars, NaN for diverged layers, and its origins."""

import dataclasses
import functools
from typing import Any

from similis import _core
from similis.inputs.extracted import origins_of
from similis.io.files import PathLike
from similis.results.from_core import convert_causes
from similis.run.dispatch import run
from similis.run.diverged import Diverged, around_diverged, check_diverged
from similis.run.job import Job, Outcome, Report
from similis.run.options import check_count, share_of


@dataclasses.dataclass(frozen=True)
class Extras:
    """The keywords of `pairwise` that these come from."""

    resamples: int = 0
    level: float = 0.95
    diverged: Diverged = "error"
    client: Any = None
    checkpoint: PathLike | None = None


def _with_error_bars(report: Report, extras: Extras, job: Job) -> Outcome:
    if not extras.resamples:
        return run(job, report, extras.client, extras.checkpoint).conclude()
    count = check_count(extras.resamples, "resamples", 2)
    is_local = extras.client is extras.checkpoint is job.options.device is None
    share = extras.resamples / (extras.resamples + job.permutations + (not is_local))
    # These come first, since their arguments may be refused.
    sides, options = job.sides(), job.core_options()
    own_share = share_of(report, 0, share)
    found = _core.grid_intervals(
        *sides, job.measures, count, job.seed, extras.level, options, own_share
    )
    rest = share_of(report, share, 1)
    if is_local:
        outcome = job.finish(found.scores, sides, options, rest)
    else:
        outcome = run(job, rest, extras.client, extras.checkpoint)
    scores, causes, _ = outcome.conclude()
    scores.low, scores.high, scores.standard_errors = (
        array.reshape(scores.values.shape)
        for array in (found.low, found.high, found.standard_errors)
    )
    scores.resamples, scores.level = extras.resamples, float(extras.level)
    said = {cause[:2] for cause in causes}
    own = convert_causes(found.scores.causes, scores.measures)
    new = [c for c in own if c.reason.kind == _core.RemarkKind.caution and c[:2] not in said]
    return Outcome(scores, causes + new)


def score_grid(job: Job, report: Report, extras: Extras) -> Outcome:
    check_diverged(extras.diverged)
    score = functools.partial(_with_error_bars, report, extras)
    outcome = around_diverged(job, score) if extras.diverged == "nan" else score(job)
    outcome.scores.origins = origins_of(job.inputs)
    return outcome
