"""The tests of a `Result`, as functions of plain arrays.

`evaluations` are laid out as a `Result`'s: draws × models, or 1 × models × subjects. Further axes
are averaged. No p-value is corrected for the number of tests, and a wrong shape is a ValueError.
"""

from typing import Any

import numpy as np

from similis import _core
from similis.rsa._descriptors import as_float64
from similis.rsa.inference._ceiling import pool_rdm
from similis.rsa.inference._statistics import Array, extract_variances, score_table, tests_of
from similis.rsa.inference.crossvalsets import default_k_pattern, default_k_rdm

__all__ = [
    "all_tests",
    "bootstrap_pair_tests",
    "default_k_pattern",
    "default_k_rdm",
    "extract_variances",
    "pool_rdm",
    "ranksum_pair_test",
    "ranksum_value_test",
    "t_test_0",
    "t_test_nc",
    "t_tests",
]


def _by_subject(evaluations: Any) -> Array:
    """Signed ranks compare subjects, so any draws are averaged."""
    scores = as_float64(evaluations, "evaluations")
    if scores.ndim != 3:
        raise ValueError(f"signed ranks need draws × models × subjects, not shape {scores.shape}")
    return np.asarray(np.ma.masked_invalid(scores).mean(axis=0, keepdims=True).filled(np.nan))


def all_tests(
    evaluations: Any,
    noise_ceil: Any,
    test_type: str = "t-test",
    model_var: Any = None,
    diff_var: Any = None,
    noise_ceil_var: Any = None,
    dof: float = 1,
) -> tuple[Array, Array, Array]:
    """`Result.test_all` for scores that are not in a `Result`.

    Args:
        evaluations, noise_ceil: As a `Result`'s `evaluations` and `noise_ceiling`.
        test_type: "t-test", "bootstrap" or "ranksum".
        model_var, diff_var, noise_ceil_var, dof: For the t-tests, as a `Result`'s. A test whose
            variances are None is NaN.

    Returns:
        The p-values between each two models, against 0, and against the lower ceiling.

    Raises:
        ValueError: The test is unknown, or the shapes do not suit it.

    Examples:
        >>> from similis.rsa.util.inference_util import all_tests
        >>> all_tests([[[0.1, 0.2, 0.3, 0.4]]], [0.5, 0.6], "ranksum")[1].tolist()
        [0.125]
    """
    if test_type not in ("t-test", "bootstrap", "ranksum"):
        raise ValueError(f"test_type must be 't-test', 'bootstrap' or 'ranksum', not {test_type!r}")
    if test_type == "bootstrap" and len(evaluations) < 2:
        raise ValueError("a bootstrap test needs several draws")
    table = score_table(
        _by_subject(evaluations) if test_type == "ranksum" else evaluations, noise_ceil
    )
    unknown = extract_variances(np.full(table.shape[1], np.nan))
    given = (model_var, diff_var, noise_ceil_var)
    models, pairs, ceilings = (b if a is None else a for a, b in zip(given, unknown, strict=True))
    found = tests_of(table, test_type == "bootstrap", (models, pairs, ceilings), dof)
    tests: _core.Tests = found.t_tests if test_type == "t-test" else found.other_tests
    return tests.pairwise(), tests.zero(), tests.noise()


def t_tests(evaluations: Any, variances: Any, dof: float = 1) -> Array:
    """Two-sided t-tests between each two models, given the variances of their differences.

    Examples:
        >>> from similis.rsa.util.inference_util import t_tests
        >>> t_tests([[0.3, 0.2]], [0.01]).round(3).tolist()
        [[1.0, 0.5], [0.5, 1.0]]
    """
    return all_tests(evaluations, [0, 0], diff_var=variances, dof=dof)[0]


def t_test_0(evaluations: Any, variances: Any, dof: float = 1) -> Array:
    """One-sided t-tests of whether each model scores above 0, given the variances of their means.

    Examples:
        >>> from similis.rsa.util.inference_util import t_test_0
        >>> t_test_0([[0.1]], [0.01]).round(3).tolist()
        [0.25]
    """
    return all_tests(evaluations, [0, 0], model_var=variances, dof=dof)[1]


def t_test_nc(evaluations: Any, variances: Any, noise_ceil: float, dof: float = 1) -> Array:
    """Two-sided t-tests of each model against a number, given the variances of those differences.

    Examples:
        >>> from similis.rsa.util.inference_util import t_test_nc
        >>> t_test_nc([[0.1]], [0.01], 0.2).round(3).tolist()
        [0.5]
    """
    own = np.ravel(variances)[: np.shape(evaluations)[1]]  # the ceiling's own may follow
    return all_tests(evaluations, [noise_ceil] * 2, noise_ceil_var=own.repeat(2), dof=dof)[2]


def bootstrap_pair_tests(evaluations: Any) -> Array:
    """Two-sided tests between each two models, from the share of draws that each wins.

    Examples:
        >>> from similis.rsa.util.inference_util import bootstrap_pair_tests
        >>> bootstrap_pair_tests([[0.3, 0.2]] * 20).tolist()
        [[1.0, 0.05], [0.05, 1.0]]
    """
    return all_tests(evaluations, [0, 0], "bootstrap")[0]


def ranksum_pair_test(evaluations: Any) -> Array:
    """Wilcoxon's two-sided signed-rank tests between each two models, over subjects.

    Examples:
        >>> from similis.rsa.util.inference_util import ranksum_pair_test
        >>> ranksum_pair_test([[[2, 4, 6], [1, 2, 3]]]).tolist()
        [[1.0, 0.25], [0.25, 1.0]]
    """
    return all_tests(evaluations, [0, 0], "ranksum")[0]


def ranksum_value_test(evaluations: Any, comp_value: float = 0) -> Array:
    """Wilcoxon's two-sided signed-rank test of each model against a number, over subjects.

    Examples:
        >>> from similis.rsa.util.inference_util import ranksum_value_test
        >>> ranksum_value_test([[[2, 4, 6]]], 1).tolist()
        [0.25]
    """
    return all_tests(evaluations, [comp_value] * 2, "ranksum")[2]
