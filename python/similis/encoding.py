"""Encoding models: how well features predict repeated responses, beside what the noise allows."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.adapter import as_input
from similis.inputs.groups import number_labels
from similis.inputs.input import ArraySource, Input
from similis.results.phrases import quote_some
from similis.results.remarks import Remarked, with_summary
from similis.results.warnings import UndefinedWarning, warn
from similis.run.details import details
from similis.run.options import Precision, make_options

__all__ = ["Evaluation", "evaluate", "reliability"]


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Remarked):
    """How well an encoding model predicts each target, beside its noise ceiling.

    `evaluate` gives it. The arrays have an entry for each target, such as a voxel or a neuron.

    Attributes:
        measure: The canonical name of the regression.
        score: The mean of `targets`, or their median under `targets=median`. It is what
            `similis.compare` gives for the features and the mean responses.
        normalised_score: The mean or median of `normalised`, without its NaNs.
        targets: Each target's score on held-out stimuli.
        reliabilities: The share of each target's variance that is not noise; see `reliability`.
        ceilings: What a perfect model would score.
        normalised: `targets` over `ceilings`; NaN for a target that is too unreliable.
        penalties: The ridge penalty λ that each split chose, with a column for each target under
            `lambda=loo_each`. None if the measure chooses none.
        undefined: The reason, if `score` is NaN.
        cautions: Why a score that is right may be easy to misread.

    Examples:
        Both targets follow one feature. The second is noisier, so its score and its ceiling are
        both lower.

        >>> import numpy as np
        >>> from similis import encoding
        >>> rng = np.random.default_rng(0)
        >>> features = rng.normal(size=(2000, 1))
        >>> responses = features[:, None] + [0.1, 2] * rng.normal(size=(2000, 2, 2))
        >>> result = encoding.evaluate(features, responses)
        >>> result.targets.round(1), result.ceilings.round(1), result.normalised.round(1)
        (array([1. , 0.6]), array([1. , 0.6]), array([1., 1.]))
    """

    measure: str
    score: float
    normalised_score: float
    targets: NDArray[np.float64]
    reliabilities: NDArray[np.float64]
    ceilings: NDArray[np.float64]
    normalised: NDArray[np.float64]
    penalties: NDArray[np.float64] | None

    def __repr__(self) -> str:
        kept = np.count_nonzero(~np.isnan(self.normalised))
        text = (
            f"{self.measure} = {self.score:.3f}\n"
            f"normalised = {self.normalised_score:.3f}, over {kept} of {len(self.targets)} targets"
        )
        return with_summary(text, self.undefined, self.cautions)


def _average(
    responses: Input, stimuli: list[int] | None, count: int, options: _core.Options
) -> _core.Averages:
    """`count` is the number of stimuli, if the rows are trials."""
    shape = responses.source.shape
    if len(shape) != (3 if stimuli is None else 2):
        raise ValueError(
            "responses must be stimuli × repeats × targets, or trials × targets with stimuli=, but "
            f"have shape {shape} and stimuli is {'not ' if stimuli is None else ''}given"
        )
    trials = responses.matrix()
    if stimuli is None:
        count = shape[0]
        stimuli = np.arange(count).repeat(shape[1]).tolist()
        trials = trials.reshape(count * shape[1], shape[2])
    if len(stimuli) == len(set(stimuli)):
        raise ValueError("a noise ceiling needs repeats, but no stimulus has more than one trial")
    return _core.average_repeats(trials, stimuli, count, options)


def _rows_of(features: Input, stimuli: Any) -> list[int]:
    shown = np.asarray(stimuli)
    if shown.ndim != 1:
        raise ValueError(f"stimuli must have an entry for each trial, but has shape {shown.shape}")
    if not features.labellings and shown.dtype.kind not in "iu":
        raise ValueError("the features have no labels, so stimuli must be their row numbers")
    numbers = [str(row) for row in range(features.shape[0])]
    labels = features.labellings[0].texts if features.labellings else numbers
    rows = {label: row for row, label in enumerate(labels)}
    if len(rows) < len(labels):
        raise ValueError("the features need one row for each stimulus, but their labels repeat")
    texts = [str(label) for label in shown.tolist()]
    if unknown := sorted(set(texts) - set(rows)):
        raise ValueError(f"the features have no row for the stimuli {quote_some(unknown)}")
    return [rows[text] for text in texts]


def reliability(
    responses: Any,
    stimuli: Any = None,
    *,
    threads: int | None = None,
    memory_limit: float | str | None = None,
) -> NDArray[np.float64]:
    r"""Estimate the share of each target's variance that is not noise, once repeats are averaged.

    It is the noise ceiling of R², and its square root is that of a correlation. For one target,

    .. math::

        \max\left(0,\; 1 - \frac{\sigma^2}{v} \cdot \frac{1}{n} \sum_{i=1}^n \frac{1}{r_i}\right)

    Here stimulus :math:`i` of :math:`n` has :math:`r_i` trials. :math:`\sigma^2` is the variance of
    the trials about their stimulus's mean, pooled over the stimuli, and :math:`v` is the variance
    of those means. The noise must be independent between trials.

    Args:
        responses: Stimuli × repeats × targets or, with `stimuli`, trials × targets. NaN marks a
            missing value, so stimuli may have different numbers of repeats.
        stimuli: For each trial, a label that says which stimulus was shown.
        threads: The most threads to use. The default is all usable cores.
        memory_limit: The most working memory, in bytes or as a text such as "2GB".

    Returns:
        A number from 0 to 1 for each target. NaN if its means are all equal, or it has no repeats.

    Raises:
        ValueError: The shapes do not fit, a response is infinite, or no stimulus is repeated.

    Examples:
        >>> from similis import encoding
        >>> encoding.reliability([[1], [3], [5], [7]], stimuli=["ant", "ant", "bee", "bee"])
        array([0.875])
    """
    numbers = None if stimuli is None else number_labels(stimuli, "stimuli")
    options = make_options(threads, memory_limit=memory_limit)
    averages = _average(as_input(responses, "responses"), numbers, len(set(numbers or ())), options)
    return np.array(averages.reliabilities)


def evaluate(
    features: Any,
    responses: Any,
    measure: str = "ridge-lambda=loo_each-pearsonr-cv=5folds",
    *,
    stimuli: Any = None,
    groups: Any = None,
    least_reliability: float = 0.1,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
) -> Evaluation:
    """Score how well features predict repeated responses, and divide by what the noise allows.

    The repeats of each stimulus are averaged. A regression predicts each target, such as a voxel,
    on stimuli that it was not fitted to. Each target's score is then divided by its noise ceiling,
    which comes from its `reliability`.

    Args:
        features: Stimuli × features, in any form that `similis.compare` takes.
        responses: Stimuli × repeats × targets or, with `stimuli`, trials × targets. NaN marks a
            missing value, but every target needs a response to every stimulus.
        measure: A regression with `cv=`. The default gives each target its own ridge penalty.
        stimuli: For each trial, the label of its row of `features`, or that row's number if they
            have no labels.
        groups: A label for each stimulus. No fold or split separates a group.
        least_reliability: Targets below this are not normalised, since that would magnify noise.
        threads: The most threads to use. The default is all usable cores.
        precision: "float64" computes everything in double precision. "auto" may use float32 for
            float32 inputs, where that is accurate enough.
        memory_limit: The most working memory, in bytes or as a text such as "2GB".

    Returns:
        An `Evaluation`, with the scores, ceilings and penalties. What is undefined is NaN.

    Raises:
        ValueError: The shapes or labels do not fit, no stimulus is repeated, or a target has no
            response to some stimulus. A value is infinite, or a feature is NaN. The measure is no
            cross-validated regression, or `least_reliability` is not between 0 and 1.
        MemoryLimitError: The work does not fit into `memory_limit`.

    Warns:
        UndefinedWarning: The score is undefined, or no target is reliable enough to be normalised.

    Examples:
        The features are the true model. Noise keeps their score at 0.8, which is the ceiling.

        >>> import numpy as np
        >>> from similis import encoding
        >>> rng = np.random.default_rng(0)
        >>> features = rng.normal(size=(1000, 4))
        >>> responses = features[:, None, :] + rng.normal(size=(1000, 2, 4))
        >>> result = encoding.evaluate(features, responses)
        >>> round(result.score, 1), round(result.normalised_score, 1)
        (0.8, 1.0)
    """
    name = _core.describe(measure).name
    # A measure without a ceiling is refused before any work.
    _core.normalise_scores(name, np.empty(0), np.empty(0), least_reliability)
    x, y = as_input(features, "features"), as_input(responses, "responses")
    rows = None if stimuli is None else _rows_of(x, stimuli)
    averages = _average(y, rows, x.shape[0], make_options(threads, memory_limit=memory_limit))
    means, reliabilities = averages.means, np.array(averages.reliabilities)
    if np.isnan(means).any():
        stimulus, target = np.argwhere(np.isnan(means))[0]
        raise ValueError(
            f"target {target} has no response to stimulus {stimulus}, counted from 0; leave out "
            "that target or that stimulus"
        )
    labellings = y.labellings if stimuli is None else ()
    if len(means) != x.shape[0] and not (labellings and x.labellings):
        raise ValueError(
            f"features and responses need the same number of stimuli, but have {x.shape[0]} and "
            f"{len(means)}"
        )
    found = details(
        x,
        Input("responses", ArraySource(means), id(means), labellings),
        measure,
        groups=groups,
        threads=threads,
        precision=precision,
        memory_limit=memory_limit,
    )
    targets = found.parts.get("targets", np.full(len(reliabilities), np.nan))
    normalised = _core.normalise_scores(name, targets, reliabilities, least_reliability)
    if np.isnan(normalised.score) and not np.isnan(found.score):
        warn(
            f"no target has a reliability of {least_reliability}, so none is normalised; "
            "lower least_reliability, or record more repeats",
            UndefinedWarning,
        )
    return Evaluation(
        found.measure,
        found.score,
        normalised.score,
        targets,
        reliabilities,
        np.array(normalised.ceilings),
        np.array(normalised.targets),
        found.parts.get("penalties"),
        undefined=found.undefined,
        cautions=found.cautions,
    )
