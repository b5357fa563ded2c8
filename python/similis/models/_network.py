"""A user's model: its layers' names, how it is called, and how it is watched."""

import collections
import contextlib
import functools
import inspect
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from similis.io.files import extra

Inputs = dict[int | str, Any]  # a call's arguments, by position or keyword
See = Callable[[str, Any], None]


class _Torch:
    """PyTorch, imported on first use."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(extra("torch", "torch", "similis.models"), name)


torch: Any = _Torch()


class _FinishedError(Exception):
    """Ends a pass once every wanted layer has run."""


def first_tensor(output: Any) -> Any:
    """What a module's output stands for; None if that is no tensor with an axis."""
    while isinstance(output, tuple | list | Mapping) and len(output):
        output = next(iter(output.values() if isinstance(output, Mapping) else output))
    if not isinstance(output, torch.Tensor):
        return None
    return output.to_padded_tensor(0.0) if output.is_nested else output if output.ndim else None


def _unwrapped(model: Any) -> Any:
    if isinstance(model, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        return _unwrapped(model.module)
    return _unwrapped(model._orig_mod) if "_orig_mod" in model._modules else model


def uncompiled() -> Any:
    """A context in which compiled modules run as written, since compiled code may skip hooks."""
    is_in_use = "torch._dynamo" in sys.modules
    return torch.compiler.set_stance("force_eager") if is_in_use else contextlib.nullcontext()


@contextlib.contextmanager
def _seeded(seed: int, device: Any) -> Iterator[None]:
    """The caller's own random numbers go on as if nothing had been drawn."""
    others = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(others, device_type=device.type):
        torch.default_generator.manual_seed(seed)
        for other in others:
            state = torch.Generator(other).manual_seed(seed).get_state()
            torch.get_device_module(other).set_rng_state(state, other)
        yield


def _keep_every_patch(sequence: Any, noise: Any = None) -> tuple[Any, Any, Any]:
    order = torch.arange(sequence.shape[1], device=sequence.device).repeat(len(sequence), 1)
    return sequence, torch.zeros_like(order, dtype=sequence.dtype), order


# What is set aside while a model runs: a masked autoencoder would hide patches at random, and
# nested tensors would hide the padding.
_CHANGES = {
    "ViTMAEEmbeddings": ("random_masking", _keep_every_patch),
    "TransformerEncoder": ("use_nested_tensor", False),
}


class Network:
    """A model without its wrappers.

    Attributes:
        modules: By name, as if nothing were wrapped or compiled.
        wrapped: By the names that the model as given has for them.
        core: The Hugging Face model that it is or passes its keywords to; or else itself.
    """

    def __init__(self, model: Any) -> None:
        if not isinstance(model, torch.nn.Module):
            raise ValueError(f"the model must be a torch.nn.Module, not a {type(model).__name__}")
        if isinstance(model, torch.jit.ScriptModule):
            raise ValueError("TorchScript hides a model's layers; give the module it was made from")
        self.model = _unwrapped(model)
        self.wrapped: dict[str, Any] = dict(model.named_modules())
        self.modules: dict[str, Any] = {
            name.replace("._orig_mod", "").removeprefix("_orig_mod."): module
            for name, module in self.model.named_modules()
        }
        self.core = self.model
        if inspect.getfullargspec(self.model.forward).varkw:
            cores = (m for m in self.modules.values() if "main_input_name" in dir(type(m)))
            self.core = next(cores, self.model)
        self.parameters = inspect.signature(self.core.forward).parameters
        self.kind: str = getattr(getattr(self.core, "config", None), "model_type", "")
        self.has_decoder = "decoder_input_ids" in self.parameters
        self.starts_decoder = False
        self._like = next(itertools.chain(model.parameters(), model.buffers()), torch.empty(0))
        self.convolutions = [m for m in self.modules.values() if isinstance(m, torch.nn.Conv1d)]
        self.embeddings = [m for m in self.modules.values() if isinstance(m, torch.nn.Embedding)]
        self._changes = [
            (module, *_CHANGES[type(module).__name__])
            for module in self.modules.values()
            if type(module).__name__ in _CHANGES
        ]

    def module_of(self, layer: str) -> tuple[Any, int]:
        """And which of its calls is meant, from 0; "block#2" is the third call of "block"."""
        for modules in (self.modules, self.wrapped):
            if layer in modules:
                return modules[layer], 0
        name, _, call = layer.rpartition("#")
        return self.module_of(name)[0], int(call)

    @property
    def precision(self) -> Any:
        return self._like.dtype if self._like.is_floating_point() else torch.float32

    @property
    def vocabulary_size(self) -> int:
        """0 if it is not known."""
        if hasattr(config := getattr(self.core, "config", None), "get_text_config"):
            return getattr(config.get_text_config(), "vocab_size", 0)  # type: ignore[union-attr]
        return int(self.embeddings[0].num_embeddings) if self.embeddings else 0

    def start_token(self) -> int:
        config = getattr(self.core, "config", None)
        ids = (getattr(config, key, None) for key in ("decoder_start_token_id", "pad_token_id"))
        return next((int(found) for found in ids if found is not None), 0)

    def _placed(self, value: Any) -> Any:
        if not isinstance(value, torch.Tensor) or not self._like.numel():
            return value
        converts = value.is_floating_point() and self._like.is_floating_point()
        return value.to(self._like.device, self._like.dtype if converts else None)

    def _entry(self, inputs: Inputs) -> Any:
        """A model with two towers is entered through the one that the inputs are for."""
        if not hasattr(self.model, "get_text_features"):
            return self.model
        first = inputs.get(0)
        is_text = "input_ids" in inputs or (first is not None and not first.is_floating_point())
        if not is_text:
            side = "audio" if hasattr(self.model, "get_audio_features") else "image"
            return getattr(self.model, f"get_{side}_features")
        is_both = "pixel_values" in inputs or "input_features" in inputs
        return self.model if is_both else self.model.get_text_features

    def _call(self, inputs: Inputs) -> None:
        if self.starts_decoder and "decoder_input_ids" not in inputs:
            count = len(next(v for v in inputs.values() if isinstance(v, torch.Tensor)))
            inputs = inputs | {"decoder_input_ids": torch.full((count, 1), self.start_token())}
        placed = {key: self._placed(value) for key, value in inputs.items()}
        self._entry(inputs)(
            *(value for key, value in placed.items() if isinstance(key, int)),
            **{key: value for key, value in placed.items() if isinstance(key, str)},
        )

    @contextlib.contextmanager
    def _evaluating(self) -> Iterator[None]:
        modes = {module: module.training for module in self.wrapped.values()}
        is_training = any(modes.values())
        before = [(vars(module), name, vars(module).get(name)) for module, name, _ in self._changes]
        try:
            if is_training:
                self.model.eval()
            for module, name, value in self._changes:
                vars(module)[name] = value
            with torch.no_grad(), uncompiled():
                yield
        finally:
            for attributes, name, value in before:
                attributes[name] = value
                if value is None:
                    del attributes[name]
            for module, training in modes.items() if is_training else ():
                module.training = training
            torch.clear_autocast_cache()  # its weights, cast without gradients, would train nothing

    @contextlib.contextmanager
    def watching(self, layers: Iterable[str], see: See) -> Iterator[None]:
        """For one pass. Calls see(layer, its first tensor or None) as each of these layers ends."""
        wanted: dict[Any, dict[int, list[str]]] = collections.defaultdict(dict)
        for layer in layers:
            module, call = self.module_of(layer)
            wanted[module].setdefault(call, []).append(layer)

        def hook(calls: Iterator[int], module: Any, given: Any, output: Any) -> None:
            for layer in wanted[module].get(next(calls), ()):
                see(layer, first_tensor(output))

        with contextlib.ExitStack() as hooks:
            for module in wanted:
                counted = functools.partial(hook, itertools.count())
                hooks.enter_context(module.register_forward_hook(counted))
            yield

    def run(self, inputs: Inputs, layers: Iterable[str], see: See, seed: int = 0) -> None:
        """One pass in evaluation mode, as far as the last of these layers, or whole if none."""
        waiting = set(layers)

        def see_and_stop(layer: str, output: Any) -> None:
            see(layer, output)
            waiting.remove(layer)
            if not waiting:
                raise _FinishedError

        with (
            self._evaluating(),
            _seeded(seed, self._like.device),
            self.watching(list(waiting), see_and_stop),
            contextlib.suppress(_FinishedError),
        ):
            self._call(inputs)

    @contextlib.contextmanager
    def restoring(self) -> Iterator[None]:
        """For a trial on another length: Swin and BigBird change themselves for a short input."""
        saved = [
            (state, dict(state))
            for module in self.wrapped.values()
            for state in (vars(module), module._modules, module._buffers, module._parameters)
        ]
        try:
            yield
        finally:
            for state, before in saved:
                state.clear()
                state.update(before)
