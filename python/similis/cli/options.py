"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from similis.io.files import FIGURE_SUFFIXES, check_target
from similis.io.scores import SUFFIXES

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of text.")]
PlotPath = Annotated[
    Path | None, typer.Option("--plot", help="Draw the result in a .png, .pdf or .svg file.")
]
ScoresPath = Annotated[Path | None, typer.Option("--out", help="Save as .csv, .tsv or .json.")]
UserCode = Annotated[
    list[Path] | None,
    typer.Option("--register", help="Run this .py file, which registers measures."),
]
Seed = Annotated[int, typer.Option(min=0, help="Of the random draws.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: all usable cores.")]


def check_outputs(scores: Path | None, *figures: Path | None) -> None:
    """A bad name should not cost a long computation."""
    if scores is not None:
        check_target(scores, SUFFIXES)
    for figure in filter(None, figures):
        check_target(figure, FIGURE_SUFFIXES)
