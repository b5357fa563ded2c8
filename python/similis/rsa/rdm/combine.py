"""Combining RDMs that cover different conditions, as those of arrangement tasks do."""

from collections.abc import Iterable, Sequence
from typing import Any

from similis import _core
from similis.results.phrases import quote_some
from similis.rsa._descriptors import groups_of
from similis.rsa.rdm._combine import join
from similis.rsa.rdm._layout import select_conditions
from similis.rsa.rdm._rdms import RDMs, altered, as_rdms, check_alike

__all__ = ["from_partials", "rescale"]


def _places(descriptors: dict[str, Any], by: str, name: str) -> dict[Any, int]:
    groups = groups_of(descriptors, by)
    if repeated := [str(label) for label, members in groups.items() if len(members) > 1]:
        raise ValueError(
            f"{by!r} must tell the conditions apart, but {name} repeats {quote_some(repeated)}"
        )
    return {label: members[0] for label, members in groups.items()}


def from_partials(
    list_of_rdms: Iterable[Any],
    all_patterns: Sequence[Any] | None = None,
    descriptor: str = "conds",
) -> RDMs:
    """Put RDMs over different conditions into one stack, with NaN for the pairs that one lacks.

    Args:
        list_of_rdms: `RDMs` of one measure.
        all_patterns: The labels of the result's conditions; by default all, as they first appear.
        descriptor: The pattern descriptor that holds the labels.

    Returns:
        The stack. A descriptor of the whole that differs between the parts becomes one of each RDM.

    Raises:
        ValueError: The measures differ, or a label repeats or is not in `all_patterns`.

    Examples:
        >>> from similis.rsa.rdm import RDMs, from_partials
        >>> parts = [RDMs([5], pattern_descriptors={"conds": list(two)}) for two in ("ab", "bc")]
        >>> from_partials(parts).dissimilarities.tolist()
        [[5.0, nan, nan], [nan, nan, 5.0]]
    """
    parts = list(map(as_rdms, list_of_rdms))
    if not parts:
        raise ValueError("there are no RDMs to join")
    for k, part in enumerate(parts):
        check_alike(parts[0], part, ["dissimilarity_measure"])
        _places(part.pattern_descriptors, descriptor, f"part {k}")
    joined = join(parts, descriptor)
    if all_patterns is None:
        return joined
    patterns = {descriptor: list(all_patterns)}
    wanted = _places(patterns, descriptor, "all_patterns")
    present = _places(joined.pattern_descriptors, descriptor, "the stack")
    if unlisted := [str(label) for label in present if label not in wanted]:
        raise ValueError(f"all_patterns lacks {quote_some(unlisted)}")
    entries = select_conditions(joined.dissimilarities, [present.get(k, -1) for k in wanted])
    return altered(joined, dissimilarities=entries, pattern_descriptors=patterns)


def rescale(rdms: Any, method: str = "evidence", threshold: float = 1e-8) -> RDMs:
    """Scale each RDM so that all agree as well as they can on the pairs that they share.

    In an arrangement task each trial covers some conditions, at a scale of its own. Each RDM is
    scaled to the weighted mean of all, and the mean is taken again, until it settles (Kriegeskorte
    and Mur, 2012).

    Args:
        rdms: `RDMs`, with NaN for the pairs that one lacks.
        method: An entry's weight is its square, but at least 0.2² ("evidence"); one over the
            number of entries in its RDM ("setsize"); or 1 ("simple").
        threshold: The squared change of the unit-norm mean at which it has settled.

    Returns:
        The scaled RDMs. `.mean("rescalingWeights")` is their weighted mean.

    Raises:
        ValueError: The method is unknown, or the mean does not settle.

    Examples:
        >>> from similis.rsa.rdm import RDMs, rescale
        >>> rescale(RDMs([[3, 4, 0], [30, 40, float("nan")]])).dissimilarities.round(3).tolist()
        [[0.6, 0.8, 0.0], [0.6, 0.8, nan]]
    """
    given = as_rdms(rdms)
    entries, weights = _core.rescale_rdms(given.dissimilarities, method, threshold)
    each = given.rdm_descriptors | {"rescalingWeights": weights}
    return altered(given, dissimilarities=entries, rdm_descriptors=each)
