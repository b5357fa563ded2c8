"""similis compare"""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

import similis
from similis._arrays import ExtraAxes, as_matrix
from similis._compare import checked_names
from similis._options import Precision
from similis._scores import direction_of, require_distance
from similis._warnings import ScoreWarning
from similis.cli.options import AsJson, PlotPath, ScoresPath, Seed, Threads, UserCode, check_outputs
from similis.cli.output import tell
from similis.cli.results import deliver
from similis.cli.user_code import run_file
from similis.io.files import reading
from similis.io.labels import read_labels


def compare(
    first: Annotated[Path, typer.Argument(help="A .npz of layers, or a .npy; rows are samples.")],
    second: Annotated[
        Path | None, typer.Argument(help="Another. Default: the first against itself.")
    ] = None,
    measures: Annotated[
        list[str] | None,
        typer.Option("--measure", "-m", help="A name, or all; repeat for several. Default: cka."),
    ] = None,
    out: ScoresPath = None,
    plot: PlotPath = None,
    map_path: Annotated[
        Path | None, typer.Option("--map", help="Draw the layers of one file by their distances.")
    ] = None,
    permutations: Annotated[
        int, typer.Option(min=0, help="Add p-values from this many shuffles, such as 999.")
    ] = 0,
    seed: Seed = 0,
    groups: Annotated[
        Path | None, typer.Option(help="A .npy or text file with a label for each row.")
    ] = None,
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
    register: UserCode = None,
    progress: Annotated[bool, typer.Option(help="Show a bar on a terminal.")] = True,
) -> None:
    """Score every layer of one file against every layer of another."""
    for path in register or []:
        run_file(path)
    names = checked_names(measures or "cka")
    check_outputs(out, plot, map_path)
    if map_path is not None:
        _check_map(names, second)
    layers = [_read_layers(path, extra_axes, feature_axis) for path in (first, second) if path]
    samples = len(next(iter(layers[0].values())))
    labels = None if groups is None else read_labels(groups, samples)
    with warnings.catch_warnings(action="ignore", category=ScoreWarning):
        scores = similis.pairwise(
            layers[0],
            layers[-1],
            names,
            permutations=permutations,
            seed=seed,
            groups=labels,
            threads=threads,
            precision=precision,
            memory_limit=memory_limit,
            progress=progress and sys.stderr.isatty(),
        )
    deliver(scores, str(first), str(second or first), out=out, plot=plot, json=json)
    if map_path is not None:
        from similis.plot.maps import plot_maps

        distances = [name for name in scores.measures if direction_of(name) == "lower"]
        plot_maps([scores.map(name) for name in distances], map_path)


def _check_map(names: list[str], second: Path | None) -> None:
    if second is not None:
        raise ValueError("--map places the layers of one file, so give only one")
    if all(name != "all" and direction_of(name) != "lower" for name in names):
        require_distance(names[0])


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
