"""similis compare"""

import contextlib
import sys
import warnings
from collections.abc import Iterator
from json import dumps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from similis import _core
from similis.cli.design_flags import (
    ControlRdmsFlag,
    ControlsFlag,
    DesignFlag,
    parse_design,
    read_controls,
)
from similis.cli.options import (
    AsJson,
    PlotPath,
    Scheduler,
    ScoresPath,
    Seed,
    Threads,
    UserCode,
    check_outputs,
    connect,
)
from similis.cli.table_flags import ColumnsFlag, HeaderFlag, LabelsFlag, SheetFlag, table_keywords
from similis.cli.user_code import run_file
from similis.io.files import check_target
from similis.present.terminal import print_columns

_SOURCE = "A file, a folder or a glob; FILE:KEY selects arrays. Rows are samples."
_REMEDIES = {
    _core.ErrorKind.missing_values: " (see --drop-missing)",
    _core.ErrorKind.rows_transposed: " with --transpose first",
    _core.ErrorKind.columns_transposed: " with --transpose second",
}


def compare(
    first: Annotated[str, typer.Argument(help=_SOURCE)],
    second: Annotated[
        str | None, typer.Argument(help="Another. Default: the first against itself.")
    ] = None,
    measures: Annotated[
        list[str] | None,
        typer.Option("--measure", "-m", help="A name, or all; repeat for several. Default: cka."),
    ] = None,
    permutations: Annotated[
        int, typer.Option(min=0, help="Add p-values from this many shuffles, such as 999.")
    ] = 0,
    resamples: Annotated[
        int, typer.Option(min=0, help="Add error bars from this many subsets, such as 200.")
    ] = 0,
    level: Annotated[float, typer.Option(help="Of those confidence intervals.")] = 0.95,
    diverged: Annotated[
        Literal["error", "nan"], typer.Option(help="What a layer with NaN or infinity gives.")
    ] = "error",
    seed: Seed = 0,
    out: ScoresPath = None,
    plot: PlotPath = None,
    report: Annotated[
        Path | None, typer.Option(help="Write one .html page that works offline.")
    ] = None,
    map_path: Annotated[
        Path | None, typer.Option("--map", help="Draw the layers of one file by their distances.")
    ] = None,
    json: AsJson = False,
    groups: Annotated[
        str | None, typer.Option(help="A file with a label for each row; FILE:COLUMN picks one.")
    ] = None,
    controls: ControlsFlag = None,
    control_rdms: ControlRdmsFlag = None,
    design: DesignFlag = None,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    transpose: Annotated[
        Literal["first", "second", "both"] | None,
        typer.Option(help="Which file has its samples in columns."),
    ] = None,
    drop_missing: Annotated[
        Literal["samples", "features"] | None,
        typer.Option(help="Leave out those that hold NaN, or that a file lacks."),
    ] = None,
    extra_axes: Annotated[
        Literal["flatten", "mean", "samples"],
        typer.Option(help="What becomes of axes beyond the second."),
    ] = "flatten",
    feature_axis: Annotated[
        int,
        typer.Option(help="The axis of the units, for mean, samples, repeats and time."),
    ] = -1,
    register: UserCode = None,
    threads: Threads = None,
    precision: Annotated[
        Literal["auto", "float64"], typer.Option(help="float64 forbids float32 products.")
    ] = "auto",
    memory_limit: Annotated[
        str | None, typer.Option(help="Memory beyond the inputs, such as 2GB.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only print the route, the memory and the cost.")
    ] = False,
    checkpoint: Annotated[
        Path | None,
        typer.Option(help="A folder of finished blocks, from which the same command resumes."),
    ] = None,
    scheduler: Scheduler = None,
    progress: Annotated[bool, typer.Option(help="Show a bar on a terminal.")] = True,
    device: Annotated[
        str | None, typer.Option(help="Compute on this PyTorch device, such as cuda.")
    ] = None,
) -> None:
    """Score every layer of one file against every layer of another."""
    import similis
    from similis.cli.results import deliver
    from similis.run.job import checked_names

    for path in register or []:
        run_file(path)
    names = checked_names(measures or "cka")
    check_outputs(out, plot, map_path)
    if report is not None:
        check_target(report, [".html", ".htm"])
    if map_path is not None:
        _check_map(names, second)
    sources = {"first": first} if second is None else {"first": first, "second": second}
    if transpose == "second" and second is None:
        raise ValueError("--transpose second needs a second file")
    keywords = table_keywords(len(sources), labels, header, columns, sheet)
    files = [
        similis.load(
            source,
            **own,
            transpose=transpose in (side, "both"),
            extra_axes=extra_axes,
            feature_axis=feature_axis,
            design=parse_design(design),
        )
        for (side, source), own in zip(sources.items(), keywords, strict=True)
    ]
    axes = {
        "transpose": transpose == "both",
        "extra_axes": extra_axes,
        "feature_axis": feature_axis,
    }
    models = read_controls(controls, control_rdms, [own | axes for own in keywords])
    if dry_run:
        plans = similis.plan(files[0], files[-1], names, controls=models, memory_limit=memory_limit)
        _print_plans(plans, permutations + resamples, json)
        return
    shapes = [{name: stored.shape for name, stored in file.stored.items()} for file in files]
    row_groups = None if groups is None else _read_groups(groups, shapes[0], labels)
    with (
        warnings.catch_warnings(action="ignore", category=similis.ScoreWarning),
        _offering_flags(),
        connect(scheduler) as client,
    ):
        scores = similis.pairwise(
            files[0],
            files[-1],
            names,
            permutations=permutations,
            resamples=resamples,
            level=level,
            diverged=diverged,
            seed=seed,
            controls=models,
            groups=row_groups,
            drop_missing=drop_missing,
            threads=threads,
            precision=precision,
            memory_limit=memory_limit,
            progress=progress and sys.stderr.isatty(),
            checkpoint=checkpoint,
            client=client,
            device=device,
        )
    if out is not None:
        scores.save(out)  # first, since it is what a failure below would cost most
    if report is not None:
        scores.report(
            report, row_title=first, column_title=second or first, shapes=(shapes[0], shapes[-1])
        )
    if map_path is not None:
        from similis.present.maps import plot_maps
        from similis.results.scores import has_zero_diagonal

        lower = [name for name, way in scores.directions.items() if way == "lower"]
        distances = [name for name in lower if has_zero_diagonal(scores[name])]
        plot_maps([scores.map(name) for name in distances or lower], map_path)
    deliver(scores, first, second or first, out=None, plot=plot, json=json)


def _read_groups(source: str, shapes: dict[str, tuple[int, int]], labels: LabelsFlag) -> Any:
    from similis.io.labels import GROUPS, read_labels

    groups = read_labels(source, next(iter(shapes.values()))[0], GROUPS)
    return groups.tolist() if labels == ["none"] else groups


@contextlib.contextmanager
def _offering_flags() -> Iterator[None]:
    """The core's messages know nothing of flags."""
    try:
        yield
    except _core.InputError as error:
        raise ValueError(f"{error}{_REMEDIES.get(error.kind, '')}") from error


def _check_map(names: list[str], second: str | None) -> None:
    from similis.results.scores import direction_of, require_distance

    if second is not None:
        raise ValueError("--map places the layers of one file, so give only one")
    if all(name != "all" and direction_of(name) != "lower" for name in names):
        require_distance(names[0])


def _print_plans(plans: list[Any], permutations: int, json: bool) -> None:
    """The time assumes 50 billion multiplications a second, and no sharing between pairs."""
    facts = [
        {
            "measure": p.measure,
            "route": p.route,
            "bytes": p.bytes,
            "operations": p.operations * (1 + permutations),
            "refusal": p.refusal,
        }
        for p in plans
    ]
    if json:
        print(dumps({"plans": facts}))
    else:
        lines = [
            [
                f["measure"],
                f["route"],
                f"{f['bytes'] / 1e6:,.1f} MB",
                f"{f['operations']:.1e}",
                f"{f['operations'] / 5e10:,.2f} s",
            ]
            for f in facts
        ]
        print_columns(
            [["measure", "route", "least memory", "multiplications", "rough time"], *lines]
        )
    if refusals := [plan.refusal for plan in plans if plan.refusal]:
        raise MemoryError(refusals[0])
