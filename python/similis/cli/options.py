"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of text.")]
PlotPath = Annotated[
    Path | None, typer.Option("--plot", help="Draw the result in a .png, .pdf or .svg file.")
]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: all usable cores.")]


def check_plot_path(path: Path | None) -> None:
    """A bad name should not cost a long computation."""
    if path is not None:
        from similis.io.files import check_target
        from similis.plot.figures import SUFFIXES

        check_target(path, SUFFIXES)
