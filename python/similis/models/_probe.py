"""Which layers run, and where their samples lie, from passes of two and of three samples."""

import collections
import contextlib
import dataclasses
import functools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from similis.models._batches import DECODER, Batch
from similis.models._layers import block_names, final_norms, is_composite
from similis.models._network import Network, first_tensor, torch
from similis.results.phrases import quote_some
from similis.results.warnings import warn

Shape = tuple[int, ...]


@dataclasses.dataclass
class Layout:
    """The axes of a layer. All but `batch` are counted after `samples_first`.

    Attributes:
        is_folded: The batch axis holds several rows of each sample, such as its windows.
        features: None until they are asked for. The other axes are positions.
        tracks: The sequence that each axis of positions runs along, if it is known to.
        is_traced: Whether a pass of another length has shown all that follows the main sequence.
        added_tokens: How many class and register tokens precede the patches.
    """

    batch: int
    is_folded: bool
    shape: Shape
    features: tuple[int, ...] | None = None
    tracks: dict[int, str] = dataclasses.field(default_factory=dict)
    is_traced: bool = False
    added_tokens: int = 0

    def samples_first(self, output: Any, count: int | None) -> Any:
        if count == 1 and output.ndim + self.is_folded == len(self.shape) - 1:
            output = output.unsqueeze(self.batch)  # the model squeezes it away
        if self.is_folded:
            output = output.unflatten(self.batch, (count, -1))
        return output.movedim(self.batch, 0)


class Weights(NamedTuple):
    """A module's parameter, its axis with an entry for each feature, and the module's output."""

    module: Any
    name: str
    axis: int
    output: Shape


class _Call(NamedTuple):
    """`last` are the weights that were applied most recently."""

    shape: Shape | None
    last: Weights | None


def _weights_of(module: Any, output: Shape) -> Weights | None:
    nn = torch.nn
    for name in ("bias", "weight"):
        if (parameter := module._parameters.get(name)) is None:
            continue
        if parameter.ndim == 1 or isinstance(module, nn.Linear | nn.Conv1d | nn.Conv2d | nn.Conv3d):
            return Weights(module, name, 0, output)
        if isinstance(module, nn.Embedding):
            return Weights(module, name, 1, output)
    return None


def _refuse_lone_sample(module: Any, given: Any, batch: Batch) -> None:
    """PyTorch's layers also take one sample, whose first axis would then pass for the samples."""
    nn, first = torch.nn, first_tensor(given)
    if first is None or not isinstance(module, nn.Linear | nn.Conv1d | nn.Conv2d | nn.Conv3d):
        return
    shapes = [getattr(value, "shape", None) for value in batch.inputs.values()]
    if first.ndim == 1 + len(getattr(module, "kernel_size", ())) and first.shape in shapes:
        raise ValueError(
            f"a batch needs a first axis for its samples, but the model takes this one, of shape "
            f"{tuple(first.shape)}, as a single sample; put a data set or a list of samples into a "
            "torch.utils.data.DataLoader"
        )


def relative_error(first: Any, second: Any) -> float:
    if first.shape != second.shape:
        return math.inf
    first, second = (x.float().nan_to_num(0, 0, 0) for x in (first, second))
    return float((first - second).norm() / second.norm().clamp(min=1e-30))


class Probe:
    """The layers of a model, as seen on the first samples of a batch.

    Attributes:
        calls: Of every module that runs, in the order in which they end, under its layer's name.
    """

    def __init__(self, network: Network, batch: Batch, layers: list[str] | None) -> None:
        self.network, self._whole = network, batch
        self._blocks = block_names(network) if layers is None else []
        self._names = {module: name for name, module in network.modules.items()}
        self._kept = {self.call_name(layer) for layer in layers or self._blocks}
        second = min(1, (batch.size or 1) - 1)
        self.batch = batch.take([0, second]) if batch.size else batch
        try:
            self.calls, self._values = self._survey(self.batch)
        except Exception:
            if network.has_decoder and DECODER not in batch.tracks:
                network.starts_decoder = True
            else:
                self.batch = batch  # it may not be divisible, as a graph is not
            self.calls, self._values = self._survey(self.batch)
        self._more = None if self.batch is batch else self._survey(batch.take([0, second, 0]))

    def call_name(self, layer: str) -> str:
        module, call = self.network.module_of(layer)
        if module not in self._names:  # a wrapper
            module = next(inner for inner in module.modules() if inner in self._names)
        return self._names[module] + f"#{call}" * bool(call)

    def _survey(self, batch: Batch) -> tuple[dict[str, _Call], dict[str, Any]]:
        calls: dict[str, _Call] = {}
        values: dict[str, Any] = {}
        counts: collections.Counter[str] = collections.Counter()
        last: Weights | None = None

        def hook(name: str, module: Any, given: Any, output: Any) -> None:
            nonlocal last
            if last is None:
                _refuse_lone_sample(module, given, batch)
            layer = name + f"#{counts[name]}" * bool(counts[name])
            counts[name] += 1
            output = first_tensor(output)
            shape = None if output is None else tuple(output.shape)
            last = (_weights_of(module, shape) if shape else None) or last
            calls[layer] = _Call(shape, last)
            if layer in self._kept and shape:
                values[layer] = output.to("cpu", copy=True)

        with contextlib.ExitStack() as hooks:
            for name, module in self.network.modules.items():
                if not isinstance(module, torch.jit.ScriptModule):
                    hooks.enter_context(module.register_forward_hook(functools.partial(hook, name)))
            self.network.run(batch.inputs, [], lambda *_: None)
        return calls, values

    def default_layers(self) -> list[str]:
        """Of an encoder and a decoder that is given no input, the encoder's."""
        modules = self.network.modules
        blocks = [name for name in self._blocks if name in self.calls]
        if self.network.has_decoder and DECODER not in self._whole.tracks:
            blocks = [name for name in blocks if "decoder" not in name.split(".")]
        ran = [layer.partition("#")[0] for layer in self.calls]
        wanted = {*blocks, *final_norms(modules, blocks, ran)}
        found = [
            f"{name}#0" if f"{layer}#1" in self.calls and is_composite(modules[name]) else layer
            for layer, name in zip(self.calls, ran, strict=True)
            if name in wanted and self.has_samples(layer)
        ]
        return found or [""]

    def has_samples(self, layer: str) -> bool:
        return self._axis_of_samples(self.call_name(layer)) is not None

    def _axis_of_samples(self, name: str) -> int | None:
        if (shape := self.calls[name].shape) is None:
            return None
        if self._more is None:
            return 0 if self.batch.size in (None, shape[0]) else None
        other = self._more[0].get(name, _Call(None, None)).shape or ()
        changed = [k for k, (a, b) in enumerate(zip(shape, other, strict=False)) if a != b]
        is_one = len(shape) == len(other) and len(changed) == 1
        return changed[0] if is_one and 3 * shape[changed[0]] == 2 * other[changed[0]] else None

    def layout(self, layer: str) -> Layout:
        """As yet without its features."""
        name = self.call_name(layer)
        if name not in self.calls:
            raise ValueError(f"layer {layer!r} does not run in a pass; choose one of its parts")
        if "#" not in layer and f"{name}#1" in self.calls:
            raise ValueError(
                f"layer {layer!r} runs more than once in a pass; choose one that holds it, or one "
                f"call, such as '{layer}#0' for the first"
            )
        shape, axis = self.calls[name].shape, self._axis_of_samples(name)
        if shape is None or axis is None:
            raise ValueError(
                f"layer {layer!r} gives no tensor with a row for each sample; list_layers "
                "(--list-layers) shows those that do"
            )
        is_folded = self._more is not None and shape[axis] > 2
        rest = [*shape[:axis], *[shape[axis] // 2] * is_folded, *shape[axis + 1 :]]
        return Layout(axis, is_folded, (2 if is_folded else shape[axis], *rest))

    def check_independence(self, layouts: Mapping[str, Layout]) -> None:
        """A sample must give the same among two as among three, and in the last place."""
        unsteady = []
        for layer, layout in layouts.items():
            name = self.call_name(layer)
            if self._more is None or name not in self._values:
                continue
            two = layout.samples_first(self._values[name], 2)
            three = layout.samples_first(self._more[1][name], 3)
            if any(relative_error(two[k % 2], three[k]) > 0.05 for k in range(3)):
                if layout.is_folded:
                    raise ValueError(
                        f"layer {layer!r} mixes the samples along its batch axis, so its rows "
                        "cannot be told apart; choose another layer"
                    )
                unsteady.append(layer)
        if unsteady:
            warn(
                f"what {quote_some(unsteady, 3)} gives for a sample depends on the rest of its "
                "batch, or on chance. If the model takes its sequences first, wrap it so that it "
                "takes the samples first",
                UserWarning,
            )
