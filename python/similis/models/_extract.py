"""From a model and its stimuli to labelled layers, in memory or in a file."""

import contextlib
import contextvars
import tempfile
import wave
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from similis import _core
from similis.inputs.extracted import describe_rows
from similis.inputs.labels import LabelledArray
from similis.inputs.pieces import MemoryShare
from similis.io.arrays import load
from similis.io.files import PathLike, check_target, extra
from similis.io.formats.safetensors_files import check_labels, save_layers
from similis.io.spool import Spool
from similis.models._capture import LayerShape, list_layers
from similis.models._layers import Layers, as_patterns, matching
from similis.models._network import Network
from similis.models._pooling import FeatureAxis, Pool, Pooling
from similis.models._preprocess import Batches
from similis.models._pretrained import Pretrained
from similis.models._recorder import Recorder, rows_of
from similis.models._stimuli import Kind, Source, Stimuli, read_stimuli
from similis.models._store import Store
from similis.results.phrases import quote_some
from similis.run.options import Progress, RunOptions, check_count, reporter

# Texts of like length run together, which spares most of the padding. So many batches are sorted
# at a time, where a text gives one short row.
_BATCHES_SORTED = 8


def _part_to_run(model: Any, layers: list[str] | None) -> Any:
    """Of an encoder and a decoder the encoder, unless a layer outside it is named."""
    network = Network(model)
    if not (network.has_decoder and hasattr(network.model, "get_encoder")):
        return model
    encoder = Network(network.model.get_encoder())
    return encoder.model if all(matching(encoder, name) for name in layers or ()) else model


def _moved(model: Any, device: str | None) -> Any:
    try:
        return model if device is None else model.to(device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"the device {device} cannot be used: {error}") from error


def _check_loaded(pretrained: Pretrained, recorder: Recorder) -> None:
    used = {id(v) for m in recorder.used for v in (*m._parameters.values(), *m._buffers.values())}
    if random := [name for name, value in pretrained.unloaded.items() if id(value) in used]:
        raise ValueError(
            f"the weights of {pretrained.name or 'the model'} lack {quote_some(random, 3)}, or "
            "have other shapes, so these layers would be random"
        )


def extract(
    model: Any,
    *,
    texts: Source = None,
    images: Source = None,
    audio: Source = None,
    out: PathLike | None = None,
    layers: Layers = None,
    pool: Pool = "mean",
    special_tokens: bool = True,
    feature_axis: FeatureAxis = None,
    text_column: str | None = None,
    label_column: str | None = None,
    weights: PathLike | None = None,
    preprocess: Any = None,
    batch_size: int = 16,
    device: str | None = None,
    seed: int = 0,
    memory_limit: float | str | None = None,
    progress: Progress = None,
) -> Mapping[str, NDArray[Any]]:
    """Run a model on texts, images or sounds, and return its layers with a label for each row.

    It loads a pretrained model by name, prepares the stimuli as that model expects, and pools each
    layer. A model that is not yet on this computer is downloaded. Code that comes with a model is
    never run. For tensors that are already prepared, use `capture`.

    Args:
        model: A Hugging Face model's name or folder, with "@revision" if need be; "timm/NAME";
            "torchvision/NAME"; or a `torch.nn.Module`. Of an encoder and a decoder, the encoder is
            taken unless a layer outside it is named.
        texts: A file with a text on each line, a table, a list of texts, or a dict of them by
            label. Give exactly one of `texts`, `images` and `audio`.
        images, audio: A folder, a list of files, or a dict of files by label.
        out: A .safetensors file, to which the rows go as they come. It appears only when whole.
        layers: One or more names from `list_layers`, or globs such as "h.*". The default is every
            block of every stage, and the normalisation after the last.
        pool: How a layer's positions (tokens, or places in an image) become rows: "flatten",
            "mean", "first" or "last"; "tokens" or "words", which make each of them a row; a
            function of the output, and of its mask if it takes two arguments; or a dict of these
            by layer. Padding never counts.
        special_tokens: Whether tokens such as [CLS], or a vision transformer's class token, count.
        feature_axis: The axis of a layer's output that pooling keeps, or a dict by layer. By
            default a few trial passes find it.
        text_column, label_column: The columns of a table that hold the texts and their labels.
            Its other columns are kept, to group rows by.
        weights: A checkpoint (.safetensors or .pt) whose weights replace the model's.
        preprocess: A Hugging Face tokenizer, image processor or feature extractor, or a function
            from a PIL image to a tensor. The default is the model's own.
        batch_size: How many stimuli run at once. It changes the speed and memory, not the rows.
        device: Where the model is moved to, such as "cuda".
        seed: For a model that draws random numbers.
        memory_limit: In bytes, or a text such as "2GB". Beyond a part of it, rows go to scratch
            files.
        progress: True for a bar, or a function that gets the share done.

    Returns:
        An array for each layer, whose `samples` are the labels of its rows. With `out`, it is what
        `similis.load` gives for that file.

    Raises:
        ValueError: The model or a stimulus cannot be read, or the model takes another kind of
            stimulus. A layer is unknown, or its weights are missing from the files. The pooling
            is invalid, or the device cannot be used.
        OSError: A file or folder does not exist, or `out` cannot be written.
        ImportError: A package of the `torch` extra is not installed.

    Warns:
        SkippedWarning: Some texts or sounds were too long for the model, and were cut.
        InputWarning: A table's column was taken as the labels, or nothing shows which axis has the
            features.

    Examples:
        A pretrained model needs only its name, as in
        `extract("timm/resnet18.a1_in1k", images="photos")`. Your own also needs `preprocess`:

        >>> import PIL.Image, similis, torch
        >>> from torchvision.transforms import ToTensor
        >>> for colour in ("red", "blue"):
        ...     PIL.Image.new("RGB", (9, 9), colour).save(f"{colour}.png")
        >>> model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3))
        >>> layers = similis.models.extract(model, images=".", preprocess=ToTensor())
        >>> layers["0"].shape, layers["0"].samples
        ((2, 8), ['blue.png', 'red.png'])
    """
    if out is not None:
        check_target(out, [".safetensors"])
    pooling, size = (
        Pooling(pool, special_tokens, feature_axis),
        check_count(batch_size, "batch_size", 1),
    )
    share = MemoryShare.under(RunOptions(memory_limit=memory_limit).limit)
    stimuli = read_stimuli(texts, images, audio, text_column, label_column)
    if out is not None:
        check_labels(stimuli.labels)
    pretrained = Pretrained(model, weights)
    preprocess = pretrained.preprocessor(stimuli.kind) if preprocess is None else preprocess
    named = None if layers is None else as_patterns(layers)
    module = _moved(_part_to_run(pretrained.module, named), device)
    recorder = Recorder(module, named, pooling, check_count(seed, "seed"))
    pools = {
        k for k in (pool.values() if isinstance(pool, Mapping) else [pool]) if isinstance(k, str)
    }
    is_sorted = stimuli.kind == "texts" and pool in ("mean", "first", "last")
    read = size * _BATCHES_SORTED if is_sorted else size
    batches = Batches(stimuli, preprocess, recorder.network, read, pools, special_tokens)
    store = Store(share)
    with reporter(progress) as report, contextlib.ExitStack() as files:
        spool = None if out is None else files.enter_context(Spool(out))
        for batch in batches:
            if not recorder.pools:
                recorder.prepare(batch, "mean")
                _check_loaded(pretrained, recorder)
            found = recorder.run(batch, size)
            if spool is None:
                store.append(found)
            else:
                store.places.append(found)
                spool.append(rows_of(found))
            if report:
                report(recorder.samples / len(stimuli.items))
        name = pretrained.name + f" with the weights {Path(weights or '').name}" * bool(weights)
        origin = recorder.origin(name, batches.tell_cuts())
        names = {
            k: batches.words if v == "words" else batches.tokens for k, v in recorder.pools.items()
        }
        parts = store.places.parts(recorder.samples, names)
        if out is not None and spool is not None:
            about = {"model": origin.model, "similis_version": _core.version()}
            about["pool"] = pool if isinstance(pool, str) else origin.pooling
            save_layers(out, spool.layers, stimuli.labels, about, stimuli.design, parts, origin)
            # Outside a command's ledger, which would take this for overwriting an input.
            return contextvars.Context().run(load, out)
    own = {layer: parts.get(layer) for layer in recorder.pools}
    described = describe_rows(stimuli.labels, stimuli.design, own, origin)
    return {k: LabelledArray.of(rows, *described[k]) for k, rows in store.arrays().items()}


@contextlib.contextmanager
def _example(kind: Kind) -> Iterator[Stimuli]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "example")
        if kind == "images":
            image = extra("PIL.Image", "torch", "reading images").linear_gradient("L")
            image.save(path, "png")
        if kind == "audio":
            with wave.open(str(path), "wb") as sound:
                sound.setparams((1, 2, 16000, 0, "NONE", ""))
                sound.writeframes(bytes(range(250)) * 128)
        yield Stimuli(kind, ["example"], ["This is an example." if kind == "texts" else path])


def layers_of(model: Any, stimuli: Stimuli | None, weights: PathLike | None) -> list[LayerShape]:
    """What `extract` could record, on the first stimulus; or on an example of each kind."""
    pretrained = Pretrained(model, weights)
    module = _part_to_run(pretrained.module, None)
    found: dict[str, LayerShape] = {}
    for kind in [stimuli.kind] if stimuli else pretrained.kinds or ["texts"]:
        with contextlib.nullcontext(stimuli) if stimuli else _example(kind) as shown:
            batches = Batches(shown, pretrained.preprocessor(kind), Network(module), 1, set())
            found |= {layer.name: layer for layer in list_layers(module, batches)}
    return list(found.values())
