"""Options that several commands take."""

import contextlib
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from similis.cli.command import App, Group
from similis.io.files import FIGURE_SUFFIXES, SCORES_SUFFIXES, check_target, extra

SOURCE = "A file of arrays, a folder or a quoted glob. FILE:KEY selects some of its arrays."

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of text.")]
Measures = Annotated[
    list[str] | None,
    typer.Option(
        "--measure",
        "-m",
        metavar="NAME",
        help="The measure, such as cka-hsic=song or procrustes; `similis list` shows what there "
        "is. Repeat the flag for several. Default: cka.",
    ),
]
PlotPath = Annotated[
    Path | None,
    typer.Option(
        "--plot", metavar="FILE", help="Draw the result in a .png, .pdf, .svg or .jpg file."
    ),
]
ScoresPath = Annotated[
    Path | None,
    typer.Option("--out", metavar="FILE", help="Save the scores in a .csv, .tsv or .json file."),
]
ReportPath = Annotated[
    Path | None,
    typer.Option(
        "--report",
        metavar="FILE",
        help="Write a report with figures, as one .html page that works offline.",
    ),
]
Level = Annotated[
    float,
    typer.Option(metavar="SHARE", help="The confidence level of an interval, between 0 and 1."),
]
Diverged = Annotated[
    Literal["error", "nan"],
    typer.Option(
        metavar="error|nan",
        help="What to do about a layer that holds NaN or infinity: stop with an error, or leave "
        "its scores undefined (nan) and score the other layers.",
    ),
]
DropMissing = Annotated[
    Literal["samples", "features"] | None,
    typer.Option(
        metavar="samples|features",
        help="Leave out the samples (rows) or the features (columns) that hold a missing value. "
        "With samples, labelled rows that a file lacks are left out too.",
    ),
]
UserCode = Annotated[
    list[Path] | None,
    typer.Option(
        "--register",
        metavar="FILE",
        help="First run this .py file, which adds measures of your own with `similis.register`. "
        "Repeat the flag for several.",
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Let the workers of a Dask cluster do the work. Give the address of its scheduler, "
        "such as `tcp://HOST:8786`.",
    ),
]
Seed = Annotated[
    int,
    typer.Option(
        min=0,
        metavar="N",
        help="The seed of the random draws. The same seed gives the same result.",
    ),
]
Threads = Annotated[
    int | None,
    typer.Option(
        min=1,
        metavar="N",
        help="How many threads to use. Default: SIMILIS_NUM_THREADS, else OMP_NUM_THREADS, else "
        "all usable cores.",
    ),
]
MemoryLimit = Annotated[
    str | None,
    typer.Option(
        metavar="SIZE",
        help="The most memory to use beyond the inputs and any model, such as 2GB. Default: half "
        "of what is available.",
    ),
]
ShowProgress = Annotated[
    bool, typer.Option(help="Whether to show a progress bar. It appears only on a terminal.")
]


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
        cls=Group,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"max_content_width": 100},
    )
