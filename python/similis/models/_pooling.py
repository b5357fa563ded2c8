"""From a layer's output to rows: one for each sample, token or word."""

import dataclasses
import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from similis.models._batches import SPECIAL, WORDS, Batch
from similis.models._layers import fits
from similis.models._network import torch
from similis.models._padding import Padding
from similis.models._probe import Layout

PoolName = Literal["flatten", "mean", "first", "last", "tokens", "words"]
OnePool = PoolName | Callable[..., Any]
Pool = OnePool | Mapping[str, OnePool]
FeatureAxis = int | Mapping[str, int] | None

_Choice = TypeVar("_Choice")
_PHRASES = {
    "flatten": "flattened over positions",
    "mean": "averaged over positions",
    "first": "taken at the first position",
    "last": "taken at the last position",
    "tokens": "taken at every position, each as a sample",
    "words": "averaged over the tokens of each word, with each word as a sample",
}


class Pooled(NamedTuple):
    """`places`, where a sample gives many rows, has each row's sample and its token or word."""

    rows: Any
    places: Any = None


def by_layer(
    choice: Mapping[str, _Choice] | _Choice | None, names: list[str]
) -> dict[str, _Choice]:
    """In a dict, a layer's own name goes before the first glob that fits it. ** fits all."""
    if not isinstance(choice, Mapping):
        return {} if choice is None else dict.fromkeys(names, choice)
    found: dict[str, _Choice] = {}
    for pattern, value in reversed(list(choice.items())):
        if not (fitting := [name for name in names if pattern == "**" or fits(name, pattern)]):
            raise ValueError(f"{pattern!r} is none of the layers, which are {', '.join(names)}")
        found |= dict.fromkeys(fitting, value)
    return found | {name: choice[name] for name in names if name in choice}


def takes_mask(function: Callable[..., Any]) -> bool:
    parameters = list(inspect.signature(function).parameters.values())[1:2]
    return any(p.name == "mask" or (p.default is p.empty and p.kind < 2) for p in parameters)


@dataclasses.dataclass(frozen=True)
class Pooling:
    """What a user has asked for."""

    pool: Pool | None = None
    special_tokens: bool = True
    feature_axis: FeatureAxis = None

    def __post_init__(self) -> None:
        for pool in self.pool.values() if isinstance(self.pool, Mapping) else [self.pool]:
            if not (pool is None or callable(pool) or pool in get_args(PoolName)):
                raise ValueError(
                    f"pool must be one of {get_args(PoolName)}, a function, or a dict of those by "
                    f"layer, not {pool!r}"
                )

    def phrase(self, pools: Mapping[str, OnePool], is_masked: bool) -> str:
        """For a methods section."""
        layers: dict[str, list[str]] = {}
        for name, pool in pools.items():
            own = f"pooled by the function {getattr(pool, '__name__', type(pool).__name__)}"
            layers.setdefault(own if callable(pool) else _PHRASES[pool], []).append(name)
        phrases = (k + f" ({', '.join(v)})" * (len(layers) > 1) for k, v in layers.items())
        has_special = self.special_tokens and "words" not in pools.values()
        left_out = ["padding"] * is_masked + ["special tokens"] * (not has_special)
        return " or ".join(phrases) + f", without {' or '.join(left_out)}" * bool(left_out)


class Output:
    """One layer's output on one batch, with its samples first."""

    def __init__(self, layer: str, output: Any, layout: Layout, batch: Batch) -> None:
        if output is None:
            raise ValueError(f"layer {layer!r} gives no tensor with a row for each sample")
        self._layer, self._layout, self._batch = layer, layout, batch
        self._values = layout.samples_first(output, batch.size)
        if batch.size not in (None, len(self._values)):
            raise ValueError(f"layer {layer!r} gives {len(output)} rows for {batch.size} samples")
        self._type = torch.float64 if output.dtype == torch.float64 else torch.float32
        self._positions = [
            a for a in range(1, self._values.ndim) if a not in (layout.features or ())
        ]
        self._mask: Any = None  # samples × positions, on the CPU; None if all count
        self._marks: dict[str, Any] = {}

    def leave_out(self, padding: Padding, special_tokens: bool) -> None:
        """The padding, and the special tokens if they are not wanted."""
        sizes = [self._values.shape[axis] for axis in self._positions]
        mask = torch.ones(len(self._values), *sizes, dtype=torch.bool)
        is_tracked = bool(self._layout.tracks)
        for k, axis in enumerate(self._positions):
            track, own = padding.along(self._layer, self._layout, axis, sizes[k])
            if own is not None:
                is_tracked = True
                mask &= own.reshape(len(own), *(n if j == k else 1 for j, n in enumerate(sizes)))
                self._marks = self._batch.tracks[track].marks if len(sizes) == 1 else {}
        mask = mask.reshape(len(mask), -1)
        if not special_tokens:
            mask[:, : self._layout.added_tokens] = False
            if self._batch.has_tokens and is_tracked:
                mask &= self._mark(SPECIAL, "tokenize with return_special_tokens_mask=True") == 0
        self._mask = None if mask.all() else mask

    def _mark(self, name: str, remedy: str) -> Any:
        if name not in self._marks:
            raise ValueError(f"layer {self._layer!r} has no {name} for its positions; {remedy}")
        missing = self._values.shape[self._positions[0]] - self._marks[name].shape[1]
        return torch.nn.functional.pad(self._marks[name], (0, missing), value=-1)

    def _sequence(self) -> tuple[Any, Any]:
        """Samples × positions × features, and the mask of the first two."""
        values = self._values.permute(0, *self._positions, *(self._layout.features or ()))
        length = math.prod(values.shape[1 : 1 + len(self._positions)])
        values = values.reshape(len(values), length, -1)
        mask = torch.ones(values.shape[:2], dtype=torch.bool) if self._mask is None else self._mask
        return values, mask

    def _words(self) -> Pooled:
        values, mask = self._sequence()
        words = self._mark(WORDS, "words need texts and a fast tokenizer, or a tensor of that name")
        counted = mask & (words >= 0)
        owners = torch.stack([counted.nonzero()[:, 0], words[counted]], 1)
        places, rows, sizes = owners.unique(dim=0, return_inverse=True, return_counts=True)
        tokens = values[counted.to(values.device)].to("cpu", self._type)  # a GPU adds in any order
        sums = tokens.new_zeros(len(places), tokens.shape[1]).index_add(0, rows, tokens)
        return Pooled(sums / sizes[:, None], places)

    def _by_function(self, function: Callable[..., Any]) -> Any:
        values = self._values.to(self._type, copy=True)
        if takes_mask(function):
            rows = function(values, self._sequence()[1].to(values.device))
        elif self._mask is None:
            rows = function(values)
        else:  # it would take the padding for positions, so it gets one sample at a time
            axis = self._positions[0] if len(self._positions) == 1 else 1
            whole = values if len(self._positions) == 1 else self._sequence()[0].to(self._type)
            real = (mask.nonzero()[:, 0].to(values.device) for mask in self._mask)
            samples = (
                x[None].index_select(axis, kept) for x, kept in zip(whole, real, strict=True)
            )
            rows = torch.cat([torch.as_tensor(function(x)).reshape(1, -1) for x in samples])
        rows = torch.as_tensor(rows)
        if rows.shape[:1] != values.shape[:1]:
            raise ValueError(
                f"the pooling of layer {self._layer!r} gives the shape {tuple(rows.shape)}, but "
                f"must give a row for each of {len(values)} samples"
            )
        return rows.reshape(len(rows), -1).to(self._type, copy=True)

    def pooled(self, pool: OnePool) -> Pooled:
        """Always a copy, since the next layer may work in place."""
        if self._mask is not None and pool != "words" and not self._mask.any(1).all():
            raise ValueError(
                f"a sample has no real position in layer {self._layer!r}, only padding or special "
                "tokens that are left out; remove that sample"
            )
        if callable(pool):
            return Pooled(self._by_function(pool))
        if pool == "words":
            return self._words()
        if self._layout.features is None or not (self._positions or pool == "tokens"):
            return Pooled(self._values.to(self._type, copy=True).reshape(len(self._values), -1))
        if pool == "mean" and self._mask is None:
            means = self._values.mean(self._positions, dtype=self._type)
            return Pooled(means.reshape(len(means), -1))
        values, mask = self._sequence()
        if pool in ("mean", "flatten"):
            mask = mask.to(values.device)[..., None]
            values = values.to(self._type).where(mask, 0)
            return Pooled(values.flatten(1) if pool == "flatten" else values.sum(1) / mask.sum(1))
        if pool != "tokens":
            ranks = mask.cumsum(1)
            mask = mask & (ranks == (1 if pool == "first" else ranks[:, -1:]))
        rows = values[mask.to(values.device)].to(self._type)
        if pool != "tokens":
            return Pooled(rows)
        return Pooled(rows, torch.stack([mask.nonzero()[:, 0], mask.cumsum(1)[mask] - 1], 1))


def joined(parts: Iterable[tuple[list[int], Pooled]], may_widen: bool) -> Pooled:
    """The rows of some groups of a batch's samples, in the batch's order."""
    groups, results = zip(*parts, strict=True)
    width = max(result.rows.shape[1] for result in results)
    widened = [
        torch.nn.functional.pad(rows, (0, width - rows.shape[1])) if may_widen else rows
        for rows, _ in results
    ]
    if any(rows.shape[1] != width for rows in widened):
        raise ValueError(
            "the pooling gives rows whose width depends on the sample's length; reduce over the "
            "positions, as pool='mean' does"
        )
    owners = torch.cat(
        [
            torch.tensor(samples)[slice(None) if places is None else places[:, 0]]
            for samples, (_, places) in zip(groups, results, strict=True)
        ]
    )
    order = owners.argsort(stable=True)
    rows = torch.cat(widened)[order]
    if results[0].places is None:
        return Pooled(rows)
    within = torch.cat([result.places[:, 1] for result in results])
    return Pooled(rows, torch.stack([owners, within], 1)[order])
