"""Options that several commands take."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

import typer

from similis.cli.command import App
from similis.io.files import FIGURE_SUFFIXES, SCORES_SUFFIXES, check_target, extra

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of text.")]
PlotPath = Annotated[
    Path | None, typer.Option("--plot", help="Draw the result in a .png, .pdf or .svg file.")
]
ScoresPath = Annotated[Path | None, typer.Option("--out", help="Save as .csv, .tsv or .json.")]
UserCode = Annotated[
    list[Path] | None,
    typer.Option("--register", help="Run this .py file, which registers measures."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(help="The address of a Dask scheduler, whose workers then do the work."),
]
Seed = Annotated[int, typer.Option(min=0, help="Of the random draws.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: all usable cores.")]


def check_outputs(scores: Path | None, *figures: Path | None) -> None:
    """A bad name should not cost a long computation."""
    if scores is not None:
        check_target(scores, SCORES_SUFFIXES)
    for figure in filter(None, figures):
        check_target(figure, FIGURE_SUFFIXES)


def connect(scheduler: str | None) -> Any:
    """A context that gives a Dask client, or None."""
    if scheduler is None:
        return contextlib.nullcontext()
    return extra("distributed", "dask", "--scheduler").Client(scheduler, timeout=10)


def new_app() -> typer.Typer:
    """Its help is plain text, since formatting it with rich takes longer than all the rest."""
    return App(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"max_content_width": 100},
    )
