"""Scoring models, with variances from subjects or from a bootstrap."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.matching import Side
from similis.rsa._descriptors import numbers_of
from similis.rsa.inference._remarks import Plan, add_remarks, fitted_to
from similis.rsa.inference._result import Result
from similis.rsa.inference._subjects import subject_numbers, unused_grouping
from similis.rsa.model import CoreModel, ModelFixed, fixed_at, to_be_fitted
from similis.rsa.rdm._conditions import ALL_CONDITIONS, Stack, as_sigma, conditions_of, in_order
from similis.rsa.rdm._rdms import as_rdms, display_names
from similis.run.options import Progress, check_count, make_options, reporter

_BOOT_TYPES = {
    "both": _core.Over.both,
    "pattern": _core.Over.conditions,
    "rdm": _core.Over.subjects,
}


class Extras(TypedDict, total=False):
    """What every evaluation takes beside rsatoolbox's arguments.

    Attributes:
        seed: Of the draws and folds; 0 by default.
        sigma_k, labels, drop_missing, threads: As in `rdm.compare`. Models take the data's order.
        subject_draws, condition_draws: A row of positions for each draw, in place of random ones.
    """

    seed: int
    sigma_k: Any
    labels: str | bool | None
    drop_missing: bool
    threads: int | None
    progress: Progress
    subject_draws: Any
    condition_draws: Any


class _Models(NamedTuple):
    listed: list[Any]
    for_core: list[CoreModel]
    thetas: list[Any]


def as_models(models: Any) -> list[Any]:
    """One model or several. `RDMs`, or an array, give a fixed model each."""
    if hasattr(models, "predict"):
        return [models]
    if isinstance(models, Sequence) and all(hasattr(model, "predict") for model in models):
        return list(models)
    rdms = as_rdms(models)
    return list(map(ModelFixed, display_names(rdms.rdm_descriptors), rdms))


def _each(given: Any, models: list[Any], name: str) -> list[Any]:
    if given is None or callable(given):
        return [given] * len(models)
    if len(models) == 1 and not (isinstance(given, list) and len(given) == 1):
        return [given]
    if len(given) != len(models):
        raise ValueError(f"{name} has {len(given)} entries for {len(models)} models")
    return list(given)


def _with_parameters(models: Any, theta: Any) -> _Models:
    listed = as_models(models)
    thetas = _each(theta, listed, "theta")
    return _Models(listed, list(map(fixed_at, listed, thetas)), thetas)


def own_data_fits(models: Any, theta: Any, data: NDArray[Any]) -> list[str]:
    """The names of the models whose `theta` was fitted to these RDMs."""
    if theta is None:
        return []
    listed = as_models(models)
    return fitted_to(data, listed, _each(theta, listed, "theta"))


def _stacks(models: _Models, by: str | bool | None) -> list[Stack]:
    return [
        Stack(rdms, conditions_of(getattr(model, "rdm_obj", None), f"the model {model.name!r}", by))
        for model, (rdms, *_) in zip(models.listed, models.for_core, strict=True)
    ]


def predicted_stacks(models: Any, theta: Any, by: str | bool | None = None) -> list[Stack]:
    """One for each model."""
    return _stacks(_with_parameters(models, theta), by)


def predictions_of(
    models: Any, theta: Any, conditions: Side, by: str | bool | None = None
) -> NDArray[np.float64]:
    """A row for each model, over these conditions."""
    return np.concatenate(in_order(conditions, predicted_stacks(models, theta, by), ALL_CONDITIONS))


def _with_fitters(models: Any, fitter: Any) -> _Models:
    listed = as_models(models)
    fitters = _each(fitter, listed, "fitter")
    return _Models(listed, list(map(to_be_fitted, listed, fitters)), [None] * len(listed))


def _evaluate(
    cv_method: str,
    over: _core.Over,
    models: _Models,
    data: Any,
    method: str,
    extras: Extras,
    *,
    N: int = 0,
    by: tuple[Any, str] = ("index", "index"),
    folds: tuple[int, int, int] = (1, 1, 1),
    boot_noise_ceil: bool = True,
) -> Result:
    if unknown := extras.keys() - Extras.__annotations__.keys():
        raise TypeError(f"an evaluation has no argument {min(unknown)!r}")
    rdms = as_rdms(data)
    k_rdm, k_pattern, n_cv = map(check_count, folds, ("k_rdm", "k_pattern", "n_cv"))
    given: tuple[Any, Any] = (extras.get("subject_draws", []), extras.get("condition_draws", []))
    subject_draws, condition_draws = (np.asarray(draws).tolist() for draws in given)
    subjects = subject_numbers(rdms.rdm_descriptors, by[0])
    settings = _core.EvaluationSettings(
        over,
        check_count(N, "N"),
        check_count(extras.get("seed", 0), "seed"),
        subjects,
        numbers_of(rdms.pattern_descriptors, by[1]),
        k_rdm,
        k_pattern,
        n_cv,
        boot_noise_ceil,
        subject_draws,
        condition_draws,
    )
    labels, drop_missing = extras.get("labels"), extras.get("drop_missing", False)
    conditions = conditions_of(rdms, "the data", labels)
    ordered = in_order(conditions, _stacks(models, labels), may_drop=drop_missing)
    with reporter(extras.get("progress")) as report:
        found = _core.evaluate(
            [(basis, *old[1:]) for basis, old in zip(ordered, models.for_core, strict=True)],
            rdms.dissimilarities,
            method,
            settings,
            as_sigma(extras.get("sigma_k"), conditions),
            drop_missing,
            make_options(extras.get("threads")),
            report,
        )
    result = Result(found, models.listed, _core.describe_method(method).name, cv_method)
    fitted = [
        str(model.name)
        for model, (basis, fit, _) in zip(models.listed, models.for_core, strict=True)
        if fit != _core.Fit.none and (fit != _core.Fit.select or len(basis) > 1)
    ]
    is_ungrouped = isinstance(by[0], str | None) and by[0] in ("index", None)
    add_remarks(
        result,
        Plan(over, max(subjects) + 1, k_rdm, k_pattern, fitted),
        fitted_to(rdms.dissimilarities, models.listed, models.thetas),
        unused_grouping(rdms.rdm_descriptors) if is_ungrouped else None,
    )
    return result


def eval_fixed(
    models: Any,
    data: Any,
    theta: Any = None,
    method: str = "cosine",
    rdm_descriptor: Any = "index",
    **extras: Unpack[Extras],
) -> Result:
    """Score each model on each subject. The tests generalise to new subjects only.

    Args:
        models: One model or a list; or `RDMs`, each of which is a fixed model.
        data: An RDM for each subject.
        theta: The parameters of each model, which must not have been fitted to this data.
        rdm_descriptor: The subject of each RDM: a descriptor, a field of its values ("name:2" is
            BE in "hIT | BE | Session: 1"), or a list of labels. A subject's scores are averaged.
        extras: `seed`, `sigma_k`, `labels`, `drop_missing`, `threads` and `progress`.
    """
    return _evaluate(
        "fixed",
        _core.Over.nothing,
        _with_parameters(models, theta),
        data,
        method,
        extras,
        by=(rdm_descriptor, "index"),
    )


def eval_bootstrap(
    models: Any,
    data: Any,
    theta: Any = None,
    method: str = "cosine",
    N: int = 1000,
    pattern_descriptor: str = "index",
    rdm_descriptor: Any = "index",
    boot_noise_ceil: bool = True,
    **extras: Unpack[Extras],
) -> Result:
    """Resample subjects and conditions. Its variance is too large; see `eval_dual_bootstrap`.

    Args:
        N: The number of draws.
        pattern_descriptor, rdm_descriptor: Those with one value are drawn together. The second
            is as in `eval_fixed`.
        boot_noise_ceil: Whether each draw has its own noise ceiling.
    """
    return _evaluate(
        "bootstrap",
        _core.Over.both,
        _with_parameters(models, theta),
        data,
        method,
        extras,
        N=N,
        by=(rdm_descriptor, pattern_descriptor),
        boot_noise_ceil=boot_noise_ceil,
    )


def eval_bootstrap_pattern(
    models: Any,
    data: Any,
    theta: Any = None,
    method: str = "cosine",
    N: int = 1000,
    pattern_descriptor: str = "index",
    rdm_descriptor: Any = "index",
    boot_noise_ceil: bool = True,
    **extras: Unpack[Extras],
) -> Result:
    """As `eval_bootstrap`, resampling the conditions only."""
    return _evaluate(
        "bootstrap_pattern",
        _core.Over.conditions,
        _with_parameters(models, theta),
        data,
        method,
        extras,
        N=N,
        by=(rdm_descriptor, pattern_descriptor),
        boot_noise_ceil=boot_noise_ceil,
    )


def eval_bootstrap_rdm(
    models: Any,
    data: Any,
    theta: Any = None,
    method: str = "cosine",
    N: int = 1000,
    rdm_descriptor: Any = "index",
    boot_noise_ceil: bool = True,
    **extras: Unpack[Extras],
) -> Result:
    """As `eval_bootstrap`, resampling the subjects only."""
    return _evaluate(
        "bootstrap_rdm",
        _core.Over.subjects,
        _with_parameters(models, theta),
        data,
        method,
        extras,
        N=N,
        by=(rdm_descriptor, "index"),
        boot_noise_ceil=boot_noise_ceil,
    )


def eval_dual_bootstrap(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    k_pattern: int = 1,
    k_rdm: int = 1,
    N: int = 1000,
    n_cv: int = 2,
    pattern_descriptor: str = "index",
    rdm_descriptor: Any = "index",
    **extras: Unpack[Extras],
) -> Result:
    """Resample subjects and conditions, with the variance corrected (Schütt et al., 2023).

    Args:
        fitter: `fit_regress`, `fit_regress_nn` or `fit_select`, for all models or for each. It may
            be a `functools.partial` with `ridge_weight`.
        k_pattern, k_rdm: Folds of conditions and of subjects. Models are fitted on the others.
            Without folds, a model that has parameters is scored on its own data, with a warning.
        n_cv: How often each draw is split into folds.
    """
    return _evaluate(
        "dual_bootstrap",
        _core.Over.dual,
        _with_fitters(models, fitter),
        data,
        method,
        extras,
        N=N,
        by=(rdm_descriptor, pattern_descriptor),
        folds=(k_rdm, k_pattern, n_cv),
    )


def bootstrap_crossval(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    k_pattern: int = 2,
    k_rdm: int = 2,
    N: int = 1000,
    n_cv: int = 2,
    pattern_descriptor: str = "index",
    rdm_descriptor: Any = "index",
    boot_type: Literal["both", "pattern", "rdm"] = "both",
    **extras: Unpack[Extras],
) -> Result:
    """As `eval_dual_bootstrap`, with one of the three plain bootstraps."""
    if boot_type not in _BOOT_TYPES:
        raise ValueError(f"boot_type must be one of {tuple(_BOOT_TYPES)}, not {boot_type!r}")
    return _evaluate(
        "bootstrap_crossval",
        _BOOT_TYPES[boot_type],
        _with_fitters(models, fitter),
        data,
        method,
        extras,
        N=N,
        by=(rdm_descriptor, pattern_descriptor),
        folds=(k_rdm, k_pattern, n_cv),
    )


def eval_crossval(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    k_pattern: int = 2,
    k_rdm: int = 2,
    n_cv: int = 2,
    pattern_descriptor: str = "index",
    rdm_descriptor: Any = "index",
    **extras: Unpack[Extras],
) -> Result:
    """Cross-validated scores alone. Folds are not independent, so there is no variance."""
    return _evaluate(
        "crossvalidation",
        _core.Over.nothing,
        _with_fitters(models, fitter),
        data,
        method,
        extras,
        by=(rdm_descriptor, pattern_descriptor),
        folds=(k_rdm, k_pattern, n_cv),
    )
