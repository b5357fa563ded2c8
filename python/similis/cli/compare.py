"""similis compare"""

import contextlib
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from similis import _core
from similis.cli.design_flags import (
    ControlRdmsFlag,
    ControlsFlag,
    DesignFlag,
    GroupsFlag,
    parse_design,
    read_controls,
    read_groups,
)
from similis.cli.options import (
    SOURCE,
    AsJson,
    Diverged,
    DropMissing,
    Level,
    Measures,
    MemoryLimit,
    PlotPath,
    ReportPath,
    Scheduler,
    ScoresPath,
    Seed,
    ShowProgress,
    Threads,
    UserCode,
    check_outputs,
    connect,
)
from similis.cli.table_flags import ColumnsFlag, HeaderFlag, LabelsFlag, SheetFlag, table_keywords
from similis.cli.user_code import run_file
from similis.io.files import check_target
from similis.present.terminal import print_columns, print_json

_REMEDIES = {
    _core.ErrorKind.missing_values: " (see --drop-missing)",
    _core.ErrorKind.rows_transposed: " with --transpose first",
    _core.ErrorKind.columns_transposed: " with --transpose second",
}


def compare(
    first: Annotated[
        str, typer.Argument(metavar="FIRST", help=f"The layers for the rows of the table. {SOURCE}")
    ],
    second: Annotated[
        str | None,
        typer.Argument(
            metavar="SECOND",
            help="The layers for its columns. Without it, FIRST is compared with itself.",
        ),
    ] = None,
    measures: Measures = None,
    permutations: Annotated[
        int,
        typer.Option(
            min=0,
            metavar="N",
            help="Test whether each score beats chance, by shuffling the samples this many times, "
            "such as 999. The printed p-values are corrected for the number of pairs of layers.",
        ),
    ] = 0,
    resamples: Annotated[
        int,
        typer.Option(
            min=0,
            metavar="N",
            help="Give each score a confidence interval, from this many random subsets of the "
            "samples, such as 200.",
        ),
    ] = 0,
    level: Level = 0.95,
    seed: Seed = 0,
    out: ScoresPath = None,
    plot: PlotPath = None,
    report: ReportPath = None,
    map_path: Annotated[
        Path | None,
        typer.Option(
            "--map",
            metavar="FILE",
            help="Draw the layers as points in a plane, with similar layers close together. This "
            "needs a single source, and a measure that is a distance, such as "
            "`cka-distance=angular`.",
        ),
    ] = None,
    json: AsJson = False,
    groups: GroupsFlag = None,
    controls: ControlsFlag = None,
    control_rdms: ControlRdmsFlag = None,
    design: DesignFlag = None,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    transpose: Annotated[
        Literal["first", "second", "both"] | None,
        typer.Option(
            metavar="[first|second|both]",
            help="The samples are in the columns, not the rows. Alone, or with both, this holds "
            "for all files. With first or second it holds only for that one.",
        ),
    ] = None,
    drop_missing: DropMissing = None,
    diverged: Diverged = "error",
    extra_axes: Annotated[
        Literal["flatten", "mean", "samples"],
        typer.Option(
            metavar="flatten|mean|samples",
            help="What to do with an array of more than two axes, such as samples × tokens × "
            "units. flatten makes each token's units further features, mean averages over the "
            "tokens, and samples makes each token a row.",
        ),
    ] = "flatten",
    feature_axis: Annotated[
        int,
        typer.Option(
            metavar="AXIS",
            help="Which axis of such an array holds the units, counted from 0; -1 is the last. It "
            "matters for mean and samples, and for measures of repeats or time.",
        ),
    ] = -1,
    register: UserCode = None,
    threads: Threads = None,
    precision: Annotated[
        Literal["auto", "float64"],
        typer.Option(
            metavar="auto|float64",
            help="With auto, inputs in float32 or less are multiplied in float32 where the score "
            "stays within 1e-5. With float64 they never are.",
        ),
    ] = "auto",
    memory_limit: MemoryLimit = None,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Score nothing. Print how each measure would be computed, the least memory that "
            "it needs, and roughly how long it would take.",
        ),
    ] = False,
    checkpoint: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Save finished parts of the work in this folder. If the run is stopped, the same "
            "command goes on from there.",
        ),
    ] = None,
    scheduler: Scheduler = None,
    progress: ShowProgress = True,
    device: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Compute on this PyTorch device, such as `cuda`. Only the measures of "
            "`similis.tensors` can.",
        ),
    ] = None,
) -> None:
    """Score every layer of one file against every layer of another.

    A layer is any array in the file, with a row for each sample and a column for each feature. Both
    files must hold the same samples. Rows are matched by label where both files have labels, and
    otherwise by position.

    It prints a table for each measure, under the measure's full name, and says whether higher or
    lower is closer. `-m all` takes every family of measures that suits the inputs. Where a score
    has no value, as for a constant layer, its cell reads "undefined" and the reason follows.

    It fails if a file cannot be read, the samples do not match, a value is missing, a measure is
    unknown, or the work cannot fit into the memory limit.

    Examples:
        # Compare the layers of two networks by CKA
        similis compare a.npz b.npz

        # Take two measures, then save the scores and draw them
        similis compare a.npz b.npz -m cka-hsic=song -m procrustes --out s.csv --plot s.png

        # Test whether one layer resembles a recording more than chance would have it
        similis compare a.npz:late brain.npy --permutations 999
    """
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
        raise ValueError("--transpose second needs a second file; for one file, give --transpose")
    keywords = table_keywords(len(sources), labels, header, columns, sheet)
    roles = parse_design(design)
    files = [
        similis.load(
            source,
            **own,
            transpose=transpose in (side, "both"),
            extra_axes=extra_axes,
            feature_axis=feature_axis,
            design=roles,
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
    row_groups = read_groups(groups, files[0], labels)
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
        print_json({"plans": facts})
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
