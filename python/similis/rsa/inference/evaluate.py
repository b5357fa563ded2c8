"""Scoring models, with variances from subjects or from a bootstrap."""

import math
from typing import Any, Literal, Unpack

from similis import _core
from similis.rsa._descriptors import groups_of
from similis.rsa.inference._crossval import crossval
from similis.rsa.inference._docstrings import inference_doc
from similis.rsa.inference._evaluate import (
    Extras,
    Scheme,
    eval_fixed,
    evaluate,
    with_fitters,
    with_parameters,
)
from similis.rsa.inference._result import Result
from similis.rsa.inference._subjects import subject_numbers
from similis.rsa.inference.crossvalsets import default_k_pattern, default_k_rdm
from similis.rsa.rdm._rdms import as_rdms

__all__ = [
    "bootstrap_crossval",
    "crossval",
    "eval_bootstrap",
    "eval_bootstrap_pattern",
    "eval_bootstrap_rdm",
    "eval_crossval",
    "eval_dual_bootstrap",
    "eval_dual_bootstrap_random",
    "eval_fixed",
]

_BOOT_TYPES = {
    "both": _core.Over.both,
    "pattern": _core.Over.conditions,
    "rdm": _core.Over.subjects,
}
_SHARE_DRAWN = 1 - 1 / math.e


def _over(boot_type: str) -> _core.Over:
    if boot_type not in _BOOT_TYPES:
        raise ValueError(f"boot_type must be one of {tuple(_BOOT_TYPES)}, not {boot_type!r}")
    return _BOOT_TYPES[boot_type]


def _count_groups(data: Any, by: tuple[Any, str]) -> tuple[int, int]:
    rdms = as_rdms(data)
    subjects = subject_numbers(rdms.rdm_descriptors, by[0])
    return max(subjects) + 1, len(groups_of(rdms.pattern_descriptors, by[1]))


def _default_folds(subjects: int, conditions: int) -> tuple[int, int]:
    """For as many as a draw holds. One subject is not split."""
    k_rdm = default_k_rdm(_SHARE_DRAWN * subjects) if subjects > 1 else 1
    return k_rdm, default_k_pattern(_SHARE_DRAWN * conditions)


@inference_doc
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
    """Test models with a bootstrap that resamples both subjects and conditions.

    Its variance is too large, because it counts the noise of the measurements more than once. So
    its tests can miss an effect. `eval_dual_bootstrap` corrects that.

    Args:
        {models, data, theta, method, N}
        {pattern_descriptor, rdm_descriptor, boot_noise_ceil, extras}

    Returns:
        {result}

    Raises:
        {invalid, one_subject, whole_rdms}

    Warns:
        {warns}

    Examples:
        {fixed_study}
        >>> result = rsa.inference.eval_bootstrap(model, data, method="corr", N=100)
        >>> result.evaluations.shape, bool(result.test_zero()[0] < 0.001)
        ((100, 1), True)
    """
    scheme = Scheme(
        _core.Over.both, N, (rdm_descriptor, pattern_descriptor), boot_noise_ceil=boot_noise_ceil
    )
    return evaluate("bootstrap", with_parameters(models, theta), data, method, scheme, extras)


@inference_doc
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
    """Test models with a bootstrap that resamples the conditions.

    The tests tell whether a result would hold for new conditions, seen by these same subjects. They
    work with a single subject too.

    Args:
        {models, data, theta, method, N}
        {pattern_descriptor, rdm_descriptor, boot_noise_ceil, extras}

    Returns:
        {result}

    Raises:
        {invalid, whole_rdms}

    Warns:
        {warns}

    Examples:
        {fixed_study}
        >>> result = rsa.inference.eval_bootstrap_pattern(model, data, method="corr", N=100)
        >>> result.evaluations.shape, bool(result.test_zero()[0] < 0.001)
        ((100, 1), True)
    """
    scheme = Scheme(
        _core.Over.conditions,
        N,
        (rdm_descriptor, pattern_descriptor),
        boot_noise_ceil=boot_noise_ceil,
    )
    return evaluate(
        "bootstrap_pattern", with_parameters(models, theta), data, method, scheme, extras
    )


@inference_doc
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
    """Test models with a bootstrap that resamples the subjects.

    The tests tell whether a result would hold for new subjects who see these same conditions.
    `eval_fixed` answers that question without drawing.

    Args:
        {models, data, theta, method, N, rdm_descriptor, boot_noise_ceil, extras}

    Returns:
        {result}

    Raises:
        {invalid, one_subject}

    Warns:
        {warns}

    Examples:
        {fixed_study}
        >>> result = rsa.inference.eval_bootstrap_rdm(model, data, method="corr", N=100)
        >>> result.evaluations.shape, bool(result.test_zero()[0] < 0.001)
        ((100, 1), True)
    """
    scheme = Scheme(
        _core.Over.subjects, N, (rdm_descriptor, "index"), boot_noise_ceil=boot_noise_ceil
    )
    return evaluate("bootstrap_rdm", with_parameters(models, theta), data, method, scheme, extras)


@inference_doc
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
    use_correction: bool = True,
    **extras: Unpack[Extras],
) -> Result:
    """Test whether models' scores would hold for new subjects and new conditions.

    Each draw resamples the subjects, the conditions, and both. The three variances combine into one
    that counts the noise only once (Schütt et al., 2023).

    Models with parameters are fitted in each draw. Give them `k_pattern=2` and `k_rdm=2`, so that
    they are scored on data that the fit has not seen. Fixed models need no folds.

    Args:
        {models, data, method, fitter, folds, N, n_cv}
        {pattern_descriptor, rdm_descriptor, use_correction, extras}

    Returns:
        {result}

    Raises:
        {invalid, one_subject, whole_rdms, small_folds}

    Warns:
        {warns}

    Examples:
        {weighted_study}
        >>> result = rsa.inference.eval_dual_bootstrap(
        ...     model, data, "corr", k_pattern=2, k_rdm=2, N=200
        ... )
        >>> bool(result.test_zero()[0] < 0.01)
        True
    """
    by, folds = (rdm_descriptor, pattern_descriptor), (k_rdm, k_pattern)
    scheme = Scheme(_core.Over.dual, N, by, folds, splits=n_cv, use_correction=use_correction)
    return evaluate("dual_bootstrap", with_fitters(models, fitter), data, method, scheme, extras)


@inference_doc
def bootstrap_crossval(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    k_pattern: int | None = 2,
    k_rdm: int | None = 2,
    N: int = 1000,
    n_cv: int = 2,
    pattern_descriptor: str = "index",
    rdm_descriptor: Any = "index",
    boot_type: Literal["both", "pattern", "rdm"] = "both",
    use_correction: bool = True,
    **extras: Unpack[Extras],
) -> Result:
    """Test models with parameters, by a cross-validation within each draw of a bootstrap.

    Unlike `eval_dual_bootstrap`, it can resample the subjects alone or the conditions alone. If it
    resamples both, its variance is too large, as that of `eval_bootstrap` is.

    None for `k_pattern` or `k_rdm` gives 2 to 5 folds, the more the larger the data. A single
    subject is not split.

    Args:
        {models, data, method, fitter, folds, N, n_cv}
        {pattern_descriptor, rdm_descriptor, boot_type, use_correction, extras}

    Returns:
        {result}

    Raises:
        {invalid, one_subject, whole_rdms, small_folds}

    Warns:
        {warns}

    Examples:
        {weighted_study}
        >>> result = rsa.inference.bootstrap_crossval(model, data, "corr", N=100, boot_type="rdm")
        >>> bool(result.test_zero()[0] < 0.01)
        True
    """
    by = (rdm_descriptor, pattern_descriptor)
    subjects, conditions = _count_groups(data, by)
    usual = _default_folds(subjects, conditions)
    folds = (
        usual[0] if k_rdm is None or subjects == 1 else k_rdm,
        usual[1] if k_pattern is None else k_pattern,
    )
    scheme = Scheme(_over(boot_type), N, by, folds, splits=n_cv, use_correction=use_correction)
    return evaluate(
        "bootstrap_crossval", with_fitters(models, fitter), data, method, scheme, extras
    )


@inference_doc
def eval_dual_bootstrap_random(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    n_pattern: int | None = None,
    n_rdm: int | None = None,
    N: int = 1000,
    n_cv: int = 2,
    pattern_descriptor: str = "index",
    rdm_descriptor: Any = "index",
    boot_type: Literal["both", "pattern", "rdm"] = "both",
    use_correction: bool = True,
    **extras: Unpack[Extras],
) -> Result:
    """Test models with parameters, on random test sets within each draw of a bootstrap.

    This is `bootstrap_crossval` with one test set for each split in place of all its folds, so it
    is quicker. Despite its name, its variance is that of a plain bootstrap.

    Args:
        {models, data, method, fitter}
        n_pattern, n_rdm: How many conditions and subjects a test set has; 0 holds none out. By
            default, as many as one of the usual folds of a draw.
        {N, n_cv, pattern_descriptor, rdm_descriptor, boot_type, use_correction, extras}

    Returns:
        {result}

    Raises:
        {invalid, one_subject, whole_rdms}
        ValueError: A test set has fewer than 3 conditions, or leaves nothing to fit on.

    Warns:
        {warns}

    Examples:
        {weighted_study}
        >>> rsa.inference.eval_dual_bootstrap_random(model, data, N=50).evaluations.shape
        (50, 1)
    """
    by = (rdm_descriptor, pattern_descriptor)
    subjects, conditions = _count_groups(data, by)
    k_rdm, k_pattern = _default_folds(subjects, conditions)
    tested = (
        math.ceil(_SHARE_DRAWN * subjects / k_rdm) * (subjects > 1) if n_rdm is None else n_rdm,
        max(3, math.ceil(_SHARE_DRAWN * conditions / k_pattern))
        if n_pattern is None
        else n_pattern,
    )
    scheme = Scheme(_over(boot_type), N, by, (1, 1), tested, n_cv, use_correction)
    return evaluate(
        "bootstrap_crossval", with_fitters(models, fitter), data, method, scheme, extras
    )


@inference_doc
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
    """Score models with parameters by cross-validation, without any test.

    Folds share their training data, so their scores are not independent and give no variance. For
    tests, use `eval_dual_bootstrap` with folds.

    Args:
        {models, data, method, fitter, folds, n_cv, pattern_descriptor, rdm_descriptor, extras}

    Returns:
        A `Result`, with each model's mean score over the folds, and the noise ceiling.

    Raises:
        {invalid, small_folds}

    Warns:
        {warns}

    Examples:
        {weighted_study}
        >>> result = rsa.inference.eval_crossval(model, data, "corr")
        >>> result.get_means().round(1).tolist(), result.get_sem().tolist()
        ([0.5], [nan])
    """
    by = (rdm_descriptor, pattern_descriptor)
    scheme = Scheme(_core.Over.nothing, by=by, folds=(k_rdm, k_pattern), splits=n_cv)
    return evaluate("crossvalidation", with_fitters(models, fitter), data, method, scheme, extras)
