"""The flags of the commands that run models. They are the keywords of `similis.models.extract`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

PoolName = Literal["mean", "first", "last", "flatten", "tokens", "words"]

Texts = Annotated[
    Path | None, typer.Option(help="A file with a text on each line, or a table of texts.")
]
Images = Annotated[Path | None, typer.Option(help="A folder of images.")]
Audio = Annotated[Path | None, typer.Option(help="A folder of sound files.")]
TextColumn = Annotated[str | None, typer.Option(help="The table's column of texts.")]
LabelColumn = Annotated[str | None, typer.Option(help="The table's column that names each text.")]
LayerNames = Annotated[
    list[str] | None,
    typer.Option("--layer", help="A name or glob; repeat for several. Default: the blocks."),
]
SpecialTokens = Annotated[bool, typer.Option(help="Whether tokens such as [CLS] count.")]
BatchSize = Annotated[int, typer.Option(min=1, help="Samples in a batch.")]
MemoryLimit = Annotated[str | None, typer.Option(help="Memory beyond the model's, such as 2GB.")]
ShowProgress = Annotated[bool, typer.Option(help="Show a bar on a terminal.")]
