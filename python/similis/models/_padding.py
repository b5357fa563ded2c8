"""Which positions of a layer are real, once the model has changed the length of its input."""

import contextlib
from collections.abc import Iterator
from typing import Any

from similis.models._batches import MAIN, Batch
from similis.models._network import Network, torch
from similis.models._probe import Layout


class UnknownPaddingError(ValueError):
    """Some positions of a layer may be padding, and nothing says which."""


class Padding:
    """The masks of one pass. Each convolution and embedding gives that of its own length."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._masks = {(name, t.mask.shape[1]): t.mask for name, t in batch.tracks.items()}
        self._given = set(self._masks)

    def _convolved(self, module: Any, given: Any, output: Any) -> None:
        mask = self._masks.get((MAIN, given[0].shape[-1])) if given else None
        if mask is None or (MAIN, output.shape[-1]) in self._masks or not mask[:, 0].all():
            return
        margin = 0 if isinstance(module.padding, str) else module.padding[0]
        reach = module.dilation[0] * (module.kernel_size[0] - 1) + 1
        lengths = (mask.sum(1, keepdim=True) + 2 * margin - reach) // module.stride[0] + 1
        self._masks[MAIN, output.shape[-1]] = torch.arange(output.shape[-1]) < lengths

    def _embedded(self, module: Any, given: Any, output: Any) -> None:
        """Longformer and its kin pad the tokens further, to whole windows."""
        inputs, mask = self._batch.inputs, self._batch.tracks[MAIN].mask
        ids, length = inputs.get("input_ids", inputs.get(0)), mask.shape[1]
        if ids is None or not given or given[0].ndim != 2 or given[0].shape[1] <= length:
            return
        if torch.equal(given[0][:, :length].cpu(), ids.cpu()):
            longer = torch.nn.functional.pad(mask, (0, given[0].shape[1] - length))
            self._masks[MAIN, longer.shape[1]] = longer

    @contextlib.contextmanager
    def following(self, network: Network) -> Iterator[None]:
        track = self._batch.tracks.get(MAIN)
        with contextlib.ExitStack() as hooks:
            for module in network.embeddings if track else ():
                hooks.enter_context(module.register_forward_hook(self._embedded))
            for module in network.convolutions if track and not track.mask.all() else ():
                hooks.enter_context(module.register_forward_hook(self._convolved))
            yield

    def along(self, layer: str, layout: Layout, axis: int, length: int) -> tuple[str, Any]:
        """The track that an axis runs along, and its mask; None if all its positions are real."""
        name = layout.tracks.get(axis, MAIN)
        follows = axis in layout.tracks or not (layout.is_traced or length == 1)
        if (name, length) in self._masks and (follows or (name, length) not in self._given):
            return name, self._masks[name, length]
        if follows and name in self._batch.tracks and not self._batch.tracks[name].mask.all():
            raise UnknownPaddingError(
                f"layer {layer!r} has {length} positions where the mask has "
                f"{self._batch.tracks[name].mask.shape[1]}, and nothing shows which are padding; "
                "give batches without padding"
            )
        return name, None
