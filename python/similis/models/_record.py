"""Recording from the passes that a user's own code makes, as in training."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from similis.inputs.pieces import MemoryShare
from similis.models._batches import Batch, batch_of_call
from similis.models._layers import Layers
from similis.models._network import torch, uncompiled
from similis.models._pooling import FeatureAxis, Pool, Pooling
from similis.models._recorder import Recorded, Recorder, as_numpy
from similis.models._store import Store
from similis.run.options import RunOptions


class Recording(Mapping[str, Any]):
    """The rows that `record` has seen so far, as a mapping from each layer's name to its array.

    `record` makes it. It grows with every pass of the model, until `take` or `clear` empties it.
    Reading a layer of an empty recording raises a ValueError.

    Args:
        recorder: What watches the model and pools its layers.
        gradients: Whether the rows are tensors that keep their graph, and not NumPy arrays.
        memory_limit: In bytes, or 0 for the default.

    Examples:
        >>> import similis, torch
        >>> model = torch.nn.Sequential(torch.nn.Linear(4, 3))
        >>> with similis.models.record(model) as recording:
        ...     _ = model(torch.rand(100, 4))
        ...     recording.clear()
        ...     _ = model(torch.rand(5, 4))
        >>> recording
        <Recording: 1 layers of 5 samples>
        >>> recording.take()["0"].shape
        (5, 3)
        >>> len(recording)
        0
    """

    def __init__(self, recorder: Recorder, gradients: bool, memory_limit: int) -> None:
        self._recorder, self._gradients, self._limit = recorder, gradients, memory_limit
        self._hooks = contextlib.ExitStack()
        self._is_probing = False
        self.clear()

    def clear(self) -> None:
        """Forget the rows so far."""
        self._store = Store(MemoryShare.under(self._limit))
        self._tensors: list[Recorded] = []
        self._rows: dict[str, Any] | None = None
        self._recorder.samples = 0

    def take(self) -> dict[str, Any]:
        """Hand over the rows so far, and forget them.

        Returns:
            A dict with the rows of each layer, over all passes since the last `take` or `clear`.

        Raises:
            ValueError: The model has not been called since then.
        """
        rows = self._layers()
        self.clear()
        return rows

    def _layers(self) -> dict[str, Any]:
        if not self._recorder.samples:
            raise ValueError(
                "no pass has been recorded; call the model itself, as in model(x), in the block"
            )
        if self._rows is None:
            self._rows = (
                self._joined() if self._gradients else self._store.finish(self._recorder.samples)
            )
        return self._rows

    def _joined(self) -> dict[str, Any]:
        pad, joined = torch.nn.functional.pad, {}
        for name in self._recorder.pools:
            parts = [found[name].rows for found in self._tensors]
            width = max(rows.shape[1] for rows in parts)
            joined[name] = torch.cat([pad(rows, (0, width - rows.shape[1])) for rows in parts])
        return joined

    def __getitem__(self, layer: str) -> Any:
        return self._layers()[layer]

    def __iter__(self) -> Iterator[str]:
        return iter(self._layers())

    def __len__(self) -> int:
        return len(self._recorder.pools) if self._recorder.samples else 0

    def __repr__(self) -> str:
        return f"<Recording: {len(self)} layers of {self._recorder.samples} samples>"

    def _begin(self, model: Any, arguments: Any, keywords: Any) -> None:
        if self._is_probing:
            return
        self._hooks.close()
        recorder, found = self._recorder, Recorded()
        batch = batch_of_call(dict(enumerate(arguments)) | keywords, recorder.network)
        self._is_probing = True
        try:
            recorder.prepare(batch)
        finally:
            self._is_probing = False
        see = self._hooks.enter_context(recorder.pooling(batch, recorder.pools, found))
        kept: list[tuple[str, Any]] = []

        def see_or_keep(layer: str, output: Any) -> None:
            if self._gradients and output is not None:
                # Pooled after the pass, since a checkpointed block must do the same when rerun.
                kept.append((layer, output.clone()))
            else:
                see(layer, None if output is None else output.detach())

        def end(*_: Any) -> None:
            """From here on, layers that run again for gradient checkpointing are not seen."""
            for layer, output in kept:
                see(layer, output)
            self._hooks.close()
            self._add(batch, found)

        self._hooks.enter_context(recorder.network.watching(recorder.pools, see_or_keep))
        self._hooks.enter_context(model.register_forward_hook(end))

    def _add(self, batch: Batch, found: Recorded) -> None:
        found = self._recorder.complete(found)
        found = found if self._gradients else as_numpy(found)
        self._recorder.accept(found, batch, not batch.starts_with_padding)
        self._rows = None
        (self._tensors if self._gradients else self._store).append(found)


@contextlib.contextmanager
def record(
    model: Any,
    layers: Layers = None,
    *,
    pool: Pool | None = None,
    special_tokens: bool = True,
    feature_axis: FeatureAxis = None,
    gradients: bool = False,
    memory_limit: float | str | None = None,
) -> Iterator[Recording]:
    """Record a model's layers whenever your own code calls the model, as in a training loop.

    Use it in a `with` block, and call the model as `model(x)`: `model.forward(x)` is not seen. Your
    passes keep their mode, gradients and random numbers, so the rows include any dropout. Before
    the first pass, a few of its samples are run in evaluation mode, to find the layers' axes.

    Args:
        model: Any `torch.nn.Module`.
        layers: One or more names from `list_layers`, or globs such as "h.*". The default is every
            block of every stage, and the normalisation after the last.
        pool: How a layer's positions (tokens, or places in an image) become rows: "flatten",
            "mean", "first" or "last"; "tokens" or "words", which make each of them a row; a
            function of the output, and of its mask if it takes two arguments; or a dict of these
            by layer. Padding never counts. The default is "mean" if the batch has a mask, and
            "flatten" if not.
        special_tokens: Whether tokens such as [CLS], or a vision transformer's class token, count.
        feature_axis: The axis of a layer's output that pooling keeps, or a dict by layer. By
            default a few trial passes find it.
        gradients: Give tensors that keep their graph, for a loss, in place of NumPy arrays. Call
            `take()` in every step, so that no rows of an earlier step remain.
        memory_limit: In bytes, or a text such as "2GB". Beyond a part of it, rows go to scratch
            files.

    Yields:
        A `Recording`, with the rows of each layer over all passes.

    Raises:
        ValueError: A layer is unknown or does not run, its padding cannot be told, or its width
            changes between passes. A pass has no axis for its samples, or uses `past_key_values`.
            The model is a `DataParallel` over several devices.
        ImportError: PyTorch is not installed.

    Warns:
        InputWarning: Nothing shows which axis has the features.
        UserWarning: In evaluation mode, a sample's output depends on its batch or on chance.

    Examples:
        >>> import similis, torch
        >>> model = torch.nn.Sequential(torch.nn.Linear(4, 3), torch.nn.ReLU())
        >>> with similis.models.record(model, "0") as layers:
        ...     for batch in torch.rand(2, 5, 4):
        ...         model(batch).sum().backward()
        >>> layers["0"].shape
        (10, 3)
    """
    recorder = Recorder(model, layers, Pooling(pool, special_tokens, feature_axis))
    if isinstance(model, torch.nn.DataParallel) and len(model.device_ids) > 1:
        raise ValueError("DataParallel calls copies of the model; use DistributedDataParallel")
    recording = Recording(recorder, gradients, RunOptions(memory_limit=memory_limit).limit)
    inner = recorder.network.model
    with (
        uncompiled(),
        recording._hooks,
        inner.register_forward_pre_hook(recording._begin, with_kwargs=True),
    ):
        yield recording
