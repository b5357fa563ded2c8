"""similis closer"""

import dataclasses
import math
import sys
import warnings
from json import dumps
from typing import Annotated, Any

import typer

from similis.cli.options import AsJson, Seed, Threads
from similis.cli.table_flags import ColumnsFlag, HeaderFlag, LabelsFlag, SheetFlag, table_keywords
from similis.present.terminal import print_columns, printable

_SOURCE = "A file, a folder or a glob; FILE:KEY selects arrays."


def closer(
    a: Annotated[str, typer.Argument(help=f"The model that may be closer. {_SOURCE}")],
    b: Annotated[str, typer.Argument(help="The other model.")],
    target: Annotated[str, typer.Argument(help="What both are compared with.")],
    measure: Annotated[str, typer.Option("--measure", "-m", help="A measure's name.")] = "cka",
    resamples: Annotated[int, typer.Option(min=2, help="Subsets of the samples.")] = 200,
    level: Annotated[float, typer.Option(help="Of the confidence interval.")] = 0.95,
    seed: Seed = 0,
    groups: Annotated[
        str | None, typer.Option(help="A file with a label for each row; FILE:COLUMN picks one.")
    ] = None,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    json: AsJson = False,
    threads: Threads = None,
    memory_limit: Annotated[
        str | None, typer.Option(help="Memory beyond the inputs, such as 2GB.")
    ] = None,
    progress: Annotated[bool, typer.Option(help="Show a bar on a terminal.")] = True,
) -> None:
    """Test whether A's closest layer is closer to a target than B's."""
    import similis
    from similis.cli.compare import _read_groups
    from similis.cli.results import tell_remarks
    from similis.results.scores import direction_of

    keywords = table_keywords(3, labels, header, columns, sheet)
    first, second, third = (
        similis.load(source, **own) for source, own in zip((a, b, target), keywords, strict=True)
    )
    shapes = {name: stored.shape for name, stored in first.stored.items()}
    with warnings.catch_warnings(action="ignore", category=similis.ScoreWarning):
        found = similis.closer(
            first,
            second,
            third,
            measure,
            level=level,
            resamples=resamples,
            seed=seed,
            groups=None if groups is None else _read_groups(groups, shapes, labels),
            threads=threads,
            memory_limit=memory_limit,
            progress=progress and sys.stderr.isatty(),
        )
    way = direction_of(found.measure)
    if json:
        fields = {field.name: getattr(found, field.name) for field in dataclasses.fields(found)}
        print(dumps(_for_json(fields | {"closer": way})))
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


def _for_json(value: Any) -> Any:
    if isinstance(value, dict) or hasattr(value, "_asdict"):
        fields = value if isinstance(value, dict) else value._asdict()
        return {key: _for_json(item) for key, item in fields.items()}
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int) else list(map(_for_json, value))
