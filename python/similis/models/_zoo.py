"""Many models or checkpoints, each against every other."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from similis.inputs.adapter import as_inputs
from similis.io.arrays import load
from similis.io.formats import READERS, format_of
from similis.io.formats.listing import natural_order
from similis.models._capture import capture
from similis.models._extract import extract
from similis.models._layers import Layers
from similis.models._pooling import Pool
from similis.models._stimuli import Source
from similis.results.zoo import Zoo
from similis.run.compare import pairwise
from similis.run.job import checked_names
from similis.run.options import Progress, reporter


def _is_path(model: Any) -> bool:
    return isinstance(model, str | os.PathLike)


def _by_name(models: Any) -> dict[str, Any]:
    """A file or folder is named by the last part of its path, if that tells them all apart."""
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    if _is_path(models):
        names = natural_order(path.name for path in Path(models).iterdir() if path.name[0] != ".")
        paths = (Path(models, name) for name in names)
        models = [path for path in paths if path.is_dir() or format_of(path) in READERS]
    listed = list(models)
    whole = [os.fspath(m) if _is_path(m) else str(k) for k, m in enumerate(listed)]
    short = [Path(k).stem if format_of(Path(k)) in READERS else Path(k).name for k in whole]
    if len(set(whole)) < len(whole):
        raise ValueError(f"a model is given twice: {max(whole, key=whole.count)}")
    return dict(zip(short if len(set(short)) == len(short) else whole, listed, strict=True))


def zoo(
    models: Any,
    measures: str | Iterable[str] = "cka",
    *,
    batches: Any = None,
    texts: Source = None,
    images: Source = None,
    audio: Source = None,
    architecture: Any = None,
    layers: Layers = None,
    pool: Pool | None = None,
    extraction: Mapping[str, Any] | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Zoo:
    """Compare many models or checkpoints with each other, layer by layer and as wholes.

    Every layer is scored against every other. Each layer is then matched with the closest layer of
    each other model, and the mean score of those matches is the score of the two models.

    Args:
        models: A list, a dict by name, or a folder. Without batches or stimuli, each model is
            given by its layers, as a file, or a list or dict of arrays. With `batches` each is
            a `torch.nn.Module`, and with stimuli it is whatever `extract` takes.
        measures: One name or several.
        batches: A data loader, a list of batches or one tensor, on which `capture` runs each model.
        texts, images, audio: The stimuli on which `extract` runs each model, such as a file of
            texts or a folder of images. Give at most one.
        architecture: A model as `extract` takes it. `models` are then files of its weights.
        layers: Names or globs of the layers to record in every model. The default is every block.
        pool: How a layer's positions become rows, such as "mean". The choices and the default are
            those of `capture` with batches, and of `extract` with stimuli.
        extraction: Further keywords of `capture` or `extract`, such as `{"batch_size": 4}`.
        progress: True for a bar, or a function that gets the share done.
        **settings: Keywords of `similis.pairwise`, such as `diverged="nan"`.

    Returns:
        A `Zoo`: the best-matching layers, a score for each pair of models, their map and their
        tree.

    Raises:
        ValueError: There are fewer than two models, one is given twice, or their rows are not the
            same samples. A module has nothing to run on. A name, a file or a layer is invalid.
        OSError: A file or folder does not exist.
        MemoryLimitError: The scores cannot be computed within `memory_limit`.
        ImportError: A model must be run, and the `torch` extra is not installed.

    Warns:
        ScoreWarning: Some scores are undefined, trivial or easy to misread.

    Examples:
        Models a and b have the same two layers in another order, and c is unrelated.

        >>> import numpy as np, similis
        >>> x, y, z = np.random.default_rng(0).normal(size=(3, 50, 4))
        >>> found = similis.models.zoo({"a": [x, y], "b": [y, x], "c": [z]})
        >>> found.scores["cka"].round(1)
        array([[1. , 1. , 0.1],
               [1. , 1. , 0.1],
               [0.1, 0.1, 1. ]])
    """
    names, named = checked_names(measures), _by_name(models)
    if len(named) < 2:
        raise ValueError(f"a zoo needs at least two models, but there are {len(named)}")
    given = {"texts": texts, "images": images, "audio": audio}
    stimuli: dict[str, Any] = {
        k: list(v) if isinstance(v, Iterator) else v for k, v in given.items() if v is not None
    }
    batches = list(batches) if isinstance(batches, Iterator) else batches
    how: dict[str, Any] = {"layers": layers, "memory_limit": settings.get("memory_limit")}
    how |= ({} if pool is None else {"pool": pool}) | dict(extraction or {})
    steps = len(named) * bool(stimuli or batches is not None) + 1

    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with reporter(progress) as report, scratch as folder:

        def step(done: int) -> Progress:
            return report and (lambda share: report((done + share) / steps))

        def layers_of(k: int, model: Any) -> Any:
            is_module = hasattr(model, "named_modules")
            own: dict[str, Any] = {"out": Path(folder, f"{k}.safetensors"), "progress": step(k)}
            if architecture is not None:
                return extract(architecture, weights=model, **own, **stimuli, **how)
            if stimuli and _is_path(model) and Path(model).is_file():
                raise ValueError(
                    f"{model} is a file: if it holds layers, give no stimuli; if it holds weights, "
                    "name their model with architecture= (--architecture)"
                )
            if stimuli:
                return extract(model, **own, **stimuli, **how)
            if is_module and batches is not None:
                return capture(model, batches, progress=step(k), **how)
            if is_module:
                raise ValueError(
                    "models need batches or stimuli to run on; give batches=, texts=, images= or "
                    "audio="
                )
            if layers is not None or pool is not None:
                raise ValueError(
                    "layers that are already recorded can be neither pooled nor chosen again; "
                    "FILE:KEY selects some of a file, and a model needs batches or stimuli"
                )
            return load(model) if _is_path(model) else model

        found = {name: as_inputs(layers_of(k, m)) for k, (name, m) in enumerate(named.items())}
        every = {f"{name}/{one.name}": one for name, own in found.items() for one in own}
        if len(every) < sum(map(len, found.values())):
            raise ValueError("the names of the models and their layers run together; rename one")
        scores = pairwise(every, None, names, progress=step(steps - 1), **settings)
    return Zoo({name: [one.name for one in own] for name, own in found.items()}, scores)
