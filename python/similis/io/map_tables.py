"""Maps as a table: a row for each place, the columns that say where it is, and one for each map."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.table import TableOptions
from similis.io.files import check_format, reading
from similis.io.tables.headers import Header
from similis.io.tables.reading import read_table
from similis.io.tables.writing import from_text_cell, write_table

MAP_TABLE_SUFFIXES = (".csv", ".tsv")
_FORMAT = 1
_TEXTS = ("region", "sensor")
_PLACES = (*_TEXTS, "x", "y", "z", "time")


class MapTable(NamedTuple):
    places: dict[str, NDArray[Any]]
    maps: dict[str, NDArray[Any]]


def write_map_table(
    path: Path, places: Mapping[str, NDArray[Any]], names: Sequence[str], maps: NDArray[Any]
) -> None:
    headings = [f"{name} (model)" if name in (*_PLACES, "format") else name for name in names]
    columns = [column.tolist() for column in (*places.values(), *maps)]
    lines = [[*line, _FORMAT] for line in zip(*columns, strict=True)]
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    write_table(path, [[*places, *headings, "format"], *lines], delimiter)


def read_map_table(path: Path) -> MapTable:
    with reading(path):
        table = read_table(path, TableOptions(labels=False, design=_TEXTS), lambda *_: Header(0, 1))
        columns = {from_text_cell(heading): k for k, heading in enumerate(table.headings)}
        if "format" in columns:
            check_format(table.numbers([columns.pop("format")]).max(), _FORMAT)
        texts = {
            name: np.array(
                [from_text_cell(str(cell)) for cell in table.as_typed(columns.pop(name))]
            )
            for name in _TEXTS
            if name in columns
        }
        maps = {name: table.numbers([k])[:, 0].astype(np.float64) for name, k in columns.items()}
        places = texts | {name: maps.pop(name) for name in _PLACES if name in maps}
        if not (maps and places.keys() & {*_TEXTS, "time"}):
            raise ValueError("it needs a column 'region', 'sensor' or 'time', and one of scores")
    return MapTable(places, maps)
