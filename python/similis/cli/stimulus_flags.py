"""The flags of the commands that run models. They are the keywords of `similis.models.extract`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

PoolName = Literal["mean", "first", "last", "flatten", "tokens", "words"]

POOLING = (
    "How a layer's vectors, one for each token or position, become rows. mean, first, last and "
    "flatten give one row for each stimulus. tokens and words give one for each token or word."
)

Texts = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Run on texts: a file with a text on each line, or a table of texts."
    ),
]
Images = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Run on the images in this folder and its subfolders."),
]
Audio = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER", help="Run on the sound files in this folder and its subfolders."
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The column of the table that holds the texts. Default: `text` or `sentence`.",
    ),
]
LabelColumn = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The column of the table that names each text. Default: one such as `id`.",
    ),
]
LayerNames = Annotated[
    list[str] | None,
    typer.Option(
        "--layer",
        metavar="NAME",
        help="A layer to record, by its name or a glob such as `'h.*.mlp'`. Repeat the flag for "
        "several. Default: each of the model's blocks.",
    ),
]
SpecialTokens = Annotated[
    bool,
    typer.Option(help="Whether to keep the tokens that the model adds by itself, such as `[CLS]`."),
]
BatchSize = Annotated[
    int,
    typer.Option(
        min=1,
        metavar="N",
        help="How many stimuli go through the model at once. This changes the speed and the "
        "memory.",
    ),
]
Device = Annotated[
    str,
    typer.Option(metavar="NAME", help="The PyTorch device on which models run, such as `cuda`."),
]
