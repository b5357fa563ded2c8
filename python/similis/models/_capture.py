"""Recording layers while a model runs."""

import difflib
import fnmatch
import functools
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import NDArray

from similis.inputs.pieces import GrowingRows, MemoryShare
from similis.io.files import extra
from similis.models._pooling import Pool, check_pool, pool_output
from similis.run.options import RunOptions

Layers = str | Iterable[str] | None
Rows = dict[str, NDArray[Any]]


def _default_layers(torch: Any, model: Any) -> list[str]:
    """The blocks of a transformer, which are its longest list of modules; or else the children."""
    lists = [
        (name, module)
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.ModuleList)
    ]
    prefix, parent = max(lists, key=lambda found: len(found[1]), default=("", model))
    return [f"{prefix}.{name}".lstrip(".") for name, _ in parent.named_children()] or [""]


def _choose_layers(modules: Mapping[str, Any], layers: str | Iterable[str]) -> list[str]:
    chosen: list[str] = []
    for pattern in [layers] if isinstance(layers, str) else layers:
        # A star stays within one level, so that h.* is the blocks and not all that they hold.
        found = [
            name
            for name in modules
            if name == pattern
            or (
                name
                and name.count(".") == pattern.count(".")
                and fnmatch.fnmatchcase(name, pattern)
            )
        ]
        if not found:
            near = difflib.get_close_matches(pattern, [name for name in modules if name], 5, 0)
            raise ValueError(
                f"the model has no layer {pattern!r}; the nearest are {', '.join(near)}"
            )
        chosen += found
    if not chosen:
        raise ValueError("no layer is given")
    return list(dict.fromkeys(chosen))


class Recorder:
    """Runs a model on one batch at a time. Between batches, the model is as its owner left it."""

    def __init__(
        self, model: Any, layers: Layers, pool: Pool | None, feature_axis: int | None
    ) -> None:
        self._torch = extra("torch", "torch", "similis.models")
        if not isinstance(model, self._torch.nn.Module):
            raise ValueError(f"the model must be a torch.nn.Module, not a {type(model).__name__}")
        check_pool(pool)
        self._model, self._pool, self._feature_axis = model, pool, feature_axis
        self._modules = dict(model.named_modules())
        self.names = _choose_layers(
            self._modules, _default_layers(self._torch, model) if layers is None else layers
        )
        self._like = next(itertools.chain(model.parameters(), model.buffers()), None)
        self._widths: dict[str, tuple[int, ...]] = {}

    def _placed(self, value: Any) -> Any:
        if hasattr(value, "__array_interface__"):
            value = self._torch.as_tensor(value)
        if self._like is None or not isinstance(value, self._torch.Tensor):
            return value
        converts = value.is_floating_point() and self._like.is_floating_point()
        return value.to(self._like.device, self._like.dtype if converts else None)

    def _record(
        self, name: str, mask: Any, rows: Rows, module: Any, given: Any, output: Any
    ) -> None:
        if name in rows:
            raise ValueError(
                f"layer {name!r} runs more than once in a pass; choose one that holds it"
            )
        while isinstance(output, tuple | list | Mapping) and len(output):
            output = next(iter(output.values() if isinstance(output, Mapping) else output))
        if not isinstance(output, self._torch.Tensor) or output.ndim == 0:
            raise ValueError(f"layer {name!r} gives no tensor with a row for each sample")
        wide = output if output.dtype == self._torch.float64 else output.float()
        # A copy, since the next layer may work in place.
        rows[name] = (
            pool_output(wide, name, self._pool, mask, self._feature_axis).numpy(force=True).copy()
        )

    def run(self, batch: Any) -> Rows:
        inputs = batch[0] if isinstance(batch, tuple | list) else batch
        keywords = (
            {k: self._placed(v) for k, v in inputs.items() if k not in ("labels", "label")}
            if isinstance(inputs, Mapping)
            else {}
        )
        arguments = [] if isinstance(inputs, Mapping) else [self._placed(inputs)]
        rows: Rows = {}
        modes = {module: module.training for module in self._modules.values()}
        hooks = [
            self._modules[name].register_forward_hook(
                functools.partial(self._record, name, keywords.get("attention_mask"), rows)
            )
            for name in self.names
        ]
        try:
            self._model.eval()
            with self._torch.no_grad():
                self._model(*arguments, **keywords)
        finally:
            for hook in hooks:
                hook.remove()
            for module, training in modes.items():
                module.training = training
        self._check(
            rows,
            next((len(v) for v in [*arguments, *keywords.values()] if getattr(v, "ndim", 0)), None),
        )
        return {name: rows[name] for name in self.names}

    def _check(self, rows: Rows, samples: int | None) -> None:
        for name in self.names:
            if name not in rows:
                raise ValueError(f"layer {name!r} does not run in a pass; choose one of its parts")
            if samples not in (None, len(rows[name])):
                raise ValueError(
                    f"layer {name!r} gives {len(rows[name])} rows for {samples} samples; its "
                    "first axis must be the batch"
                )
            if self._widths.setdefault(name, rows[name].shape[1:]) != rows[name].shape[1:]:
                raise ValueError(
                    f"the width of layer {name!r} differs between batches; pad to one length, "
                    "or use pool='mean'"
                )


class Store:
    """The rows of some layers so far."""

    def __init__(self, names: list[str], share: MemoryShare) -> None:
        self._layers = {name: GrowingRows(share) for name in names}
        self.count = 0

    def append(self, rows: Rows) -> None:
        for name, layer in self._layers.items():
            layer.append(rows[name])
        self.count = layer.count

    def finish(self) -> Rows:
        if self.count == 0:
            raise ValueError("there are no batches")
        return {name: layer.finish() for name, layer in self._layers.items()}


def as_batches(batches: Any) -> Iterable[Any]:
    """One tensor or one dict is one batch."""
    return [batches] if hasattr(batches, "shape") or isinstance(batches, Mapping) else batches


def capture(
    model: Any,
    batches: Any,
    layers: Layers = None,
    *,
    pool: Pool | None = None,
    feature_axis: int | None = None,
    memory_limit: float | str | None = None,
) -> Rows:
    """Run a model in evaluation mode, and return each layer's outputs as samples × features.

    Args:
        batches: A data loader, or any iterable. A batch is a tensor, a tuple that starts with the
            input, or a dict of the model's keywords.
        layers: Names from `named_modules`, or globs such as "h.*". The default is the blocks of a
            transformer, or else the model's children.
        pool: What becomes of tokens or positions: "flatten", "mean", "first" or "last". All honour
            a batch's `attention_mask`. The default is "mean" with a mask, and "flatten" without.
        feature_axis: The axis that pooling keeps. By default the last of three, or else the second.
        memory_limit: Beyond a part of this, rows go to memory-mapped scratch files.
    """
    recorder = Recorder(model, layers, pool, feature_axis)
    store = Store(recorder.names, MemoryShare.under(RunOptions(memory_limit=memory_limit).limit))
    for batch in as_batches(batches):
        store.append(recorder.run(batch))
    return store.finish()
