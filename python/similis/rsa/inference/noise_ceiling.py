"""The noise ceiling of a cross-validation, and rsatoolbox's path to that of all the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from similis.rsa.inference._ceiling import boot_noise_ceiling, pool_rdm
from similis.rsa.inference._docstrings import inference_doc
from similis.rsa.inference._sets import LEAST_CONDITIONS, Part, locate_sets
from similis.rsa.inference._training import cut_sigma, over_conditions
from similis.rsa.rdm._compare import compare
from similis.rsa.rdm._conditions import as_sigma, conditions_of
from similis.rsa.rdm._rdms import as_rdms

__all__ = ["boot_noise_ceiling", "cv_noise_ceiling"]


@inference_doc
def cv_noise_ceiling(
    rdms: Any,
    ceil_set: Sequence[Any] | None,
    test_set: Sequence[Any],
    method: str = "cosine",
    pattern_descriptor: str = "index",
    *,
    sigma_k: Any = None,
) -> tuple[float, float]:
    """Estimate the score that the true model would reach on the test sets of some folds.

    The upper bound scores the pool of all subjects on each test set, and the lower bound the pool
    of the training subjects. If no subject is held out, both are the test set's
    `boot_noise_ceiling`.

    Args:
        rdms: All the data, from which the sets were made.
        ceil_set, test_set: The third and the second result of a function such as `sets_k_fold`.
        {method}
        pattern_descriptor: The descriptor of the conditions by which the sets were made.
        {sigma_k}

    Returns:
        The lower and the upper bound, as means over the folds that test on 3 or more conditions.
        Both are NaN for a method that has no noise ceiling.

    Raises:
        ValueError: The sets differ in number, or do not come from `rdms` by that descriptor.

    Examples:
        >>> from similis import rsa
        >>> rdms = rsa.rdm.RDMs([[1, 2, 4], [2, 2, 3], [1, 3, 3], [2, 1, 4]])
        >>> _, test_set, ceil_set = rsa.inference.sets_leave_one_out_rdm(rdms)
        >>> [round(bound, 3) for bound in rsa.inference.cv_noise_ceiling(rdms, ceil_set, test_set)]
        [0.956, 0.975]
    """
    data = as_rdms(rdms)
    sigma = as_sigma(sigma_k, conditions_of(data, "the RDMs"), method)
    folds = locate_sets(
        data, test_set if ceil_set is None else ceil_set, test_set, pattern_descriptor
    )
    folds = [fold for fold in folds if len(set(fold[1].positions)) >= LEAST_CONDITIONS]
    if not folds or np.isnan(boot_noise_ceiling(data[0], method, sigma_k=sigma_k)[1]):
        return np.nan, np.nan
    everyone = pool_rdm(data, method, sigma_k)

    def bounds(others: Part, test: Part) -> Any:
        own_sigma = cut_sigma(sigma, test.positions)
        if others.shares_subjects(test):
            return boot_noise_ceiling(test.rdms, method, sigma_k=own_sigma)
        trained = pool_rdm(others.rdms, method, cut_sigma(sigma, others.positions))
        if not np.array_equal(others.positions, test.positions):
            if others.rdms.n_cond != data.n_cond:
                raise ValueError("a ceiling set must have the conditions of its test set")
            trained = over_conditions(trained, test.positions)
        pools = (trained, over_conditions(everyone, test.positions))
        return [compare(pool, test.rdms, method, own_sigma, labels=False).mean() for pool in pools]

    lower, upper = np.mean([bounds(*fold) for fold in folds], axis=0).tolist()
    return lower, upper
