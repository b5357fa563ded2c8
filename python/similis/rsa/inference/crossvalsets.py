"""Splitting RDMs into training and test sets for `crossval`."""

import bisect
from typing import Any

import numpy as np

from similis.rsa._descriptors import Descriptors, labels_of, sorted_groups
from similis.rsa._seeds import generator
from similis.rsa.inference._docstrings import inference_doc
from similis.rsa.rdm._rdms import RDMs, as_rdms
from similis.run.options import check_count

__all__ = [
    "sets_k_fold",
    "sets_k_fold_pattern",
    "sets_k_fold_rdm",
    "sets_leave_one_out_pattern",
    "sets_leave_one_out_rdm",
    "sets_of_k_pattern",
    "sets_of_k_rdm",
    "sets_random",
]

Sets = list[tuple[RDMs, list[Any]]]
_Fold = tuple[list[Any], list[Any]]  # the values to train on, and those to test on


def default_k_rdm(n_rdm: float) -> int:
    """Choose the usual number of folds for a cross-validation over subjects.

    Args:
        n_rdm: The number of subjects.

    Returns:
        2, and one more from each of 6, 12 and 20 subjects.

    Examples:
        >>> from similis.rsa.util.inference_util import default_k_rdm
        >>> default_k_rdm(5), default_k_rdm(12)
        (2, 4)
    """
    return 2 + bisect.bisect([6, 12, 20], n_rdm)


def default_k_pattern(n_pattern: float) -> int:
    """Choose the usual number of folds for a cross-validation over conditions.

    Args:
        n_pattern: The number of conditions.

    Returns:
        2, and one more from each of 12, 24 and 40 conditions.

    Examples:
        >>> from similis.rsa.util.inference_util import default_k_pattern
        >>> default_k_pattern(20), default_k_pattern(92)
        (3, 5)
    """
    return 2 + bisect.bisect([12, 24, 40], n_pattern)


def _values(descriptors: Descriptors, by: str | None) -> list[Any]:
    return list(sorted_groups(descriptors, by))


def _holding_out(values: list[Any], tested: list[Any]) -> _Fold:
    """Holding out all, or none, is no split."""
    held = set(tested)
    trained = [value for value in values if value not in held]
    return (trained, tested) if trained and tested else (values, values)


def _shuffled(values: list[Any], rng: np.random.Generator | None) -> list[Any]:
    return values if rng is None else [values[k] for k in rng.permutation(len(values))]


def _folds(values: list[Any], k: int, things: str, rng: np.random.Generator | None) -> list[_Fold]:
    """Runs of equal length; what is left over joins the first folds, from the end."""
    if check_count(k, "the number of folds", 1) > len(values):
        raise ValueError(f"{len(values)} groups of {things} cannot be split into {k} folds")
    order, size = _shuffled(values, rng), len(values) // k
    spare = order[k * size :][::-1]
    return [
        _holding_out(order, order[n * size : (n + 1) * size] + spare[n : n + 1]) for n in range(k)
    ]


def _sets(
    rdms: RDMs, folds: list[tuple[_Fold, _Fold]], by: tuple[str | None, str | None]
) -> tuple[Sets, Sets, Sets]:
    def part(subjects: list[Any], conditions: list[Any]) -> tuple[RDMs, list[Any]]:
        return rdms.subset(by[0], subjects).subset_pattern(by[1], conditions), conditions

    return (
        [part(subjects[0], conditions[0]) for subjects, conditions in folds],
        [part(subjects[1], conditions[1]) for subjects, conditions in folds],
        [part(subjects[0], conditions[1]) for subjects, conditions in folds],
    )


@inference_doc
def sets_k_fold(
    rdms: Any,
    k_rdm: int | None = None,
    k_pattern: int | None = None,
    random: bool = True,
    pattern_descriptor: str | None = "index",
    rdm_descriptor: str | None = "index",
    *,
    seed: int | None = None,
) -> tuple[Sets, Sets, Sets]:
    """Split both subjects and conditions into folds, for `crossval`.

    Each fold of the subjects is combined with each fold of the conditions. A test set shares
    neither subjects nor conditions with its training set, where both are split.

    Args:
        {rdms}
        k_rdm, k_pattern: The numbers of folds of subjects and of conditions; 1 is no split. None
            gives 2 to 5, the more the larger the data.
        {random, pattern_descriptor, plain_rdm_descriptor, seed}

    Returns:
        {sets}

    Raises:
        ValueError: There is no such descriptor, or it has fewer values than folds.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> train, test, _ = rsa.inference.sets_k_fold(np.ones((6, 15)), 3, 2, random=False)
        >>> len(test), test[0][0].n_rdm, test[0][1], train[0][1]
        (6, 2, [0, 1, 2], [3, 4, 5])
    """
    data, rng = as_rdms(rdms), generator(seed) if random else None
    subjects = _values(data.rdm_descriptors, rdm_descriptor)
    conditions = _values(data.pattern_descriptors, pattern_descriptor)
    k_rdm = default_k_rdm(len(subjects)) if k_rdm is None else k_rdm
    k_pattern = default_k_pattern(len(conditions)) if k_pattern is None else k_pattern
    folds = [
        (of_subjects, of_conditions)
        for of_subjects in _folds(subjects, k_rdm, "RDMs", rng)
        for of_conditions in _folds(
            conditions, k_pattern, "conditions", rng if k_pattern > 1 else None
        )
    ]
    return _sets(data, folds, (rdm_descriptor, pattern_descriptor))


@inference_doc
def sets_k_fold_rdm(
    rdms: Any,
    k_rdm: int | None = None,
    random: bool = True,
    rdm_descriptor: str | None = "index",
    *,
    seed: int | None = None,
) -> tuple[Sets, Sets, Sets]:
    """Split the subjects into folds, for `crossval`. Every set has all conditions.

    Args:
        {rdms}
        k_rdm: The number of folds. None gives 2 to 5, the more the more subjects there are.
        {random, plain_rdm_descriptor, seed}

    Returns:
        {sets}

    Raises:
        ValueError: There is no such descriptor, or it has fewer values than folds.

    Examples:
        >>> from similis.rsa.inference import sets_k_fold_rdm
        >>> [rdms.n_rdm for rdms, _ in sets_k_fold_rdm([[1, 2, 3]] * 5, 2)[1]]
        [3, 2]
    """
    return sets_k_fold(rdms, k_rdm, 1, random, "index", rdm_descriptor, seed=seed)


@inference_doc
def sets_k_fold_pattern(
    rdms: Any,
    pattern_descriptor: str | None = "index",
    k: int | None = None,
    random: bool = False,
    *,
    seed: int | None = None,
) -> tuple[Sets, Sets, None]:
    """Split the conditions into folds, for `crossval`. Every set has all subjects.

    Args:
        {rdms, pattern_descriptor}
        k: The number of folds. None gives 2 to 5, the more the more conditions there are.
        {random, seed}

    Returns:
        {pattern_sets}

    Raises:
        ValueError: There is no such descriptor, or it has fewer values than folds.

    Examples:
        >>> from similis.rsa.inference import sets_k_fold_pattern
        >>> [values for _, values in sets_k_fold_pattern(range(10), k=2)[1]]
        [[0, 1, 4], [2, 3]]
    """
    train, test, _ = sets_k_fold(rdms, 1, k, random, pattern_descriptor, seed=seed)
    return train, test, None


def _count_folds(descriptors: Descriptors, by: str | None, size: int) -> int:
    count = len(set(labels_of(descriptors, by)))
    if 2 * check_count(size, "k", 1) > count:
        raise ValueError(
            f"k={size} needs {2 * size} values of {by or 'index'!r}, for two folds, but there are "
            f"{count}; lower k"
        )
    return count // size


@inference_doc
def sets_of_k_rdm(
    rdms: Any,
    rdm_descriptor: str | None = "index",
    k: int = 5,
    random: bool = False,
    *,
    seed: int | None = None,
) -> tuple[Sets, Sets, Sets]:
    """Split the subjects into folds of a given size, for `crossval`.

    Args:
        {rdms, plain_rdm_descriptor}
        k: The number of subjects in a fold. Any that are left over are spread over the folds.
        {random, seed}

    Returns:
        {sets}

    Raises:
        ValueError: There is no such descriptor, or it has too few values for two folds.

    Examples:
        >>> from similis.rsa.inference import sets_of_k_rdm
        >>> len(sets_of_k_rdm([[1, 2, 3]] * 7, k=2)[1])
        3
    """
    folds = _count_folds(as_rdms(rdms).rdm_descriptors, rdm_descriptor, k)
    return sets_k_fold_rdm(rdms, folds, random, rdm_descriptor, seed=seed)


@inference_doc
def sets_of_k_pattern(
    rdms: Any,
    pattern_descriptor: str | None = None,
    k: int = 5,
    random: bool = False,
    *,
    seed: int | None = None,
) -> tuple[Sets, Sets, None]:
    """Split the conditions into folds of a given size, for `crossval`.

    Args:
        {rdms, pattern_descriptor}
        k: The number of conditions in a fold. Any that are left over are spread over the folds.
        {random, seed}

    Returns:
        {pattern_sets}

    Raises:
        ValueError: There is no such descriptor, or it has too few values for two folds.

    Examples:
        >>> from similis.rsa.inference import sets_of_k_pattern
        >>> [values for _, values in sets_of_k_pattern(range(15), k=3)[1]]
        [[0, 1, 2], [3, 4, 5]]
    """
    folds = _count_folds(as_rdms(rdms).pattern_descriptors, pattern_descriptor, k)
    return sets_k_fold_pattern(rdms, pattern_descriptor, folds, random, seed=seed)


@inference_doc
def sets_leave_one_out_rdm(
    rdms: Any, rdm_descriptor: str | None = "index"
) -> tuple[Sets, Sets, Sets]:
    """Make a fold of each subject, for `crossval`. The other subjects are its training set.

    Args:
        {rdms, plain_rdm_descriptor}

    Returns:
        {sets}

    Raises:
        ValueError: There is no such descriptor.

    Examples:
        >>> from similis.rsa.inference import sets_leave_one_out_rdm
        >>> [rdms.n_rdm for rdms, _ in sets_leave_one_out_rdm([[1, 2, 3]] * 4)[0]]
        [3, 3, 3, 3]
    """
    folds = len(_values(as_rdms(rdms).rdm_descriptors, rdm_descriptor))
    return sets_k_fold_rdm(rdms, folds, False, rdm_descriptor)


@inference_doc
def sets_leave_one_out_pattern(
    rdms: Any, pattern_descriptor: str | None
) -> tuple[Sets, Sets, Sets]:
    """Make a fold of each group of conditions, for `crossval`.

    A fold is scored on the pairs within it, so it has a score only if it has 3 or more conditions.

    Args:
        {rdms}
        pattern_descriptor: The name of the descriptor whose values are the groups.

    Returns:
        {sets}

    Raises:
        ValueError: There is no such descriptor.

    Examples:
        >>> from similis import rsa
        >>> rdms = rsa.rdm.RDMs(range(15), pattern_descriptors={"kind": list("aaabbb")})
        >>> [values for _, values in rsa.inference.sets_leave_one_out_pattern(rdms, "kind")[1]]
        [['a'], ['b']]
    """
    folds = len(_values(as_rdms(rdms).pattern_descriptors, pattern_descriptor))
    return sets_k_fold(rdms, 1, folds, False, pattern_descriptor)


@inference_doc
def sets_random(
    rdms: Any,
    n_rdm: int | None = None,
    n_pattern: int | None = None,
    n_cv: int = 2,
    pattern_descriptor: str | None = "index",
    rdm_descriptor: str | None = "index",
    *,
    seed: int | None = None,
) -> tuple[Sets, Sets, Sets]:
    """Draw random test sets for `crossval`, each with the rest of the data to train on.

    Args:
        {rdms}
        n_rdm, n_pattern: How many subjects and conditions a test set has. 0 holds none out, and
            None as many as one of the usual folds.
        n_cv: The number of test sets.
        {pattern_descriptor, plain_rdm_descriptor, seed}

    Returns:
        {sets}

    Raises:
        ValueError: There is no such descriptor, or a test set would leave nothing to train on.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa.inference import sets_random
        >>> sets_random(np.ones((6, 45)), n_rdm=2, n_pattern=4)[1][0][0]
        <RDMs: 2 over 4 conditions, of an unknown measure>
    """
    data, rng = as_rdms(rdms), generator(seed)
    subjects = _values(data.rdm_descriptors, rdm_descriptor)
    conditions = _values(data.pattern_descriptors, pattern_descriptor)

    def fold(values: list[Any], size: int | None, usual_folds: int, name: str) -> _Fold:
        count = len(values) // usual_folds if size is None else check_count(size, name)
        if count >= len(values):
            raise ValueError(f"{name}={count} of {len(values)} leaves none to train on; lower it")
        return _holding_out(values, _shuffled(values, rng)[:count])

    folds = [
        (
            fold(subjects, n_rdm, default_k_rdm(len(subjects)), "n_rdm"),
            fold(conditions, n_pattern, default_k_pattern(len(conditions)), "n_pattern"),
        )
        for _ in range(check_count(n_cv, "n_cv", 1))
    ]
    return _sets(data, folds, (rdm_descriptor, pattern_descriptor))
