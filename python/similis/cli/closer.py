"""similis closer"""

import dataclasses
import sys
import warnings
from typing import Annotated

import typer

from similis.cli.design_flags import GroupsFlag, read_groups
from similis.cli.options import SOURCE, AsJson, Level, MemoryLimit, Seed, ShowProgress, Threads
from similis.cli.table_flags import ColumnsFlag, HeaderFlag, LabelsFlag, SheetFlag, table_keywords
from similis.present.terminal import print_columns, print_json, printable


def closer(
    a: Annotated[
        str,
        typer.Argument(
            metavar="A", help=f"The layers of the model that you expect to be closer. {SOURCE}"
        ),
    ],
    b: Annotated[str, typer.Argument(metavar="B", help="The layers of the other model.")],
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET", help="What both are compared with, such as a brain recording."
        ),
    ],
    measure: Annotated[
        str,
        typer.Option("--measure", "-m", metavar="NAME", help="The measure, such as cka-hsic=song."),
    ] = "cka",
    resamples: Annotated[
        int,
        typer.Option(min=2, metavar="N", help="How many random subsets of the samples to score."),
    ] = 200,
    level: Level = 0.95,
    seed: Seed = 0,
    groups: GroupsFlag = None,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    json: AsJson = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    progress: ShowProgress = True,
) -> None:
    """Test whether model A is closer to a target than model B is.

    Of each model, the layer that is closest to the target counts. Both models are scored on the
    same random subsets of the samples, which shows how much their difference depends on the
    samples.

    It prints each model's closest layer and its score, the difference with a confidence interval,
    and a p-value. A small p-value says that A is closer. It allows for the choice of the best of
    A's layers; the interval does not.

    It fails if a file cannot be read, the three do not hold the same samples, or the measure is
    unknown.

    Examples:
        # Is network a more like the recording than network b is?
        similis closer a.npz b.npz brain.npy -m cka-hsic=song
    """
    import similis
    from similis.cli.results import tell_remarks
    from similis.results.scores import direction_of

    keywords = table_keywords(3, labels, header, columns, sheet)
    first, second, third = (
        similis.load(source, **own) for source, own in zip((a, b, target), keywords, strict=True)
    )
    with warnings.catch_warnings(action="ignore", category=similis.ScoreWarning):
        found = similis.closer(
            first,
            second,
            third,
            measure,
            level=level,
            resamples=resamples,
            seed=seed,
            groups=read_groups(groups, first, labels),
            threads=threads,
            memory_limit=memory_limit,
            progress=progress and sys.stderr.isatty(),
        )
    way = direction_of(found.measure)
    if json:
        fields = {field.name: getattr(found, field.name) for field in dataclasses.fields(found)}
        print_json(fields | {"closer": way})
    else:
        print(printable(f"{found.measure} ({way} is closer)"))
        sides = (a, *found.closest_a), (b, *found.closest_b)
        lines = [[*names, f"{score:.4f}"] for *names, score in sides]
        print_columns([["model", "closest layer", f"in {target}", "score"], *lines])
        print(
            f"difference {found.score:.4f}, with a {100 * level:g}% interval of {found.low:.4f} to "
            f"{found.high:.4f}"
        )
        print(printable(f"p = {found.p_value:.3g} for: {a} is closer than {b}"))
    tell_remarks(found.undefined, found.cautions)
