"""Data frames of pandas, polars and Arrow, and the coordinates of xarray, as tables and labels."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.arrays import NUMERIC_OBJECTS, as_array
from similis.inputs.headings import kind_of
from similis.inputs.labels import (
    Design,
    Labellings,
    Labels,
    Trust,
    as_column,
    as_text,
    is_text,
    labels_among,
    ranked,
)
from similis.inputs.table import Table

if TYPE_CHECKING:
    import pandas as pd


class Rows(NamedTuple):
    """What an index says of the rows."""

    labellings: Labellings
    design: Design


def _is_instance(data: Any, module: str, *classes: str) -> bool:
    """Without importing a library that the user has not."""
    library = sys.modules.get(module)
    return library is not None and isinstance(data, tuple(getattr(library, k) for k in classes))


def is_series(data: Any) -> bool:
    return _is_instance(data, "pandas", "Series")


def is_xarray(data: Any) -> bool:
    return _is_instance(data, "xarray", "DataArray")


def is_frame(data: Any) -> bool:
    return (
        _is_instance(data, "pandas", "DataFrame", "Series")
        or _is_instance(data, "polars", "DataFrame", "LazyFrame", "Series")
        or _is_instance(data, "pyarrow", "Table", "RecordBatch")
    )


def as_pandas(data: Any) -> pd.DataFrame:
    """Of anything for which `is_frame` holds."""
    import pandas as pd

    data = data.collect() if _is_instance(data, "polars", "LazyFrame") else data
    data = data.to_frame() if _is_instance(data, "polars", "Series") or is_series(data) else data
    if _is_instance(data, "polars", "DataFrame"):  # its own to_pandas needs pyarrow
        arrays = {column.name: column.to_numpy() for column in data.get_columns()}
        return pd.DataFrame({name: list(a) if a.ndim > 1 else a for name, a in arrays.items()})
    frame: pd.DataFrame = data if isinstance(data, pd.DataFrame) else data.to_pandas()
    return frame


def stack_vectors(cells: list[Any], column: str) -> NDArray[Any]:
    """A missing cell, given as None, is a row of NaN."""
    rows = [
        None if cell is None else as_array(cell, f"the column {column!r}").ravel() for cell in cells
    ]
    sizes = {len(row): k for k, row in enumerate(rows) if row is not None}
    if len(sizes) > 1:
        (a, i), (b, j), *_ = sizes.items()
        raise ValueError(f"the column {column!r} has {a} numbers in row {i}, but {b} in row {j}")
    gap = np.full(next(iter(sizes)), np.nan, np.float32)
    return np.stack([gap if row is None else row for row in rows])


def table_of(frame: pd.DataFrame) -> Table:
    import pandas as pd

    is_numbered = isinstance(frame.columns, pd.RangeIndex)
    headings = ["" if is_numbered else as_text(name) for name in frame.columns]
    table = Table(frame.copy(deep=False), headings)
    for k, dtype in enumerate(frame.dtypes):
        if dtype.kind == "c":
            raise ValueError(
                f"{table.spell([k])} holds complex numbers, where real ones are needed"
            )
        if dtype.kind in "biuf":
            continue
        column = frame.iloc[:, k].astype(object)
        cells = [None if gap else cell for cell, gap in zip(column, column.isna(), strict=True)]
        filled = [cell for cell in cells if cell is not None]
        if pd.api.types.infer_dtype(filled) in NUMERIC_OBJECTS:
            table.cells.isetitem(k, np.array(cells, np.float64))
        elif np.ndim(filled[0]) > 0 and np.size(filled[0]) and not isinstance(filled[0][0], str):
            table.others[k] = stack_vectors(cells, headings[k])
        else:
            table.others[k] = np.array(["" if c is None else as_text(c) for c in cells], object)
            words = [cell for cell in filled if not isinstance(cell, int | float)]
            if 2 * len(words) < len(filled):
                table.faults[k] = f"{table.spell([k])} has {words[0]!r} where a number belongs"
    return table


def _level(index: pd.Index[Any]) -> Labels:
    name = "" if index.name is None else as_text(index.name)
    plain = np.asarray(index)
    if plain.dtype.kind in "mM":
        return Labels(as_column(index.astype(str)), Trust.HINT)
    values = as_column(plain)
    if is_text(values):
        return Labels(values, Trust.CERTAIN, name)
    if name:
        is_key = kind_of(name).names_samples and values.dtype.kind in "iu"
        return Labels(values, Trust.LIKELY if is_key else Trust.HINT, name)
    is_default = np.array_equal(np.sort(values), np.arange(len(values)))
    return Labels(values, Trust.ROW_NUMBERS if is_default else Trust.HINT)


def describe_index(index: pd.Index[Any]) -> Rows:
    if index.nlevels == 1:
        labels = _level(index)
        return Rows((labels,), {labels.name: labels.values} if labels.name else {})
    levels = [_level(index.get_level_values(k)) for k in range(index.nlevels)]
    design = {level.name or f"level {k}": level.values for k, level in enumerate(levels)}
    joined = ["/".join(parts) for parts in zip(*(level.texts for level in levels), strict=True)]
    return Rows(ranked([*labels_among(design), Labels(as_column(joined), Trust.LIKELY)]), design)


def describe_coordinates(array: Any) -> Rows:
    """Those of an xarray's first dimension."""
    first = array.dims[:1]
    own = describe_index(array.indexes[first[0]]) if set(first) & set(array.indexes) else None
    others = {
        str(name): as_column(coordinate.values)
        for name, coordinate in array.coords.items()
        if first and coordinate.dims == first and name not in array.indexes
    }
    own = own or Rows((), {})
    return Rows(ranked([*own.labellings, *labels_among(others)]), {**own.design, **others})
