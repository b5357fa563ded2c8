"""Saved scores. docs/files.md describes the formats."""

import csv
import itertools
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis._scores import Remark, Scores, canonical, direction_of
from similis.io.files import PathLike, check_target, reading, replacing, suffix_among
from similis.io.tables import as_text_cell, from_text_cell, parse_number, read_table

FORMAT_VERSION = 1
SUFFIXES = (".csv", ".tsv", ".json")
_REQUIRED = ("measure", "row", "column", "value")


def json_numbers(values: NDArray[np.float64]) -> Any:
    """Nested lists, with null for NaN."""
    return np.where(np.isnan(values), np.array(None), values).tolist()


def as_json(scores: Scores) -> str:
    document = {
        "format": FORMAT_VERSION,
        "version": _core.version(),
        "measures": scores.measures,
        "closer": [direction_of(name) for name in scores.measures],
        "rows": scores.rows,
        "columns": scores.columns,
        "values": json_numbers(scores.values),
        "undefined": [remark._asdict() for remark in scores.undefined],
        "cautions": [remark._asdict() for remark in scores.cautions],
    }
    return json.dumps(document, allow_nan=False)


def _write_table(scores: Scores, path: Path, delimiter: str) -> None:
    notes = {remark[:3]: remark.reason for remark in scores.undefined + scores.cautions}
    closer = {name: direction_of(name) for name in scores.measures}
    cells = itertools.product(scores.measures, scores.rows, scores.columns)
    stamp = [_core.version(), FORMAT_VERSION]
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=delimiter)
        writer.writerow([*_REQUIRED, "closer", "note", "version", "format"])
        for cell, value in zip(cells, scores.values.ravel().tolist(), strict=True):
            number = "" if math.isnan(value) else value
            note = as_text_cell(notes.get(cell, ""))
            writer.writerow([*map(as_text_cell, cell), number, closer[cell[0]], note, *stamp])


def save_scores(scores: Scores, path: PathLike) -> None:
    suffix = check_target(path, SUFFIXES)
    with replacing(path) as temporary:
        if suffix == ".json":
            temporary.write_text(as_json(scores) + "\n", encoding="utf-8")
        else:
            _write_table(scores, temporary, "\t" if suffix == ".tsv" else ",")


def _check_format(version: Any) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(f"its format {version:g} is newer than this similis reads; upgrade")


def _read_json(path: Path) -> Scores:
    document = json.loads(path.read_bytes())
    _check_format(document["format"])
    measures, rows, columns = (document[key] for key in ("measures", "rows", "columns"))
    values = np.array(document["values"], dtype=np.float64)
    if values.shape != (len(measures), len(rows), len(columns)):
        raise ValueError(f"values of shape {values.shape} do not fit its measures and labels")
    undefined, cautions = ([Remark(**r) for r in document[k]] for k in ("undefined", "cautions"))
    return Scores(values, measures, rows, columns, undefined, cautions)


def _field_names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _read_cells(path: Path) -> dict[tuple[str, ...], tuple[float, str]]:
    """The value and note of each (measure, row, column)."""
    lines = read_table(path, lambda cells: set(_REQUIRED) <= set(_field_names(cells)))
    if len(lines) < 2:
        raise ValueError(f"it has no scores under a header of {', '.join(_REQUIRED)}")
    header = _field_names(lines[0][1])
    found: dict[tuple[str, ...], tuple[float, str]] = {}
    for number, cells in lines[1:]:
        fields = dict(zip(header, cells, strict=False))
        if not fields.keys() >= set(_REQUIRED) or any(cells[len(header) :]):
            raise ValueError(f"line {number} has {len(cells)} cells under {len(header)} headings")
        _check_format(parse_number(fields.get("format", ""), number))
        measure = canonical(fields["measure"].strip())
        key = (measure, from_text_cell(fields["row"]), from_text_cell(fields["column"]))
        if key in found:
            raise ValueError(f"line {number} repeats the score of {key}")
        found[key] = parse_number(fields["value"], number), from_text_cell(fields.get("note", ""))
    return found


def _read_table(path: Path) -> Scores:
    found = _read_cells(path)
    measures, rows, columns = (list(dict.fromkeys(axis)) for axis in zip(*found, strict=True))
    values: list[float] = []
    undefined: list[Remark] = []
    cautions: list[Remark] = []
    for key in itertools.product(measures, rows, columns):
        if key not in found:
            raise ValueError(f"it has no line for {key}")
        value, note = found[key]
        values.append(value)
        if note:
            (undefined if math.isnan(value) else cautions).append(Remark(*key, note))
    table = np.reshape(values, (len(measures), len(rows), len(columns)))
    return Scores(table, measures, rows, columns, undefined, cautions)


def load_scores(path: PathLike) -> Scores:
    read = _read_json if suffix_among(path, SUFFIXES) == ".json" else _read_table
    with reading(path):
        return read(Path(path))
