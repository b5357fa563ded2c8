"""rsatoolbox's path to `RDMs`, and shuffling their conditions."""

from typing import Any

import numpy as np

from similis.rsa._seeds import generator
from similis.rsa.rdm._combine import concat
from similis.rsa.rdm._load import load_rdm
from similis.rsa.rdm._rdms import RDMs, as_rdms, get_categorical_rdm, rdms_from_dict

__all__ = [
    "RDMs",
    "concat",
    "get_categorical_rdm",
    "inverse_permute_rdms",
    "load_rdm",
    "permute_rdms",
    "rdms_from_dict",
]


def permute_rdms(rdms: Any, p: Any = None, *, seed: int | None = None) -> RDMs:
    """Shuffle the conditions' entries under their labels, as for a null distribution.

    Only "index" moves with the entries. The other labels stay in place, so that a comparison,
    which matches by label, sees the shuffle. `RDMs.reorder` moves the labels too.

    Args:
        rdms: `RDMs`, or an array that `RDMs` takes. They are left as they are.
        p: For each position, the condition that goes there. A random order by default.
        seed: Fixes the random order. By default it comes from NumPy's global state.

    Returns:
        New RDMs, whose descriptor "p_inv" is the order that undoes `p`.

    Raises:
        ValueError: `p` does not hold each position once.

    Examples:
        >>> from similis.rsa.rdm import RDMs, permute_rdms
        >>> permute_rdms(RDMs([1, 2, 3]), [2, 1, 0]).dissimilarities.tolist()
        [[3.0, 2.0, 1.0]]
    """
    shuffled = as_rdms(rdms)
    labels = shuffled.pattern_descriptors
    order = generator(seed).permutation(shuffled.n_cond) if p is None else np.asarray(p)
    shuffled.reorder(order)
    shuffled.pattern_descriptors = labels | {"index": shuffled.pattern_descriptors["index"]}
    shuffled.descriptors["p_inv"] = np.argsort(order)
    return shuffled


def inverse_permute_rdms(rdms: Any) -> RDMs:
    """Undo the latest `permute_rdms`.

    Args:
        rdms: What `permute_rdms` returned.

    Returns:
        The RDMs as they were before the shuffle.

    Raises:
        ValueError: They were not permuted.

    Examples:
        >>> from similis.rsa.rdm import RDMs, inverse_permute_rdms, permute_rdms
        >>> inverse_permute_rdms(permute_rdms(RDMs([1, 2, 3]))) == RDMs([1, 2, 3])
        True
    """
    if "p_inv" not in getattr(rdms, "descriptors", {}):
        raise ValueError("these RDMs have no descriptor 'p_inv', so permute_rdms did not make them")
    restored = permute_rdms(rdms, rdms.descriptors["p_inv"])
    del restored.descriptors["p_inv"]
    return restored
