"""The flags that settle how a table is read. They are the keywords of `similis.load`."""

from typing import Annotated, Any

import typer

_EACH = "Give it once for all files, or once for each."

LabelsFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--labels",
        metavar="COLUMN",
        help="The column of a table, or the vector beside the arrays, that names each row. With "
        f"`none`, rows are paired by position. {_EACH}",
    ),
]
HeaderFlag = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="Whether the first line of each table holds the names of its columns. By default "
        "this is worked out from the table.",
    ),
]
ColumnsFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--columns",
        metavar="LIST",
        help="The columns of a table that hold the measurements, such as `u1,u2` or `'u*'`. "
        f"{_EACH}",
    ),
]
SheetFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--sheet", metavar="NAME", help=f"The sheet to read of an Excel workbook. {_EACH}"
    ),
]


def _for_each(flag: str, values: list[str] | None, count: int) -> list[str | None]:
    """An empty value leaves that file to the reader."""
    if values and len(values) not in (1, count):
        raise ValueError(f"--{flag} is given {len(values)} times for {count} file(s). {_EACH}")
    return [value or None for value in ((values or [""]) * count)[:count]]


def _as_labels(value: str | None) -> Any:
    if value is not None and "," in value:
        return value.split(",")
    return False if value and value.lower() == "none" else value


def table_keywords(
    count: int, labels: LabelsFlag, header: HeaderFlag, columns: ColumnsFlag, sheet: SheetFlag
) -> list[dict[str, Any]]:
    """For each of this many files."""
    flags = {"labels": labels, "columns": columns, "sheet": sheet}
    return [
        {
            "labels": _as_labels(own_labels),
            "header": header,
            "columns": own_columns and own_columns.split(","),
            "sheet": own_sheet,
        }
        for own_labels, own_columns, own_sheet in zip(
            *(_for_each(flag, values, count) for flag, values in flags.items()), strict=True
        )
    ]
