"""Which axes of each layer are features, and which sequence the others run along.

Positions grow with the input's length. Where that is fixed or there is no mask, the features are
the axis that the layer's last weights act on.
"""

import contextlib
import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any

from similis.models._batches import MAIN, Batch
from similis.models._probe import Layout, Probe, Shape, Weights
from similis.results.phrases import quote_some
from similis.results.warnings import InputWarning, warn

_CLASS_TOKENS = ("cls_token", "class_token", "class_embedding", "dist_token", "distillation_token")
_ADDED_TOKENS = (*_CLASS_TOKENS, "reg_token", "register_tokens")


class FeatureSearch:
    """Completes the layouts that a probe has begun."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._axes: dict[tuple[Any, ...], int | None] = {}

    def _shapes(self, batch: Batch, layouts: Mapping[str, Layout]) -> dict[str, Shape] | None:
        """None if the model does not take this batch."""
        shapes: dict[str, Shape] = {}

        def see(layer: str, output: Any) -> None:
            shapes[layer] = tuple(layouts[layer].samples_first(output, batch.size).shape)

        with self._probe.network.restoring(), contextlib.suppress(Exception):
            self._probe.network.run(batch.inputs, layouts, see)
        return shapes if len(shapes) == len(layouts) else None

    def _trace_tracks(self, layouts: Mapping[str, Layout]) -> None:
        for track in self._probe.batch.tracks:
            shapes = self._shapes(self._probe.batch.with_other_length(track), layouts)
            for layer, layout in layouts.items() if shapes else ():
                layout.tracks |= dict.fromkeys(_changed(layout, (shapes or {})[layer]), track)
                layout.is_traced |= track == MAIN

    def _by_weights(self, layer: str, layout: Layout) -> int | None:
        shape, weights = self._probe.calls[self._probe.call_name(layer)]
        if weights is None:
            return None
        original = weights.module._parameters[weights.name]
        width = original.shape[weights.axis]
        if shape == weights.output and layout.shape[1:].count(width) == 1:
            return layout.shape.index(width, 1)
        kind = (
            type(self._probe.network.module_of(layer)[0]),
            type(weights.module),
            shape,
            weights.output,
        )
        if kind not in self._axes and original.is_floating_point():
            self._axes[kind] = self._by_dyeing(layer, layout, weights)
        return self._axes.get(kind)

    def _by_dyeing(self, layer: str, layout: Layout, weights: Weights) -> int | None:
        """The weights of one feature are made NaN, and the output shows where that one goes."""
        parameters = weights.module._parameters
        shares: list[float] = []

        def see(_: str, output: Any) -> None:
            dyed = layout.samples_first(output, self._probe.batch.size)[0].isnan()
            for axis in range(dyed.ndim):
                along = dyed.movedim(axis, 0).reshape(dyed.shape[axis], -1).any(1)
                shares.append(float(along.float().mean()))

        with self._probe.network.restoring(), contextlib.suppress(Exception):
            parameters[weights.name] = parameters[weights.name].detach().clone()
            parameters[weights.name].select(weights.axis, 0).fill_(math.nan)
            self._probe.network.run(self._probe.batch.inputs, [layer], see)
        confined = [axis for axis, share in enumerate(shares, start=1) if 0 < share <= 0.5]
        return confined[0] if len(confined) == 1 else None

    def _by_cropping(self, layouts: Mapping[str, Layout]) -> None:
        """For an input without a mask. A model takes fewer positions, but never fewer features."""
        inputs = self._probe.batch.inputs
        key = next((k for k, v in inputs.items() if getattr(v, "ndim", 0) > 1), 0)
        shape = getattr(inputs.get(key), "shape", ())
        found = []
        for kept in [1, len(shape) - 1] if len(shape) > 2 else [0] * bool(shape):
            halves = (slice(n if a in (0, kept) else (n + 1) // 2) for a, n in enumerate(shape))
            cropped = inputs | {key: inputs[key][tuple(halves)]}
            found.append(
                self._shapes(dataclasses.replace(self._probe.batch, inputs=cropped), layouts)
            )
        if len(taken := list(filter(None, found))) == 1:
            for layer, layout in layouts.items():
                if changed := _changed(layout, taken[0][layer]):
                    layout.features = _other_axes(layout, changed)

    def fill(self, layouts: Mapping[str, Layout], stated: Mapping[str, int]) -> None:
        """`stated` has the feature axes that the user gave, as the layers' outputs count them."""
        self._trace_tracks(layouts)
        for layer, layout in layouts.items():
            if layer in stated and len(layout.shape) > 2:
                layout.features = (_stated_axis(layer, layout, stated[layer]),)
            elif layout.tracks or len(layout.shape) <= 2:
                layout.features = _other_axes(layout, layout.tracks)
            elif (axis := self._by_weights(layer, layout)) is not None:
                layout.features = (axis,)
        if open_ := {k: layout for k, layout in layouts.items() if layout.features is None}:
            self._by_cropping(open_)
        if open_ := {k: layout for k, layout in open_.items() if layout.features is None}:
            warn(
                f"nothing in the model shows which axis of {quote_some(open_, 3)} has the "
                "features, so the last of three axes is kept, or the second of more; "
                "feature_axis settles it",
                InputWarning,
            )
        for layout in open_.values():
            layout.features = (2 if len(layout.shape) == 3 else 1,)
        self._find_added_tokens(layouts.values())

    def _find_added_tokens(self, layouts: Iterable[Layout]) -> None:
        added = sum(
            parameter.numel() // parameter.shape[-1]
            for name, parameter in self._probe.network.model.named_parameters()
            if name.rpartition(".")[2] in _ADDED_TOKENS
        )
        maps = (call.shape for call in self._probe.calls.values() if len(call.shape or ()) == 4)
        patches = {shape[2] * shape[3] for shape in maps if shape}
        for layout in layouts:
            positions = [layout.shape[a] for a in _other_axes(layout, layout.features or ())]
            if len(positions) == 1 and not layout.tracks and positions[0] - added in patches:
                layout.added_tokens = added


def _changed(layout: Layout, shape: Shape) -> list[int]:
    return [k for k, (a, b) in enumerate(zip(layout.shape, shape, strict=False)) if a != b]


def _other_axes(layout: Layout, axes: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(range(1, len(layout.shape))).difference(axes)))


def _stated_axis(layer: str, layout: Layout, axis: int) -> int:
    count = len(layout.shape) - layout.is_folded
    if not -count <= axis < count or axis % count == layout.batch:
        raise ValueError(
            f"layer {layer!r} has {count} axes, of which {layout.batch} is the batch, so the "
            f"feature axis cannot be {axis}"
        )
    return axis % count + (axis % count < layout.batch or layout.is_folded)
