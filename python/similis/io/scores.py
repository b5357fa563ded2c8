"""Saved scores. docs/files.md describes the formats."""

import itertools
import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, MutableSequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.io.files import (
    SCORES_SUFFIXES,
    PathLike,
    check_format,
    check_target,
    reading,
    replacing,
    suffix_among,
)
from similis.io.tables.headers import MOST_TITLE_LINES
from similis.io.tables.numbers import to_number
from similis.io.tables.sheet import DELIMITERS, Sheet, read_lines
from similis.io.tables.writing import from_text_cell, write_table
from similis.results.origin import Origin
from similis.results.remarks import (
    Cause,
    GridLabels,
    Reason,
    Remark,
    Remarks,
    as_remarks,
    causes_of,
)
from similis.results.scores import Scores, canonical

TABLE_FORMAT = 1
JSON_FORMAT = 2  # written only when the remarks are too many to list
_BETWEEN_NOTES = "; and also: "
_KINDS = {"undefined": _core.RemarkKind.undefined, "cautions": _core.RemarkKind.caution}
_TESTS = ("p_value", "corrected_p_value")
_INTERVALS = ("low", "high", "standard_error")
_NUMBERS = ("value", *_TESTS, *_INTERVALS)
_STAMPS = ("permutations", "resamples", "level")
_REQUIRED = ("measure", "row", "column", "value")


def json_numbers(values: NDArray[np.float64]) -> Any:
    """Nested lists, with null for NaN."""
    return np.where(np.isnan(values), np.array(None), values).tolist()


def _json_array(items: Iterable[Iterable[str]]) -> Iterator[str]:
    yield "["
    for k, item in enumerate(items):
        yield ", " if k else ""
        yield from item
    yield "]"


def _json_rows(table: NDArray[np.float64]) -> Iterator[str]:
    return _json_array([json.dumps(json_numbers(row), allow_nan=False)] for row in table)


def _json_cause(cause: Cause) -> Iterator[str]:
    measure, reason, cells = cause
    fields = {"measure": measure, "reason": reason, "kind": reason.kind.name}
    yield json.dumps(fields | {"cells": cells.tolist()})


def _stamp(scores: Scores) -> dict[str, float]:
    """What any p-values and intervals rest on."""
    tests = {"permutations": scores.permutations} if scores.permutations else {}
    draws = {"resamples": scores.resamples, "level": scores.level} if scores.resamples else {}
    return tests | draws


def json_pieces(scores: Scores) -> Iterator[str]:
    """One object and a newline, a row at a time, since the whole is many times the scores' size."""
    lists = {"undefined": scores.undefined, "cautions": scores.cautions}
    by_cause = any(isinstance(remarks, Remarks) for remarks in lists.values())
    head = {
        "format": JSON_FORMAT if by_cause else 1,
        "version": _core.version(),
        "measures": scores.measures,
        "closer": list(scores.directions.values()),
        "rows": scores.rows,
        "columns": scores.columns,
    }
    origins = {"origins": [o._asdict() for o in scores.origins]} if scores.origins else {}
    yield json.dumps(head | _stamp(scores) | origins).removesuffix("}")
    for key, array in scores.arrays().items():
        yield f', "{key}s": '
        yield from _json_array(map(_json_rows, array))
    labels = GridLabels(scores.measures, scores.rows, scores.columns)
    for key, remarks in lists.items():
        yield f', "{key}": '
        if by_cause:
            yield from _json_array(map(_json_cause, causes_of(remarks, labels, _KINDS[key])))
        else:
            yield json.dumps([remark._asdict() for remark in remarks])
    yield "}\n"


def as_json(scores: Scores) -> str:
    return "".join(json_pieces(scores)).rstrip()


def _notes(scores: Scores) -> Iterator[str]:
    """The note of each cell in turn."""
    labels = GridLabels(scores.measures, scores.rows, scores.columns)
    places = {measure: k for k, measure in enumerate(scores.measures)}
    notes = np.full((len(places), len(scores.rows) * len(scores.columns)), "", object)
    for remarks in (scores.cautions, scores.undefined):
        for measure, reason, cells in causes_of(remarks, labels, _core.RemarkKind.caution):
            own = notes[places[measure]]
            earlier = own[cells]
            later = {a: f"{a}{_BETWEEN_NOTES}{reason}" if a else reason for a in set(earlier)}
            own[cells] = np.fromiter(map(later.get, earlier), object, len(earlier))
    yield from notes.flat


def _lines(scores: Scores) -> Iterator[list[object]]:
    notes = _notes(scores)
    cells = itertools.product(scores.measures, scores.rows, scores.columns)
    arrays = scores.arrays()
    stamp = _stamp(scores)
    ending = [*stamp.values(), _core.version(), TABLE_FORMAT]
    yield [*_REQUIRED[:3], *arrays, "closer", "note", *stamp, "version", "format"]
    columns = (map(float, array.flat) for array in arrays.values())
    for cell, note, *numbers in zip(cells, notes, *columns, strict=True):
        yield [*cell, *numbers, scores.directions[cell[0]], note, *ending]


def save_scores(scores: Scores, path: PathLike) -> None:
    suffix = check_target(path, SCORES_SUFFIXES)
    if suffix != ".json":
        write_table(path, _lines(scores), "\t" if suffix == ".tsv" else ",")
        return
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as stream:
        stream.writelines(json_pieces(scores))


def _read_causes(entries: list[dict[str, Any]], labels: GridLabels) -> MutableSequence[Remark]:
    causes = []
    for entry in entries:
        cells = np.sort(np.array(entry["cells"], np.int64))
        size = len(labels.rows) * len(labels.columns)
        if not (cells.size and cells[0] >= 0 and cells[-1] < size):
            raise ValueError(f"the cells of {entry['reason']!r} do not lie within its grid")
        reason = Reason.of(entry["reason"], _core.RemarkKind[entry["kind"]])
        causes.append(Cause(entry["measure"], reason, cells.astype(np.min_scalar_type(size))))
    return as_remarks(causes, labels)


def _read_json(path: Path) -> Scores:
    document = json.loads(path.read_bytes())
    check_format(document["format"], JSON_FORMAT)
    measures, rows, columns = (document[key] for key in ("measures", "rows", "columns"))
    keys = [
        "value",
        *_TESTS * ("permutations" in document),
        *_INTERVALS * ("resamples" in document),
    ]
    arrays = {key: np.array(document[f"{key}s"], dtype=np.float64) for key in keys}
    values = arrays["value"]
    if any(array.shape != (len(measures), len(rows), len(columns)) for array in arrays.values()):
        raise ValueError(f"values of shape {values.shape} do not fit its measures and labels")
    undefined, cautions = (
        _read_causes(document[key], GridLabels(measures, rows, columns))
        if document["format"] >= 2
        else [Remark(**entry) for entry in document[key]]
        for key in _KINDS
    )
    directions = dict(zip(measures, document["closer"], strict=True))
    scores = Scores(values, measures, rows, columns, undefined, cautions, directions)
    scores.origins = tuple(map(Origin.from_json, document.get("origins", ())))
    return _with_inference(scores, arrays, document)


def _with_inference(
    scores: Scores, arrays: Mapping[str, NDArray[np.float64]], stamp: Mapping[str, float]
) -> Scores:
    if stamp.get("permutations", 0) > 0:
        scores.p_values, scores.corrected_p_values = (arrays[key] for key in _TESTS)
        scores.permutations = int(stamp["permutations"])
    if stamp.get("resamples", 0) > 0:
        scores.low, scores.high, scores.standard_errors = (arrays[key] for key in _INTERVALS)
        scores.resamples, scores.level = int(stamp["resamples"]), float(stamp["level"])
    return scores


def _field_names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _measure_name(fields: dict[str, str], directions: dict[str, str]) -> str:
    typed = from_text_cell(fields["measure"].strip())
    try:
        return canonical(typed)
    except ValueError:
        closer = fields.get("closer", "").strip().lower()
        if closer not in ("higher", "lower"):
            raise
        directions[typed] = closer
        return typed


def _read_lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    """From the header on. The delimiter is the one under which there is a header."""
    lines = read_lines(path)
    for delimiter in DELIMITERS:
        head = Sheet(lines[: 2 * MOST_TITLE_LINES], delimiter)
        for start in range(len(head.records)):
            if set(_REQUIRED) <= set(_field_names(head.raw_cells(start))):
                sheet = Sheet(lines, delimiter)
                below = range(start, len(sheet.records))
                return ((sheet.line_numbers[k], sheet.raw_cells(k)) for k in below)
    return iter(())


def _number(cell: str, line: int) -> float:
    try:
        return to_number(cell, "," if "," in cell else ".")
    except ValueError:
        raise ValueError(f"line {line} has {cell!r} where a number belongs") from None


def _read_cells(
    path: Path, directions: dict[str, str]
) -> dict[tuple[str, ...], tuple[list[float], str]]:
    """The numbers and note of each (measure, row, column). Adds unknown measures' directions."""
    lines = list(_read_lines(path))
    if len(lines) < 2:
        raise ValueError(f"it has no scores under a header of {', '.join(_REQUIRED)}")
    header = _field_names(lines[0][1])
    found: dict[tuple[str, ...], tuple[list[float], str]] = {}
    for number, cells in lines[1:]:
        fields = dict(zip(header, (cell.lstrip(" ") for cell in cells), strict=False))
        if not fields.keys() >= set(_REQUIRED) or any(cells[len(header) :]):
            raise ValueError(f"line {number} has {len(cells)} cells under {len(header)} headings")
        check_format(_number(fields.get("format", ""), number), TABLE_FORMAT)
        measure = _measure_name(fields, directions)
        key = (measure, from_text_cell(fields["row"]), from_text_cell(fields["column"]))
        if key in found:
            raise ValueError(f"line {number} repeats the score of {key}")
        numbers = [_number(fields.get(k, ""), number) for k in (*_NUMBERS, *_STAMPS)]
        found[key] = numbers, from_text_cell(fields.get("note", ""))
    return found


def _read_table(path: Path) -> Scores:
    directions: dict[str, str] = {}
    found = _read_cells(path, directions)
    measures, rows, columns = (list(dict.fromkeys(axis)) for axis in zip(*found, strict=True))
    lines: list[list[float]] = []
    undefined: list[Remark] = []
    cautions: list[Remark] = []
    for key in itertools.product(measures, rows, columns):
        if key not in found:
            raise ValueError(f"it has no line for {key}")
        numbers, note = found[key]
        lines.append(numbers)
        remarks = undefined if math.isnan(numbers[0]) else cautions
        remarks += (Remark(*key, sys.intern(part)) for part in note.split(_BETWEEN_NOTES) if part)
    tables = np.transpose(lines).reshape(-1, len(measures), len(rows), len(columns))
    arrays = dict(zip(_NUMBERS + _STAMPS, tables, strict=True))
    scores = Scores(arrays["value"], measures, rows, columns, undefined, cautions, directions)
    return _with_inference(scores, arrays, {key: arrays[key].flat[0] for key in _STAMPS})


def load_scores(path: PathLike) -> Scores:
    read = _read_json if suffix_among(path, SCORES_SUFFIXES) == ".json" else _read_table
    with reading(path):
        return read(Path(path))
