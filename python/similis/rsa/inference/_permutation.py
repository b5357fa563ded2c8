"""The permutation test of model RDMs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis._options import Settings, check_count
from similis.rsa.inference._evaluate import predictions_of
from similis.rsa.rdm._compare import as_sigma
from similis.rsa.rdm._layout import as_vectors


class ConditionTest(NamedTuple):
    """Each model's score and p-value, and the null as (permutations, models)."""

    observed: NDArray[np.float64]
    null: NDArray[np.float64]
    p_values: NDArray[np.float64]
    exact: bool


def permutation_test(
    models: Any,
    data: Any,
    theta: Any = None,
    method: str = "cosine",
    *,
    permutations: Any = 9999,
    seed: int = 0,
    groups: Any = None,
    sigma_k: Any = None,
    threads: int | None = None,
) -> ConditionTest:
    """Test each model against itself with its conditions shuffled.

    Args:
        permutations: How many, or a row of positions for each. If no more exist, all are taken,
            `exact` is set, and p is their plain share.
        groups: A label for each condition. Conditions are shuffled only within their group.
    """
    orders = np.asarray(permutations).tolist() if np.ndim(permutations) == 2 else []
    count = len(orders) or check_count(permutations, "permutations", 1)
    predictions = predictions_of(models, theta)
    options = Settings(threads).with_groups(groups).for_core()
    found = _core.test_conditions(
        predictions,
        as_vectors(data, "data"),
        method,
        count,
        check_count(seed, "seed"),
        as_sigma(sigma_k),
        orders,
        options,
    )
    return ConditionTest(found.observed, found.null, found.p_values, found.exact)
