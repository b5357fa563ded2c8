"""What an evaluation leaves undefined, and where its numbers mislead."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.phrases import quote_some
from similis.results.remarks import Remark
from similis.results.warnings import ScoreWarning, UndefinedWarning, warn
from similis.rsa._estimated import fit_key, is_noted
from similis.rsa.inference._result import Result

# The bootstraps' rates are measured as far from nominal with 4 subjects, and near it with 20.
_FEW_SUBJECTS = 20
_LEAST_FOR_RANKS = 6  # the least p of a signed-rank test of n is 2 / 2ⁿ


class Plan(NamedTuple):
    """How an evaluation was run. `fitted` names the models that it fitted."""

    over: _core.Over
    subjects: int
    subject_folds: int
    condition_folds: int
    fitted: list[str]

    @property
    def draws_subjects(self) -> bool:
        return self.over not in (_core.Over.nothing, _core.Over.conditions)

    @property
    def draws_conditions(self) -> bool:
        return self.over not in (_core.Over.nothing, _core.Over.subjects)


def fitted_to(data: NDArray[Any], models: list[Any], thetas: list[Any]) -> list[str]:
    """The names of the models whose parameters a fitter has taken from these very RDMs."""
    return [
        str(model.name)
        for model, theta in zip(models, thetas, strict=True)
        if theta is not None
        and getattr(model, "rdm_obj", None) is not None
        and is_noted(fit_key(theta, model.rdm_obj.dissimilarities, data))
    ]


def own_data_reason(names: list[str]) -> str:
    return (
        f"{quote_some(names)}: fitted and scored on the same data, so the score is too good and "
        "even noise can be significant; hold data out with k_pattern=2 and k_rdm=2 in "
        "eval_dual_bootstrap, bootstrap_crossval or eval_crossval"
    )


def _names(result: Result, wanted: Iterable[Any]) -> list[str]:
    return [str(model.name) for model, keep in zip(result.models, wanted, strict=True) if keep]


def _undefined(result: Result, plan: Plan) -> Iterator[str]:
    """Why the ceiling, or a test, has no value."""
    lower, upper = result.get_mean_ceiling()
    if plan.draws_subjects and plan.subjects <= plan.subject_folds:
        yield (
            f"with {plan.subjects} subjects in as many folds, only a draw of them all has a score, "
            "so there is no variance and no test; lower k_rdm"
        )
    elif np.isnan(upper):
        if not np.isnan(result.get_means()).all():
            yield "this comparison has no noise ceiling here, so there is no test against it"
    elif plan.subjects == 1:
        tests = "" if plan.draws_conditions else ", and no variance between subjects to test with"
        yield f"one subject gives no lower noise ceiling{tests}"
    elif np.isnan(lower):
        yield "the lower noise ceiling has no value, so there is no test against it"
    elif plan.draws_subjects and plan.subjects == 2 and result.noise_ceiling.ndim == 2:
        yield (
            "of 2 subjects, only a draw of both has a noise ceiling, so there is no test against "
            "it; use eval_fixed (no --bootstrap)"
        )
    if not result.is_bootstrap and plan.subject_folds * plan.condition_folds > 1:
        yield "folds are not independent, so there is no variance and no test; use a bootstrap"


def _lost_draws(result: Result, plan: Plan) -> Iterator[str]:
    if result.dropped:
        yield (
            f"{result.dropped} of {result.n_bootstraps} draws were dropped, since they have no "
            "score, as when they hold too few different conditions or subjects"
        )
    if plan.draws_subjects and result.noise_ceiling.ndim == 2:
        is_scored = ~np.isnan(result.evaluations).all(axis=1)
        lacking = np.isnan(result.noise_ceiling[0, is_scored])
        if lacking.any() and not lacking.all():
            yield (
                f"{lacking.sum()} of {len(lacking)} draws have no noise ceiling, as when they hold "
                "one subject alone, and are left out of the tests against it"
            )


def _miscalibrated(result: Result, plan: Plan) -> Iterator[str]:
    count = f"with {plan.subjects} subjects"
    if plan.over == _core.Over.subjects and plan.subjects < _FEW_SUBJECTS:
        yield (
            f"{count}, the tests and intervals that count draws (test_type='bootstrap') are too "
            "confident; the t-tests, the default, allow for that"
        )
    elif plan.draws_subjects and plan.draws_conditions and plan.subjects < _FEW_SUBJECTS:
        yield f"{count}, resampling them and the conditions is conservative, and can miss an effect"
    elif not result.is_bootstrap and 0 < result.dof < _LEAST_FOR_RANKS - 1:
        yield f"{count}, test_type='ranksum' cannot reach p = 0.05; the t-tests, the default, can"


def _cautions(result: Result, plan: Plan) -> Iterator[tuple[list[str], str]]:
    """Each with the models that it concerns, or none if it concerns all."""
    for reason in (*_lost_draws(result, plan), *_miscalibrated(result, plan)):
        yield [], reason
    if plan.fitted and plan.draws_conditions and plan.condition_folds == 1 < plan.subject_folds:
        reason = "fitted and scored on the same conditions, so the score does not hold for new ones"
        yield plan.fitted, f"{quote_some(plan.fitted)}: {reason}; give k_pattern=2"
    is_above = (result.get_means() > result.get_mean_ceiling()[0]) & (result.test_noise() <= 0.05)
    if above := _names(result, is_above):
        reason = "above the lower noise ceiling, so the small p against it is no sign of a poor fit"
        yield above, f"{quote_some(above)}: {reason}"


def add_remarks(result: Result, plan: Plan, own_data: list[str], grouping: str | None) -> None:
    """Also warns of those that spoil the whole result.

    Args:
        own_data: The models that were fitted to the data before the evaluation.
        grouping: What `unused_grouping` says.
    """

    def remark(names: list[str], reason: str) -> Remark:
        return Remark(result.method, ", ".join(names), "", reason)

    if names := _names(result, np.isnan(result.get_means())):
        reason = f"{result.method} is undefined for the models {names}"
        result.undefined.append(remark(names, reason))
        warn(reason, UndefinedWarning)
    result.undefined += [remark([], reason) for reason in _undefined(result, plan)]
    if names := own_data + plan.fitted * (plan.subject_folds == plan.condition_folds == 1):
        result.cautions.append(remark(names, own_data_reason(names)))
    if grouping:
        result.cautions.append(remark([], grouping))
    for caution in result.cautions:
        warn(caution.reason, ScoreWarning)
    result.cautions += [remark(*caution) for caution in _cautions(result, plan)]
