"""Joining stacks of RDMs, with their conditions matched by label."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from similis.rsa._descriptors import labels_of, same
from similis.rsa.rdm._conditions import PLAIN_CONDITIONS, as_stack, in_order
from similis.rsa.rdm._layout import select_conditions
from similis.rsa.rdm._rdms import RDMs, altered, check_alike


def join(parts: Sequence[RDMs], by: str | None) -> RDMs:
    """Conditions are matched by descriptor `by`, and one that a part lacks is missing there.

    Without `by`, they are matched as in `compare`. A descriptor of the whole that differs between
    the parts becomes one of each RDM.
    """
    first = parts[0]
    patterns = first.pattern_descriptors
    if by is None:
        stacks = [as_stack(part, f"part {k}") for k, part in enumerate(parts)]
        labelled = (stack.conditions for stack in stacks if stack.conditions.labellings)
        vectors = in_order(next(labelled, stacks[0].conditions), stacks, PLAIN_CONDITIONS)
    else:
        own = [
            {label: k for k, label in enumerate(labels_of(p.pattern_descriptors, by))}
            for p in parts
        ]
        labels = list(dict.fromkeys(label for positions in own for label in positions))
        vectors = [
            select_conditions(part.dissimilarities, [positions.get(label, -1) for label in labels])
            for part, positions in zip(parts, own, strict=True)
        ]
        if len(labels) > first.n_cond:
            patterns = {by: labels}
    shared = {
        key: value
        for key, value in first.descriptors.items()
        if all(key in part.descriptors and same(part.descriptors[key], value) for part in parts)
    }
    each = [
        {k: [v] * part.n_rdm for k, v in part.descriptors.items() if k not in shared}
        | part.rdm_descriptors
        for part in parts
    ]
    rdm_descriptors = {
        key: [
            v
            for own_values, p in zip(each, parts, strict=True)
            for v in own_values.get(key, [None] * p.n_rdm)
        ]
        for key in dict.fromkeys(
            key for descriptors in each for key in descriptors if key != "index"
        )
    }
    return altered(
        first,
        dissimilarities=np.concatenate(vectors),
        descriptors=shared,
        rdm_descriptors=rdm_descriptors,
        pattern_descriptors=patterns,
    )


def _identifies(parts: Sequence[RDMs], by: str) -> bool:
    """Whether the descriptor tells the conditions apart, with the same labels in every part."""
    if not all(by in part.pattern_descriptors for part in parts):
        return False
    labels = [set(labels_of(part.pattern_descriptors, by)) for part in parts]
    return len(labels[0]) == parts[0].n_cond and all(own == labels[0] for own in labels)


def concat(*rdms: Any, target_pdesc: str | None = None) -> RDMs:
    """Join RDMs of one measure into one stack, such as those of several subjects.

    For RDMs that cover different conditions, use `from_partials`.

    Args:
        rdms: `RDMs`, one by one or in a list. They are left as they are.
        target_pdesc: The pattern descriptor to match conditions by. By default they are matched by
            label if the RDMs have labels, and otherwise by position.

    Returns:
        The stack, with the conditions of the first. A descriptor of the whole that differs between
        the parts becomes one of each RDM.

    Raises:
        ValueError: There are no RDMs, or their measures or conditions differ.

    Warns:
        InputWarning: Conditions were reordered without `target_pdesc`, or no label is shared.

    Examples:
        >>> from similis.rsa.rdm import RDMs, concat
        >>> first = RDMs([1, 2, 3], pattern_descriptors={"name": ["a", "b", "c"]})
        >>> second = RDMs([30, 20, 10], pattern_descriptors={"name": ["c", "b", "a"]})
        >>> concat(first, second, target_pdesc="name").dissimilarities.tolist()
        [[1.0, 2.0, 3.0], [10.0, 20.0, 30.0]]
    """
    parts = list(rdms[0]) if len(rdms) == 1 and not hasattr(rdms[0], "n_rdm") else list(rdms)
    if not parts:
        raise ValueError("there are no RDMs to join")
    for part in parts:
        check_alike(parts[0], part)
    if target_pdesc is not None and not _identifies(parts, target_pdesc):
        raise ValueError(
            f"descriptor {target_pdesc!r} must give the same distinct labels in all RDMs"
        )
    return join(parts, target_pdesc)
