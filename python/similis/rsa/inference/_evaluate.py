"""What every evaluation shares: its models, its keywords and its call of the core."""

from collections.abc import Callable, Mapping, Sequence, Sized
from typing import Any, NamedTuple, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.matching import Side
from similis.rsa._descriptors import numbers_of
from similis.rsa.inference._docstrings import inference_doc
from similis.rsa.inference._remarks import Plan, add_remarks, fitted_to
from similis.rsa.inference._result import Result
from similis.rsa.inference._subjects import subject_numbers, unused_grouping
from similis.rsa.inference._training import Trainee
from similis.rsa.model._fit import CoreModel, built_in_kind, check_model
from similis.rsa.model.fitter import fitted_in_core, fitter_for, fixed_at
from similis.rsa.model.model import ModelFixed
from similis.rsa.rdm._conditions import ALL_CONDITIONS, Stack, as_sigma, conditions_of, in_order
from similis.rsa.rdm._rdms import RDMs, as_rdms, display_names
from similis.run.options import Progress, check_count, make_options, reporter

_Found = TypeVar("_Found")

# Arguments that some evaluations have and others lack.
_ELSEWHERE = {
    "theta": ", since it fits the parameters; eval_fixed and eval_bootstrap take given ones",
    "N": ", since it draws nothing; eval_dual_bootstrap does",
    "fitter": ", since it fits nothing; eval_dual_bootstrap does",
}


class Extras(TypedDict, total=False):
    """The keywords that every evaluation takes beside rsatoolbox's arguments."""

    seed: int
    sigma_k: Any
    labels: str | bool | None
    drop_missing: bool
    threads: int | None
    progress: Progress
    subject_draws: Any
    condition_draws: Any
    verbose: int


class Models(NamedTuple):
    """`for_core` is None for a model whose fitter has to be called."""

    listed: list[Any]
    for_core: list[CoreModel | None]
    thetas: list[Any]
    fitters: list[Any]

    def fitted_names(self) -> list[str]:
        return [
            str(model.name)
            for model, own in zip(self.listed, self.for_core, strict=True)
            if own is None
            or len(own.basis) > 1
            or own.fit in (_core.Fit.weights, _core.Fit.nonnegative)
        ]


class Scheme(NamedTuple):
    """What is drawn, and what is held out. Each pair is of subjects and then of conditions."""

    over: _core.Over
    draws: int = 0
    by: tuple[Any, str | None] = ("index", "index")
    folds: tuple[int, int] = (1, 1)
    tested: tuple[int, int] = (0, 0)
    splits: int = 1
    use_correction: bool = True
    boot_noise_ceil: bool = True


def as_models(models: Any) -> list[Any]:
    """One model or several. `RDMs`, or an array, give a fixed model each."""
    if hasattr(models, "predict"):
        return [models]
    if isinstance(models, Mapping):
        raise ValueError(
            "models must be a list and not a dict; make one with "
            "[ModelFixed(name, rdm) for name, rdm in models.items()]"
        )
    if isinstance(models, Sequence) and (
        not models or any(hasattr(model, "predict") for model in models)
    ):
        for model in models:
            check_model(model)
        return list(models)
    rdms = as_rdms(models)
    return list(map(ModelFixed, display_names(rdms.rdm_descriptors), rdms))


def _each(given: Any, models: list[Any], name: str) -> list[Any]:
    if given is None or callable(given):
        return [given] * len(models)
    if len(models) == 1 and not (isinstance(given, list) and len(given) == 1):
        return [given]
    is_list = isinstance(given, Sized) and not isinstance(given, str)
    if not is_list or len(given) != len(models):
        raise ValueError(
            f"{name} must be a list with an entry for each of the {len(models)} models, but "
            + (f"has {len(given)}" if is_list else f"is {given!r}")
        )
    return list(given)


def _thetas(theta: Any, models: list[Any]) -> list[Any]:
    # It comes before `method` in every signature, and a fixed model would ignore it.
    if isinstance(theta, str) and any(map(built_in_kind, models)):
        raise ValueError(
            f"theta takes the models' parameters, not {theta!r}; "
            f"to choose a comparison, write method={theta!r}"
        )
    return _each(theta, models, "theta")


def with_parameters(models: Any, theta: Any) -> Models:
    listed = as_models(models)
    thetas = _thetas(theta, listed)
    return Models(listed, list(map(fixed_at, listed, thetas)), thetas, [None] * len(listed))


def own_data_fits(models: Any, theta: Any, data: NDArray[Any]) -> list[str]:
    """The names of the models whose `theta` was fitted to these RDMs."""
    if theta is None:
        return []
    listed = as_models(models)
    return fitted_to(data, listed, _thetas(theta, listed))


def _stack(model: Any, basis: NDArray[Any], by: str | bool | None) -> Stack:
    return Stack(
        basis, conditions_of(getattr(model, "rdm_obj", None), f"the model {model.name!r}", by)
    )


def predicted_stacks(models: Any, theta: Any, by: str | bool | None = None) -> list[Stack]:
    """One for each model."""
    listed = as_models(models)
    thetas = _thetas(theta, listed)
    return [
        _stack(model, fixed_at(model, own).basis, by)
        for model, own in zip(listed, thetas, strict=True)
    ]


def predictions_of(
    models: Any, theta: Any, conditions: Side, by: str | bool | None = None
) -> NDArray[np.float64]:
    """A row for each model, over these conditions."""
    return np.concatenate(in_order(conditions, predicted_stacks(models, theta, by), ALL_CONDITIONS))


def with_fitters(models: Any, fitter: Any) -> Models:
    listed = as_models(models)
    fitters = list(map(fitter_for, listed, _each(fitter, listed, "fitter")))
    return Models(listed, list(map(fitted_in_core, listed, fitters)), [None] * len(listed), fitters)


def _core_settings(
    rdms: RDMs, subjects: list[int], scheme: Scheme, extras: Extras
) -> _core.EvaluationSettings:
    given: tuple[Any, Any] = (extras.get("subject_draws", []), extras.get("condition_draws", []))
    settings = _core.EvaluationSettings(
        scheme.over,
        check_count(scheme.draws, "N"),
        check_count(extras.get("seed", 0), "seed"),
        subjects,
        numbers_of(rdms.pattern_descriptors, scheme.by[1]),
        check_count(scheme.folds[0], "k_rdm"),
        check_count(scheme.folds[1], "k_pattern"),
        check_count(scheme.splits, "n_cv"),
        bool(scheme.boot_noise_ceil),
        np.asarray(given[0]).tolist(),
        np.asarray(given[1]).tolist(),
    )
    settings.tested_subjects = check_count(scheme.tested[0], "n_rdm")
    settings.tested_conditions = check_count(scheme.tested[1], "n_pattern")
    settings.correct_for_splits = bool(scheme.use_correction)
    return settings


def call_core(
    function: Callable[..., _Found],
    models: Models,
    rdms: RDMs,
    method: str,
    scheme: Scheme,
    extras: Extras,
) -> tuple[_Found, int]:
    """What the function returns, and the number of subjects."""
    if unknown := extras.keys() - Extras.__annotations__.keys():
        name = min(unknown)
        raise TypeError(f"this evaluation has no argument {name!r}{_ELSEWHERE.get(name, '')}")
    if not isinstance(method, str):
        raise TypeError(f"method must name a comparison, such as 'corr', but is {method!r}")
    subjects = subject_numbers(rdms.rdm_descriptors, scheme.by[0])
    settings = _core_settings(rdms, subjects, scheme, extras)
    labels, drop_missing = extras.get("labels"), extras.get("drop_missing", False)
    conditions = conditions_of(rdms, "the data", labels)
    sigma = as_sigma(extras.get("sigma_k"), conditions, method)
    given = list(zip(models.listed, models.for_core, models.fitters, strict=True))
    stacks = [_stack(model, own.basis, labels) for model, own, _ in given if own]
    bases = iter(in_order(conditions, stacks, may_drop=drop_missing))
    for_core = [
        own._replace(basis=next(bases))
        if own
        else Trainee(model, fitter, rdms, method, scheme.by[1], sigma, labels).for_core()
        for model, own, fitter in given
    ]
    options = make_options(extras.get("threads"))
    with reporter(extras.get("progress", extras.get("verbose", 0) > 0)) as report:
        found = function(
            for_core, rdms.dissimilarities, method, settings, sigma, drop_missing, options, report
        )
    return found, max(subjects) + 1


def evaluate(
    cv_method: str, models: Models, data: Any, method: str, scheme: Scheme, extras: Extras
) -> Result:
    rdms, by = as_rdms(data), scheme.by[0]
    found, subjects = call_core(_core.evaluate, models, rdms, method, scheme, extras)
    result = Result(found, models.listed, _core.describe_method(method).name, cv_method)
    result.n_rdm, result.n_pattern = subjects, rdms.n_cond
    # Holding out a number of groups splits the data as two folds do.
    k_rdm, k_pattern = (2 if n else k for k, n in zip(scheme.folds, scheme.tested, strict=True))
    is_ungrouped = isinstance(by, str | None) and by in ("index", None)
    add_remarks(
        result,
        Plan(scheme.over, subjects, k_rdm, k_pattern, models.fitted_names()),
        fitted_to(rdms.dissimilarities, models.listed, models.thetas),
        unused_grouping(rdms.rdm_descriptors) if is_ungrouped else None,
    )
    return result


@inference_doc
def eval_fixed(
    models: Any,
    data: Any,
    theta: Any = None,
    method: str = "cosine",
    rdm_descriptor: Any = "index",
    **extras: Unpack[Extras],
) -> Result:
    """Score each model on each subject, and test the scores across subjects.

    A model's score is the mean of its comparisons with the subjects' RDMs. If a subject has several
    RDMs, their scores are averaged first. The tests tell whether a result would hold for new
    subjects who see these same conditions. For new conditions too, use `eval_dual_bootstrap`.

    Args:
        {models, data, theta, method, rdm_descriptor, extras}

    Returns:
        A `Result`, with the score of each model on each subject, the noise ceiling and tests.

    Raises:
        {invalid}

    Warns:
        {warns}

    Examples:
        {fixed_study}
        >>> result = rsa.inference.eval_fixed(model, data, method="corr")
        >>> result.get_means().round(2).tolist(), bool(result.test_zero()[0] < 0.001)
        ([0.5], True)
    """
    scheme = Scheme(_core.Over.nothing, by=(rdm_descriptor, "index"))
    return evaluate("fixed", with_parameters(models, theta), data, method, scheme, extras)
