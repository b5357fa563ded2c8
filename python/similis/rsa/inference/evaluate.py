"""Scoring models, with variances from subjects or from a bootstrap."""

import math
from typing import Any, Literal, Unpack

from similis import _core
from similis.rsa._descriptors import groups_of
from similis.rsa.inference._crossval import crossval
from similis.rsa.inference._evaluate import (
    Extras,
    Scheme,
    count_subjects,
    eval_fixed,
    evaluate,
    with_fitters,
    with_parameters,
)
from similis.rsa.inference._result import Result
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
    return count_subjects(rdms, by[0]), len(groups_of(rdms.pattern_descriptors, by[1]))


def _default_folds(subjects: int, conditions: int) -> tuple[int, int]:
    """For as many as a draw holds. One subject is not split."""
    k_rdm = default_k_rdm(_SHARE_DRAWN * subjects) if subjects > 1 else 1
    return k_rdm, default_k_pattern(_SHARE_DRAWN * conditions)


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
    scheme = Scheme(
        _core.Over.both, N, (rdm_descriptor, pattern_descriptor), boot_noise_ceil=boot_noise_ceil
    )
    return evaluate("bootstrap", with_parameters(models, theta), data, method, scheme, extras)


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
    scheme = Scheme(
        _core.Over.conditions,
        N,
        (rdm_descriptor, pattern_descriptor),
        boot_noise_ceil=boot_noise_ceil,
    )
    return evaluate(
        "bootstrap_pattern", with_parameters(models, theta), data, method, scheme, extras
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
    scheme = Scheme(
        _core.Over.subjects, N, (rdm_descriptor, "index"), boot_noise_ceil=boot_noise_ceil
    )
    return evaluate("bootstrap_rdm", with_parameters(models, theta), data, method, scheme, extras)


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
    """Resample subjects and conditions, with the variance corrected (Schütt et al., 2023).

    Args:
        fitter: One for all models, or a list with one for each; by default each model's own. Those
            of `similis.rsa.model` run in the core, and any other function is called for each fold.
        k_pattern, k_rdm: Folds of conditions and of subjects. Models are fitted on the others.
            Without folds, a model that has parameters is scored on its own data, with a warning.
        n_cv: How often each draw is split into folds.
        use_correction: Take out the variance that those random splits add.
    """
    by, folds = (rdm_descriptor, pattern_descriptor), (k_rdm, k_pattern)
    scheme = Scheme(_core.Over.dual, N, by, folds, splits=n_cv, use_correction=use_correction)
    return evaluate("dual_bootstrap", with_fitters(models, fitter), data, method, scheme, extras)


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
    """As `eval_dual_bootstrap`, with one of the three plain bootstraps.

    None for `k_pattern` or `k_rdm` gives 2 to 5 folds, by their number. One subject is not split.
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
    """As `bootstrap_crossval`, but quicker: each split has one random test set, and not all folds.

    Despite its name, its variance is that of a plain bootstrap.

    Args:
        n_pattern, n_rdm: How many conditions and subjects a test set has; 0 holds none out. By
            default, as many as one of the usual folds of a draw.
        models, data, method, fitter, N, n_cv, pattern_descriptor, rdm_descriptor, boot_type,
            use_correction, extras: As in `bootstrap_crossval`.

    Returns:
        The scores of the draws, with their tests.

    Raises:
        ValueError: A test set would leave nothing to fit on.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> rdms = np.random.default_rng(0).random((10, 190))
        >>> model = rsa.model.ModelWeighted("two", rdms[:2])
        >>> rsa.inference.eval_dual_bootstrap_random(model, rdms[2:], N=50).evaluations.shape
        (50, 1)
    """
    by = (rdm_descriptor, pattern_descriptor)
    subjects, conditions = _count_groups(data, by)
    k_rdm, k_pattern = _default_folds(subjects, conditions)
    tested = (
        math.ceil(_SHARE_DRAWN * subjects / k_rdm) * (subjects > 1) if n_rdm is None else n_rdm,
        math.ceil(_SHARE_DRAWN * conditions / k_pattern) if n_pattern is None else n_pattern,
    )
    scheme = Scheme(_over(boot_type), N, by, (1, 1), tested, n_cv, use_correction)
    return evaluate(
        "bootstrap_crossval", with_fitters(models, fitter), data, method, scheme, extras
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
    by = (rdm_descriptor, pattern_descriptor)
    scheme = Scheme(_core.Over.nothing, by=by, folds=(k_rdm, k_pattern), splits=n_cv)
    return evaluate("crossvalidation", with_fitters(models, fitter), data, method, scheme, extras)
