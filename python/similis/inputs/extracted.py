"""The rows of layers that were extracted from a model: their labels, groups and origin."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.input import Input
from similis.inputs.labels import Design, Labellings, Labels
from similis.results.origin import Origin

GROUP = "group"


class Parts(NamedTuple):
    """The tokens or words that are a layer's rows.

    Attributes:
        counts: How many each sample has.
        names: One for each row; None if they are just numbered within their sample.
    """

    counts: list[int]
    names: list[str] | None

    @classmethod
    def of(cls, places: NDArray[Any], count: int, names: Sequence[Sequence[str]] | None) -> "Parts":
        """`places` has each row's sample and its number in that, in order."""
        counts = np.bincount(places[:, 0], minlength=count).tolist()
        if names is not None and all(k < len(names[i]) for i, k in places.tolist()):
            return cls(counts, [f"{k}:{names[i][k]}" for i, k in places.tolist()])
        is_plain = np.array_equal(places[:, 1], _numbers(counts))
        return cls(counts, None if is_plain else list(map(str, places[:, 1].tolist())))


def _numbers(counts: list[int]) -> NDArray[Any]:
    return np.asarray(np.arange(sum(counts)) - np.repeat(np.cumsum(counts) - counts, counts))


@dataclasses.dataclass(frozen=True, eq=False)
class ExtractedLabels(Labels):
    """With `is_grouped`, the design's `GROUP` says which rows come from one stimulus."""

    origin: Origin | None = None
    is_grouped: bool = False


def describe_samples(
    samples: Sequence[str], design: Design, parts: Parts | None, origin: Origin | None
) -> tuple[Labellings, Design]:
    labels = np.array(samples, object)
    if parts is None:
        return (ExtractedLabels(labels, origin=origin),), design
    groups = labels.repeat(parts.counts)
    names: Iterable[Any] = _numbers(parts.counts).tolist() if parts.names is None else parts.names
    labels = np.array([f"{a}/{b}" for a, b in zip(groups, names, strict=True)], object)
    repeated = {key: values.repeat(parts.counts) for key, values in design.items()}
    if GROUP in repeated:
        repeated[f"stimulus {GROUP}"] = repeated[GROUP]
    return (ExtractedLabels(labels, origin=origin, is_grouped=True),), repeated | {GROUP: groups}


def describe_rows(
    samples: Sequence[str], design: Design, parts: Mapping[str, Parts | None], origin: Origin | None
) -> dict[str, tuple[Labellings, Design]]:
    """For each layer. Those with the same rows share their labels, which are then matched once."""
    distinct = {id(own): own for own in parts.values()}
    found = {key: describe_samples(samples, design, own, origin) for key, own in distinct.items()}
    return {name: found[id(own)] for name, own in parts.items()}


def _extracted(given: Input) -> ExtractedLabels | None:
    first = given.labellings[0] if given.labellings else None
    return first if isinstance(first, ExtractedLabels) else None


def origins_of(inputs: Iterable[Input]) -> tuple[Origin, ...]:
    found = (labels.origin for given in inputs if (labels := _extracted(given)))
    return tuple(dict.fromkeys(filter(None, found)))


def own_groups(inputs: Sequence[Input]) -> str | None:
    """The tokens of one text are not independent, so they are a group unless others are given."""
    first = _extracted(inputs[0])
    is_shared = first and first.is_grouped and len({given.shape[0] for given in inputs}) == 1
    return GROUP if is_shared else None
