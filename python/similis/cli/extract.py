"""similis extract"""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from similis.cli import stimulus_flags as flags
from similis.cli.options import AsJson, MemoryLimit, Seed, ShowProgress
from similis.present.terminal import print_columns, print_json, printable


def extract(
    model: Annotated[
        str,
        typer.Argument(
            metavar="MODEL",
            help="A Hugging Face model's name or folder, `timm/NAME` or `torchvision/NAME`.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The .safetensors file to write. It is needed unless you give --list-layers.",
        ),
    ] = None,
    texts: flags.Texts = None,
    images: flags.Images = None,
    audio: flags.Audio = None,
    text_column: flags.TextColumn = None,
    label_column: flags.LabelColumn = None,
    layers: flags.LayerNames = None,
    list_layers: Annotated[
        bool,
        typer.Option(
            "--list-layers",
            help="Save nothing. Print the name and the shape of each layer, and which are "
            "recorded by default.",
        ),
    ] = False,
    pool: Annotated[flags.PoolName, typer.Option(metavar="HOW", help=flags.POOLING)] = "mean",
    layer_pools: Annotated[
        list[str] | None,
        typer.Option(
            "--pool-layer",
            metavar="LAYER=HOW",
            help="Pool some layers in another way than --pool says, as in `'h.*=last'`. Repeat "
            "the flag for several.",
        ),
    ] = None,
    special_tokens: flags.SpecialTokens = True,
    feature_axis: Annotated[
        int | None,
        typer.Option(
            metavar="AXIS",
            help="The axis of a layer's output that holds the features, which pooling keeps. By "
            "default it is worked out from the model.",
        ),
    ] = None,
    weights: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A .safetensors or .pt file whose weights replace the model's own."
        ),
    ] = None,
    batch_size: flags.BatchSize = 16,
    device: flags.Device = "cpu",
    seed: Seed = 0,
    memory_limit: MemoryLimit = None,
    progress: ShowProgress = True,
    json: AsJson = False,
) -> None:
    """Run a model on texts, images or sounds, and save its layers.

    Give the stimuli with one of --texts, --images and --audio. A model that is not on your disk yet
    is downloaded. Code that comes with a model is never run. This command needs PyTorch:
    `pip install 'similis[torch]'`.

    It writes one file, with an array for each layer and a label for each row, which
    `similis compare` reads. It prints how many layers and samples it saved.

    It fails if the model or a stimulus cannot be read, the model takes another kind of stimulus, or
    a layer's name is unknown.

    Examples:
        # Download DistilGPT2, and save its layers' responses to some sentences
        similis extract distilbert/distilgpt2 --texts sentences.txt --out distilgpt2.safetensors

        # See which layers it has
        similis extract distilbert/distilgpt2 --list-layers
    """
    from similis import models
    from similis.models._extract import layers_of
    from similis.models._stimuli import read_stimuli

    if list_layers:
        is_given = texts or images or audio
        stimuli = (
            read_stimuli(texts, images, audio, text_column, label_column) if is_given else None
        )
        _print_layers(layers_of(model, stimuli, weights), json)
        return
    if out is None:
        raise ValueError("give --out, the .safetensors file to write, or --list-layers")
    found: Any = models.extract(
        model,
        texts=texts,
        images=images,
        audio=audio,
        out=out,
        layers=layers,
        pool=_pools(layer_pools, pool) if layer_pools else pool,
        special_tokens=special_tokens,
        feature_axis=feature_axis,
        text_column=text_column,
        label_column=label_column,
        weights=weights,
        batch_size=batch_size,
        device=device,
        seed=seed,
        memory_limit=memory_limit,
        progress=progress and sys.stderr.isatty(),
    )
    shapes = {name: given.shape for name, given in found.stored.items()}
    if json:
        print_json({"out": str(out), "layers": shapes})
    else:
        counts = sorted({rows for rows, _ in shapes.values()})
        span = " to ".join(map(str, dict.fromkeys([counts[0], counts[-1]])))
        print(printable(f"{out}: {len(shapes)} layers of {span} samples"))


def _pools(given: list[str], default: str) -> Any:
    if odd := [text for text in given if "=" not in text]:
        raise ValueError(f"--pool-layer takes LAYER=POOL, such as 'h.*=last', not {odd[0]!r}")
    return dict(text.rsplit("=", 1) for text in given) | {"**": default}


def _print_layers(layers: list[Any], json: bool) -> None:
    if json:
        print_json({"layers": layers})
        return
    lines = [
        [name, " × ".join(map(str, shape)) or "1", "yes" * is_default]
        for name, shape, is_default in layers
    ]
    print_columns([["layer", "shape of one sample", "default"], *lines])
