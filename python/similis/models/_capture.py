"""A model's layers on the batches of a loader."""

from typing import Any, NamedTuple

from similis.inputs.pieces import MemoryShare
from similis.models._batches import as_batch
from similis.models._layers import Layers
from similis.models._loaders import as_batches, count_of, in_stored_order, with_progress
from similis.models._network import Network
from similis.models._pooling import FeatureAxis, Pool, Pooling
from similis.models._probe import Probe
from similis.models._recorder import Recorder
from similis.models._store import Rows, Store
from similis.run.options import Progress, RunOptions, check_count, reporter


def capture(
    model: Any,
    batches: Any,
    layers: Layers = None,
    *,
    pool: Pool | None = None,
    special_tokens: bool = True,
    feature_axis: FeatureAxis = None,
    seed: int = 0,
    memory_limit: float | str | None = None,
    progress: Progress = None,
) -> Rows:
    """Run a model in evaluation mode, and return each layer's outputs as samples × features.

    A sample's rows are those that it gives alone, however the batches are padded.

    Args:
        model: Any `torch.nn.Module`, also a compiled or parallel one.
        batches: A data loader, or any iterable. A batch is a tensor, a tuple of the input and
            perhaps its mask and labels, or a dict of the model's keywords. A loader that shuffles
            is read in the order of its data set.
        layers: Names from `named_modules`, or globs such as "h.*". The default is every block of
            every stage, and the normalisation after the last.
        pool: What becomes of tokens or positions: "flatten", "mean", "first" or "last"; "tokens"
            or "words", which make each of them a row; a function of the output, and of its mask
            if it takes two arguments; or a dict of these by layer. Padding never counts. The
            default is "mean" with a mask, and "flatten" without.
        special_tokens: Whether tokens such as [CLS], or a vision transformer's class token, count.
        feature_axis: The axis that pooling keeps, or a dict by layer. By default a probe finds it.
        seed: For a model that draws random numbers.
        memory_limit: Beyond a part of this, rows go to memory-mapped scratch files.
        progress: True for a bar, or a function that gets the share done.

    Returns:
        An array for each layer. Tokens and words have their sample as their group.

    Raises:
        ValueError: A layer is unknown, does not run, or has no row for each sample.

    Examples:
        >>> import similis, torch
        >>> model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.ReLU())
        >>> similis.models.capture(model, torch.rand(5, 3, 9, 9), "1", pool="mean")["1"].shape
        (5, 8)
    """
    pooling = Pooling(pool, special_tokens, feature_axis)
    recorder = Recorder(model, layers, pooling, check_count(seed, "seed"))
    store = Store(MemoryShare.under(RunOptions(memory_limit=memory_limit).limit))
    batches = in_stored_order(batches)
    with reporter(progress) as report:
        for batch in with_progress(batches, count_of(batches), report):
            store.append(recorder.run(batch))
    return store.finish(recorder.samples)


class LayerShape(NamedTuple):
    """A layer that can be recorded.

    Attributes:
        shape: Of its output for one sample.
        is_default: Whether it is recorded when no layers are named.

    Examples:
        >>> from similis.models import LayerShape
        >>> LayerShape("h.0", (5, 768), True).shape
        (5, 768)
    """

    name: str
    shape: tuple[int, ...]
    is_default: bool


def list_layers(model: Any, batches: Any) -> list[LayerShape]:
    """The layers of a model that give a row for each sample, in the order in which they end.

    Args:
        model, batches: As in `capture`. Only the first samples of the first batch are run.

    Returns:
        The name and shape of each. The calls of a module that runs twice are "name#0", "name#1".

    Raises:
        ValueError: There is no batch.

    Examples:
        >>> import similis, torch
        >>> model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3))
        >>> similis.models.list_layers(model, torch.rand(5, 3, 9, 9))
        [LayerShape(name='0', shape=(8, 7, 7), is_default=True)]
    """
    network = Network(model)
    if (first := next(iter(as_batches(batches)), None)) is None:
        raise ValueError("there are no batches")
    probe = Probe(network, as_batch(first, network), None)
    defaults = {probe.call_name(layer) for layer in probe.default_layers()}
    names = {k: f"{k}#0" if f"{k}#1" in probe.calls else k for k in probe.calls if k}
    return [
        LayerShape(layer, probe.layout(layer).shape[1:], name in defaults)
        for name, layer in names.items()
        if probe.has_samples(layer)
    ]
