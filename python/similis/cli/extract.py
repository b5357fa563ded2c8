"""similis extract"""

import sys
from json import dumps
from pathlib import Path
from typing import Annotated, Any

import typer

from similis.cli.options import AsJson, Seed
from similis.cli.stimulus_flags import (
    Audio,
    BatchSize,
    Images,
    LabelColumn,
    LayerNames,
    MemoryLimit,
    PoolName,
    ShowProgress,
    SpecialTokens,
    TextColumn,
    Texts,
)
from similis.present.terminal import print_columns, printable


def extract(
    model: Annotated[
        str,
        typer.Argument(
            help="A Hugging Face model's name or folder, timm/NAME or torchvision/NAME."
        ),
    ],
    out: Annotated[Path | None, typer.Option(help="The .safetensors file to write.")] = None,
    texts: Texts = None,
    images: Images = None,
    audio: Audio = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    layers: LayerNames = None,
    list_layers: Annotated[
        bool, typer.Option("--list-layers", help="Only print the layers' names and shapes.")
    ] = False,
    pool: Annotated[PoolName, typer.Option(help="What becomes of tokens or positions.")] = "mean",
    layer_pools: Annotated[
        list[str] | None,
        typer.Option("--pool-layer", help="LAYER=POOL, for a name or glob; repeat for several."),
    ] = None,
    special_tokens: SpecialTokens = True,
    feature_axis: Annotated[
        int | None, typer.Option(help="The axis that pooling keeps. Default: the model's.")
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(help="A checkpoint whose weights replace the model's.")
    ] = None,
    batch_size: BatchSize = 16,
    device: Annotated[str, typer.Option(help="Such as cuda.")] = "cpu",
    seed: Seed = 0,
    memory_limit: MemoryLimit = None,
    progress: ShowProgress = True,
    json: AsJson = False,
) -> None:
    """Save a pretrained model's layers on some texts, images or audio."""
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
        print(dumps({"out": str(out), "layers": shapes}))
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
        print(dumps({"layers": [layer._asdict() for layer in layers]}))
        return
    lines = [
        [name, " × ".join(map(str, shape)) or "1", "yes" * is_default]
        for name, shape, is_default in layers
    ]
    print_columns([["layer", "shape of one sample", "default"], *lines])
