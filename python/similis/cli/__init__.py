"""The command line. Each command has a file here and a line in `app`."""

import contextlib
import io
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Annotated

import typer

import similis
from similis.cli.closer import closer
from similis.cli.compare import compare
from similis.cli.convert import convert
from similis.cli.explain import explain
from similis.cli.extract import extract
from similis.cli.identify import identify
from similis.cli.listing import list_families
from similis.cli.options import new_app
from similis.cli.study import study
from similis.cli.zoo import zoo
from similis.io.files import MissingExtraError
from similis.present.terminal import tell

app = new_app()
app.command("compare")(compare)
app.command("extract")(extract)
app.command("zoo")(zoo)
app.command("closer")(closer)
app.command("list")(list_families)
app.command("explain")(explain)
app.command("convert", context_settings={"ignore_unknown_options": True})(convert)  # for -0.5
app.command("identify")(identify)
app.command("study")(study)


@app.command(
    "rdm",
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def _rdm(context: typer.Context) -> None:
    """Estimate, compare and test dissimilarity matrices (RDMs)."""
    from similis.cli import rdm  # it needs NumPy, for which `similis --help` should not wait

    rdm.app(context.args, prog_name="similis rdm")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"similis {similis.__version__} ({similis.simd_level()})")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Measure how alike network layers, brain recordings and other representations are.

    A representation is a table of numbers with a row for each sample, such as an image or a
    sentence, and a column for each feature, such as a unit or a voxel.

    `similis COMMAND --help` explains a command. Results go to standard output, and notes and errors
    to standard error. The exit status is 0 after success, 2 for bad input and 1 for a failed run.

    Examples:
        # Compare every layer in one file with every layer in another
        similis compare a.npz b.npz

        # See what that command takes
        similis compare --help
    """


@contextlib.contextmanager
def _standard_output() -> Iterator[None]:
    """A failure to write it is an OSError here, and not a complaint of Python's as it exits."""
    stream = sys.stdout
    if stream is None:
        raise OSError("standard output is closed")
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    try:
        yield
    except SystemExit as stop:
        if isinstance(cause := stop.__context__, BrokenPipeError):  # at which typer exits silently
            raise OSError(f"{cause.filename or 'standard output'}: {cause.strerror}") from None
        raise
    finally:
        try:
            stream.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            raise OSError(f"standard output: {error.strerror}") from None


def main() -> None:
    """Exits with 2 for bad input and with 1 for a run that failed."""
    try:
        with _standard_output(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            # On Windows it would turn a quoted glob, which is one source, into many.
            app(prog_name="similis", windows_expand_args=False)
    except (
        ValueError,
        FileNotFoundError,
        FileExistsError,
        IsADirectoryError,
        NotADirectoryError,
        MissingExtraError,
    ) as error:
        tell("error", _cause(error))
        sys.exit(2)
    except (MemoryError, OSError) as error:
        tell("error", _cause(error))
        sys.exit(1)


def _show_warning(
    message: Warning | str, category: type[Warning], *_: object, **__: object
) -> None:
    kinds = {
        similis.InputWarning: "note",
        similis.UndefinedWarning: "undefined",
        Warning: "warning",
    }
    tell(next(kind for base, kind in kinds.items() if issubclass(category, base)), str(message))


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return str(error)
