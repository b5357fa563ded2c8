"""The permutation test of model RDMs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.groups import in_order_of, number_labels
from similis.results.warnings import ScoreWarning, warn
from similis.rsa.inference._evaluate import own_data_fits, predictions_of
from similis.rsa.inference._remarks import own_data_reason
from similis.rsa.rdm._conditions import as_sigma, as_stack
from similis.run.options import RunOptions, check_count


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
    labels: str | bool | None = None,
    threads: int | None = None,
) -> ConditionTest:
    """Test each model against itself with its conditions shuffled.

    Args:
        permutations: How many, or a row of positions for each. If no more exist, all are taken,
            `exact` is set, and p is their plain share.
        groups: A label for each condition. Conditions are shuffled only within their group.
        labels: As in `rdm.compare`. `groups` and `sigma_k` have the data's order.
    """
    orders = np.asarray(permutations).tolist() if np.ndim(permutations) == 2 else []
    count = len(orders) or check_count(permutations, "permutations", 1)
    vectors, conditions = as_stack(data, "data", labels)
    if groups is not None:
        groups = number_labels(in_order_of(conditions, groups, "groups"), "groups")
    found = _core.test_conditions(
        predictions_of(models, theta, conditions, labels),
        vectors,
        method,
        count,
        check_count(seed, "seed"),
        as_sigma(sigma_k, conditions),
        orders,
        RunOptions(threads).with_groups(groups).for_core(),
    )
    if names := own_data_fits(models, theta, vectors):
        warn(own_data_reason(names), ScoreWarning)
    return ConditionTest(found.observed, found.null, found.p_values, found.exact)
