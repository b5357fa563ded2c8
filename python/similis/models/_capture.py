"""A model's layers on the batches of a loader."""

from typing import Any, NamedTuple

from similis.inputs.pieces import MemoryShare
from similis.models._batches import as_batch
from similis.models._layers import Layers
from similis.models._loaders import NO_BATCHES, as_batches, count_of, in_stored_order, with_progress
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
    """Run a PyTorch model on some batches, and return what each layer gives for each sample.

    The model runs in evaluation mode without gradients, and is left as it was. A sample's rows are
    those that it gives alone, however the batches are padded. The result can go straight into
    `similis.pairwise`.

    Args:
        model: Any `torch.nn.Module`, also a compiled or parallel one.
        batches: A data loader or a list of batches; or one tensor, array or dict, which is one
            batch. A batch is a tensor with the samples first, a tuple of the input and perhaps its
            mask and labels, or a dict of the model's keywords.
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
        seed: For a model that draws random numbers.
        memory_limit: In bytes, or a text such as "2GB". Beyond a part of it, rows go to scratch
            files.
        progress: True for a bar, or a function that gets the share done.

    Returns:
        A dict with a NumPy array of samples × features for each layer. Where the rows are tokens or
        words, each has its sample as its group.

    Raises:
        ValueError: There is no batch, or a batch has no axis for its samples. A layer is unknown,
            does not run, has no row for each sample, or changes its width between batches. The
            pooling is invalid. Errors of the model itself pass through unchanged.
        ImportError: PyTorch is not installed.

    Warns:
        InputWarning: The loader shuffles, so it is read in the order of its data set; or nothing
            shows which axis has the features.
        UserWarning: A sample's output depends on the rest of its batch, or on chance.

    Examples:
        Eight channels at 7 × 7 places give 392 features, or 8 once the places are averaged.

        >>> import similis, torch
        >>> model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.ReLU())
        >>> images = torch.rand(5, 3, 9, 9)
        >>> similis.models.capture(model, images)["1"].shape
        (5, 392)
        >>> similis.models.capture(model, images, pool="mean")["1"].shape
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
    """A layer that can be recorded, as `list_layers` describes it.

    Attributes:
        name: What to write in `layers=` to choose it.
        shape: The shape of its output for one sample, before any pooling.
        is_default: Whether it is recorded when no layers are named.

    Examples:
        >>> import similis, torch
        >>> model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3))
        >>> (layer,) = similis.models.list_layers(model, torch.rand(5, 3, 9, 9))
        >>> layer.name, layer.shape, layer.is_default
        ('0', (8, 7, 7), True)
    """

    name: str
    shape: tuple[int, ...]
    is_default: bool


def list_layers(model: Any, batches: Any) -> list[LayerShape]:
    """List the layers of a PyTorch model that can be recorded, with their names and shapes.

    Those are the modules that run and give a row for each sample. The calls of a module that runs
    twice are "name#0" and "name#1".

    Args:
        model: Any `torch.nn.Module`.
        batches: A tensor, a data loader, or whatever else `capture` takes. Only the first samples
            of the first batch are run.

    Returns:
        A `LayerShape` for each layer, in the order in which they end. A block thus follows its
        parts.

    Raises:
        ValueError: The model is no module, there is no batch, or it has no axis for its samples.
        ImportError: PyTorch is not installed.

    Examples:
        >>> import similis, torch
        >>> from torch import nn
        >>> model = nn.Sequential(nn.Sequential(nn.Linear(4, 8), nn.ReLU()), nn.Linear(8, 2))
        >>> for layer in similis.models.list_layers(model, torch.rand(5, 4)):
        ...     print(layer)
        LayerShape(name='0.0', shape=(8,), is_default=False)
        LayerShape(name='0.1', shape=(8,), is_default=False)
        LayerShape(name='0', shape=(8,), is_default=True)
        LayerShape(name='1', shape=(2,), is_default=True)
    """
    network = Network(model)
    if (first := next(iter(as_batches(batches)), None)) is None:
        raise ValueError(NO_BATCHES)
    probe = Probe(network, as_batch(first, network), None)
    defaults = {probe.call_name(layer) for layer in probe.default_layers()}
    names = {k: f"{k}#0" if f"{k}#1" in probe.calls else k for k in probe.calls if k}
    return [
        LayerShape(layer, probe.layout(layer).shape[1:], name in defaults)
        for name, layer in names.items()
        if probe.has_samples(layer)
    ]
