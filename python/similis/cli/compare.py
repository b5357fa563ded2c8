"""similis compare"""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

import similis
from similis._arrays import ExtraAxes, as_matrix
from similis._options import Precision
from similis._scores import summarise
from similis.cli.options import AsJson, PlotPath, Threads, check_plot_path
from similis.cli.output import print_table, printable, tell
from similis.io.files import check_target, reading
from similis.io.scores import SUFFIXES, as_json


def compare(
    first: Annotated[Path, typer.Argument(help="A .npz of layers, or a .npy; rows are samples.")],
    second: Annotated[
        Path | None, typer.Argument(help="Another. Default: the first against itself.")
    ] = None,
    measures: Annotated[
        list[str] | None,
        typer.Option("--measure", "-m", help="A name; repeat for several. Default: cka."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Save as .csv, .tsv or .json.")] = None,
    plot: PlotPath = None,
    json: AsJson = False,
    extra_axes: Annotated[
        ExtraAxes, typer.Option(help="What becomes of axes beyond the second.")
    ] = "flatten",
    feature_axis: Annotated[int, typer.Option(help="The axis that mean and samples keep.")] = -1,
    threads: Threads = None,
    precision: Annotated[
        Precision, typer.Option(help="float64 forbids float32 products.")
    ] = "auto",
    memory_limit: Annotated[
        str | None, typer.Option(help="Memory beyond the inputs, such as 2GB.")
    ] = None,
    progress: Annotated[bool, typer.Option(help="Show a bar on a terminal.")] = True,
) -> None:
    """Score every layer of one file against every layer of another."""
    names = [similis.describe(name).name for name in measures or ["cka"]]
    if out is not None:
        check_target(out, SUFFIXES)
    check_plot_path(plot)
    layers = [_read_layers(path, extra_axes, feature_axis) for path in (first, second) if path]
    with warnings.catch_warnings(action="ignore", category=similis.UndefinedWarning):
        scores = similis.pairwise(
            layers[0],
            layers[-1],
            names,
            threads=threads,
            precision=precision,
            memory_limit=memory_limit,
            progress=progress and sys.stderr.isatty(),
        )
    if out is not None:
        scores.save(out)
    if plot is not None:
        scores.plot(plot, row_title=str(first), column_title=str(second or first))
    if json:
        print(as_json(scores))
    else:
        _print_tables(scores, first, second or first)
    _report_remarks(scores)


def _read_layers(path: Path, extra_axes: ExtraAxes, feature_axis: int) -> dict[str, Any]:
    layers = {}
    for name, array in similis.load(path).items():
        if array.ndim == 0 or array.dtype.kind in "SU":
            tell("note", f"skipping {name!r} in {path}: it is text or a single number")
            continue
        with reading(f"{name!r} in {path}"):
            layers[name] = as_matrix(array, "it", extra_axes, feature_axis).array
    if not layers:
        raise ValueError(f"{path} holds no array of numbers")
    return layers


def _print_tables(scores: similis.Scores, first: Path, second: Path) -> None:
    print(printable(f"rows: {first}   columns: {second}"))
    for name, values in zip(scores.measures, scores.values, strict=True):
        print()
        title = f"{name} ({similis.describe(name).direction} is closer)"
        print_table(title, values, scores.rows, scores.columns)


def _report_remarks(scores: similis.Scores) -> None:
    sys.stdout.flush()
    for line in summarise(scores.undefined):
        tell("undefined", line)
    for name in scores.measures:
        cautions = [remark for remark in scores.cautions if remark.measure == name]
        if cautions:
            _, row, column, reason = cautions[0]
            others = f" (likewise in {len(cautions) - 1} more)" if len(cautions) > 1 else ""
            tell("caution", f"{name}, {row} against {column}{others}: {reason}")
