"""The permutation test of model RDMs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.groups import in_order_of, number_labels
from similis.results.warnings import ScoreWarning, warn
from similis.rsa.inference._docstrings import inference_doc
from similis.rsa.inference._evaluate import own_data_fits, predictions_of
from similis.rsa.inference._remarks import own_data_reason
from similis.rsa.rdm._conditions import as_sigma, as_stack
from similis.run.options import RunOptions, check_count


class ConditionTest(NamedTuple):
    """What `similis.rsa.inference.permutation_test` returns.

    Attributes:
        observed: The score of each model.
        null: The scores with the conditions shuffled, as permutations × models.
        p_values: For each model, (1 + the shuffles that score as well) / (1 + the shuffles). They
            are not corrected for the number of models.
        exact: Whether every permutation that exists was taken. Each p is then their plain share.

    Examples:
        >>> from similis.rsa.inference import permutation_test
        >>> test = permutation_test([1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 5, 7])
        >>> test.exact, test.null.shape  # 4 conditions have 24 orders
        (True, (24, 1))
    """

    observed: NDArray[np.float64]
    null: NDArray[np.float64]
    p_values: NDArray[np.float64]
    exact: bool


@inference_doc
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
    """Test whether each model scores better than it does with its conditions shuffled.

    Rows and columns of the model's RDM are shuffled together. The test shows that a model and these
    data are related. It says nothing of new subjects, and needs only one.

    Args:
        {models, data, theta, method}
        permutations: How many shuffles to draw. If no more exist, all are taken. It may also be
            the shuffles themselves, with a row of positions for each.
        seed: Of the shuffles.
        groups: A label for each condition of the data. Conditions move only within their group.
        {sigma_k, labels}
        threads: How many to use. By default, all usable cores.

    Returns:
        Each model's score, its scores after the shuffles, and its p-value.

    Raises:
        ValueError: The conditions of a model are not the data's, a model has missing entries,
            `groups` has another length, a given row is no permutation, or the method is unknown.

    Warns:
        ScoreWarning: `theta` was fitted to these data.

    Examples:
        {fixed_study}
        >>> rsa.inference.permutation_test(model, data, permutations=999).p_values.tolist()
        [0.001]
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
        as_sigma(sigma_k, conditions, method),
        orders,
        RunOptions(threads).with_groups(groups).for_core(),
    )
    if names := own_data_fits(models, theta, vectors):
        warn(own_data_reason(names), ScoreWarning)
    return ConditionTest(found.observed, found.null, found.p_values, found.exact)
