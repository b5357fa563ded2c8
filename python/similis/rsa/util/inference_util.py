"""The tests of a `Result`, as functions of plain arrays.

No p-value is corrected for the number of tests.
"""

from typing import Any

import numpy as np

from similis import _core
from similis.rsa._descriptors import as_float64
from similis.rsa.inference._ceiling import pool_rdm
from similis.rsa.inference._docstrings import inference_doc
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


@inference_doc
def all_tests(
    evaluations: Any,
    noise_ceil: Any,
    test_type: str = "t-test",
    model_var: Any = None,
    diff_var: Any = None,
    noise_ceil_var: Any = None,
    dof: float = 1,
) -> tuple[Array, Array, Array]:
    """Run the three tests of a `Result` on scores that are not in one.

    Args:
        {evaluations}
        noise_ceil: The lower and the upper noise ceiling; (2, draws) if each draw has its own.
        test_type: "t-test"; "bootstrap", which counts draws; or "ranksum", which is Wilcoxon's
            signed-rank test over subjects.
        model_var, diff_var, noise_ceil_var: For the t-tests, the three results of
            `extract_variances`. A test whose variances are None is NaN.
        {dof}

    Returns:
        The p-values between each two models, against 0, and against the lower ceiling. They are
        not corrected for the number of tests.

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
        raise ValueError(f"a bootstrap test needs 2 or more draws, not {len(evaluations)}")
    table = score_table(
        _by_subject(evaluations) if test_type == "ranksum" else evaluations, noise_ceil
    )
    unknown = extract_variances(np.full(table.shape[1], np.nan))
    given = (model_var, diff_var, noise_ceil_var)
    models, pairs, ceilings = (b if a is None else a for a, b in zip(given, unknown, strict=True))
    found = tests_of(table, test_type == "bootstrap", (models, pairs, ceilings), dof)
    tests: _core.Tests = found.t_tests if test_type == "t-test" else found.other_tests
    return tests.pairwise(), tests.zero(), tests.noise()


@inference_doc
def t_tests(evaluations: Any, variances: Any, dof: float = 1) -> Array:
    """Test whether the scores of each two models differ, by two-sided t-tests.

    Args:
        {evaluations}
        variances: The variance of each difference, in the order (0, 1), (0, 2), …, (1, 2), ….
        {dof}

    Returns:
        The p-values, as models × models.

    Raises:
        ValueError: The shapes of the scores and the variances do not fit.

    Examples:
        >>> from similis.rsa.util.inference_util import t_tests
        >>> t_tests([[0.3, 0.2]], [0.01]).round(3).tolist()
        [[1.0, 0.5], [0.5, 1.0]]
    """
    return all_tests(evaluations, [0, 0], diff_var=variances, dof=dof)[0]


@inference_doc
def t_test_0(evaluations: Any, variances: Any, dof: float = 1) -> Array:
    """Test whether each model scores above 0, by one-sided t-tests.

    Args:
        {evaluations}
        variances: The variance of each model's mean score.
        {dof}

    Returns:
        A p-value for each model.

    Raises:
        ValueError: The shapes of the scores and the variances do not fit.

    Examples:
        >>> from similis.rsa.util.inference_util import t_test_0
        >>> t_test_0([[0.1]], [0.01]).round(3).tolist()
        [0.25]
    """
    return all_tests(evaluations, [0, 0], model_var=variances, dof=dof)[1]


@inference_doc
def t_test_nc(evaluations: Any, variances: Any, noise_ceil: float, dof: float = 1) -> Array:
    """Test whether each model's score differs from a noise ceiling, by two-sided t-tests.

    Args:
        {evaluations}
        variances: The variance of each model's difference from the ceiling.
        noise_ceil: The ceiling, as one number.
        {dof}

    Returns:
        A p-value for each model.

    Raises:
        ValueError: The shapes of the scores and the variances do not fit.

    Examples:
        >>> from similis.rsa.util.inference_util import t_test_nc
        >>> t_test_nc([[0.1]], [0.01], 0.2).round(3).tolist()
        [0.5]
    """
    models = score_table(evaluations).shape[1] - 2
    own = np.ravel(variances)[:models]  # the ceiling's own may follow
    return all_tests(evaluations, [noise_ceil] * 2, noise_ceil_var=own.repeat(2), dof=dof)[2]


@inference_doc
def bootstrap_pair_tests(evaluations: Any) -> Array:
    """Test whether the scores of each two models differ, from the share of draws that each wins.

    The test is two-sided, and its smallest p is 1 divided by the number of draws.

    Args:
        evaluations: The scores, as draws × models. Further axes are averaged.

    Returns:
        The p-values, as models × models.

    Raises:
        ValueError: There are fewer than 2 draws, or the scores have one axis only.

    Examples:
        >>> from similis.rsa.util.inference_util import bootstrap_pair_tests
        >>> bootstrap_pair_tests([[0.3, 0.2]] * 20).tolist()
        [[1.0, 0.05], [0.05, 1.0]]
    """
    return all_tests(evaluations, [0, 0], "bootstrap")[0]


@inference_doc
def ranksum_pair_test(evaluations: Any) -> Array:
    """Test whether the scores of each two models differ, by ranks over subjects.

    Despite the name, this is Wilcoxon's two-sided signed-rank test.

    Args:
        {by_subject}

    Returns:
        The p-values, as models × models.

    Raises:
        ValueError: The scores do not have three axes.

    Examples:
        >>> from similis.rsa.util.inference_util import ranksum_pair_test
        >>> ranksum_pair_test([[[2, 4, 6], [1, 2, 3]]]).tolist()
        [[1.0, 0.25], [0.25, 1.0]]
    """
    return all_tests(evaluations, [0, 0], "ranksum")[0]


@inference_doc
def ranksum_value_test(evaluations: Any, comp_value: float = 0) -> Array:
    """Test whether each model's score differs from a number, by ranks over subjects.

    Despite the name, this is Wilcoxon's two-sided signed-rank test.

    Args:
        {by_subject}
        comp_value: The number.

    Returns:
        A p-value for each model.

    Raises:
        ValueError: The scores do not have three axes.

    Examples:
        >>> from similis.rsa.util.inference_util import ranksum_value_test
        >>> ranksum_value_test([[[2, 4, 6]]], 1).tolist()
        [0.25]
    """
    return all_tests(evaluations, [comp_value] * 2, "ranksum")[2]
