"""The noise ceiling of a cross-validation, and rsatoolbox's path to that of all the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from similis.rsa.inference._ceiling import boot_noise_ceiling, pool_rdm
from similis.rsa.inference._sets import LEAST_CONDITIONS, Part, locate_sets
from similis.rsa.inference._training import cut_sigma, over_conditions
from similis.rsa.rdm._compare import compare
from similis.rsa.rdm._conditions import as_sigma, conditions_of
from similis.rsa.rdm._rdms import as_rdms

__all__ = ["boot_noise_ceiling", "cv_noise_ceiling"]


def cv_noise_ceiling(
    rdms: Any,
    ceil_set: Sequence[Any] | None,
    test_set: Sequence[Any],
    method: str = "cosine",
    pattern_descriptor: str = "index",
    *,
    sigma_k: Any = None,
) -> tuple[float, float]:
    """The range in which the true model would score on these test sets.

    The upper ceiling scores the pool of all subjects on each test set, and the lower the pool of
    the training subjects. If those are tested too, both are the test set's `boot_noise_ceiling`.

    Args:
        rdms: All the data.
        ceil_set, test_set: The third and second result of a `sets_*` function.
        method, sigma_k: As in `rdm.compare`.
        pattern_descriptor: The one that made the sets.

    Returns:
        The lower and the upper, as means over the folds that test on 3 or more conditions. Both
        are NaN for a method that has no pool.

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
    sigma = as_sigma(sigma_k, conditions_of(data, "the RDMs"))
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
