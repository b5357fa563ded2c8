"""Files and folders of named arrays, as inputs."""

import dataclasses
import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from similis import _core
from similis.inputs.adapter import HoldsInputs
from similis.inputs.arrays import decoded, to_array
from similis.inputs.axes import ExtraAxes
from similis.inputs.input import Input, Source
from similis.inputs.labels import LabelledArray, Labels, as_column
from similis.inputs.pieces import MemoryShare
from similis.inputs.roles import with_roles
from similis.inputs.table import TableOptions
from similis.io.entries import Listed, list_source, select
from similis.io.files import EXCEL_SUFFIXES, PathLike, reading
from similis.io.formats import list_file
from similis.io.formats.listing import Found, Listing
from similis.io.row_vectors import RowVectors
from similis.results.phrases import option, spell_some
from similis.results.warnings import InputWarning, SkippedWarning, warn


@functools.lru_cache(maxsize=2)
def _list_again(path: Path, options: TableOptions, token: int) -> Listing:
    """Once for all the arrays of a file. `token` tells one call of `load` from the next."""
    return list_file(path, options)


class FileSource(Source):
    """One array of a file. It travels without its content, and is then found again by its key."""

    def __init__(
        self, listed: Listed, found: Found, options: TableOptions, transposed: bool, token: int
    ) -> None:
        self.path, self.key, self.transposed = listed.path, listed.key, transposed
        self.shape = found.shape[::-1] if transposed else found.shape
        self.place = f"{self.key!r} in {self.path}"
        self._found: Found | None = found
        self._options, self._token = options, token

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_found": None}

    def read(self, name: str, share: MemoryShare) -> NDArray[Any]:
        found = self._found or _list_again(self.path, self._options, self._token).get(self.key)
        stored = self.shape[::-1] if self.transposed else self.shape
        with reading(self.place):
            if not isinstance(found, Found) or found.shape != stored:
                raise ValueError("the file has changed since it was opened; load it again")
            array = to_array(found.read(), "it", share)
        return array.T if self.transposed else array


class ArrayFile(Mapping[str, NDArray[Any]], HoldsInputs):
    """Arrays in stored order, each read when it is asked for.

    `pairwise` takes the whole mapping, and then keeps to its memory limit while it reads. A vector
    of numbers that labels the rows, or lays them out as repeats or trials, is not listed, but can
    still be asked for by its name.

    Attributes:
        skipped: The reason for each entry that is no representation.
    """

    def __init__(
        self,
        source: str,
        stored: dict[str, Input],
        skipped: dict[str, str],
        unlisted: dict[str, Input] | None = None,
    ) -> None:
        self.source, self.stored, self.skipped = source, stored, skipped
        self._all = stored | (unlisted or {})

    def _inputs(self) -> Mapping[str, Input]:
        return self.stored

    def _only_input(self, name: str) -> Input:
        if len(self) > 1:
            is_workbook = self.source.lower().endswith(EXCEL_SUFFIXES)
            how = option("sheet", next(iter(self))) if is_workbook else "FILE:KEY"
            raise ValueError(
                f"{name} must be one array, but {self.source} has {len(self)}; "
                f"use pairwise, or select one with {how}"
            )
        return super()._only_input(name)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._all:
            raise KeyError(f"{self.source} has no array {name!r}; it has {', '.join(self)}")
        given = self._all[name]
        array = decoded(given.source.read(name, MemoryShare(_core.default_memory_limit())))
        is_described = given.labellings or given.design
        return LabelledArray.of(array, given.labellings, given.design) if is_described else array

    def __contains__(self, name: object) -> bool:
        return name in self._all

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)

    def __repr__(self) -> str:
        return f"<{self.source}: {', '.join(self)}>"


def say_notes(notes: Iterable[tuple[Path, str]]) -> None:
    """Each once, however many files it is true of."""
    files: dict[str, dict[str, None]] = {}
    for path, note in notes:
        files.setdefault(note, {})[path.name] = None
    for note, names in files.items():
        warn(f"{spell_some(names, 2)}: {note}", InputWarning)


def _turned(found: Found, options: TableOptions) -> Found:
    """The header of a table labels the samples."""
    has_labels = found.features is not None and options.labels is not False
    labellings = (Labels(as_column(found.features or ())),) if has_labels else ()
    said = ("its header labels the samples",) * has_labels
    return found._replace(labellings=labellings, design={}, features=None, notes=found.notes + said)


def list_arrays(
    source: str, options: TableOptions, *, transpose: bool = False, as_datasets: bool = False
) -> ArrayFile:
    """With `as_datasets`, every vector describes the rows, whatever its name."""
    entries, pattern = list_source(source, options)
    vectors, token = RowVectors(entries, options, as_datasets), int.from_bytes(os.urandom(8))
    inputs: dict[str, Input] = {}
    skipped: dict[str, str] = {}
    notes: list[tuple[Path, str]] = []
    for name, listed in (entries if pattern is None else select(entries, pattern, source)).items():
        if not isinstance(found := listed.entry, Found):
            skipped[name] = str(found)
            continue
        stored = FileSource(listed, found, options, transpose, token)
        with reading(listed.path):
            found = _turned(found, options) if transpose else found
            found = vectors.describe(name, found, stored.shape[0])
        inputs[name] = Input(
            name, stored, id(stored), found.labellings, found.design, found.features
        )
        notes += [(listed.path, note) for note in found.notes]
        if options.label_columns and not found.labellings and len(stored.shape) > 1:
            notes.append((listed.path, f"it has no labels {options.label_columns[0]!r}"))
    unlisted = {name: inputs.pop(name) for name in vectors.used if name in inputs}
    unused = spell_some(f"{k!r} ({why})" for k, why in skipped.items() if k not in vectors.used)
    if not inputs:
        raise ValueError(f"{source} holds no array of numbers" + f", only {unused}" * bool(unused))
    if unused:
        warn(f"skipping {unused} in {source}", SkippedWarning)
    say_notes(notes)
    return ArrayFile(source, inputs, skipped, unlisted)


def load(
    source: PathLike,
    *,
    labels: str | int | bool | None = None,
    header: bool | None = None,
    columns: Sequence[str | int] | str | None = None,
    sheet: str | int | None = None,
    transpose: bool = False,
    extra_axes: ExtraAxes = "flatten",
    feature_axis: int = -1,
    design: Mapping[str, str] | None = None,
) -> ArrayFile:
    """Open the arrays of a file, a folder or a glob of files, by name.

    Pass the result to `pairwise` as it is, or to `compare` if it holds one array. Their rows are
    then matched by label, and large arrays are read within the memory limit. No code in a file is
    ever run.

    Args:
        source: A .npy, .npz, .safetensors, HDF5, .mat, .pt or Zarr file, or a table in text, Excel
            or Parquet. A folder, or a glob such as `"run/*.npy"`, gives all its files' arrays.
            "FILE:KEY" selects some arrays: the key is a name, a group or a glob of names.
        labels: The column of a table, or the vector beside the arrays, that names each row. A
            column is given by its heading, or by its position from 0. With False there are no
            labels, so rows are paired by position. By default they are looked for.
        header: Whether the first line of a table holds the names of its columns. By default this
            is worked out from the table.
        columns: The columns of a table that hold the measurements, or a glob such as `"unit*"`.
        sheet: The sheet of a workbook. By default each sheet gives an array.
        transpose: True if the samples are in the columns. The axes of each array are reversed.
        extra_axes: What a measure does with an array of more than two axes, such as samples ×
            tokens × units. "flatten" makes each token's units further features, "mean" averages
            over the tokens, and "samples" makes each token a row.
        feature_axis: The axis of the units, for "mean", "samples" and measures of repeats or time.
        design: For measures of repeats or time, the column or vector that holds each row's
            "stimulus", or its "trial" and "step", as in `{"stimulus": "word"}`. Columns that are
            named after their role are found without this.

    Returns:
        A read-only mapping from names to NumPy arrays, in stored order. An array is read when you
        ask for it, and keeps all its axes. If its rows have labels, it lists them in ``samples``.
        The mapping's ``skipped`` gives the reason for each entry of the file that was left out.

    Raises:
        FileNotFoundError: Nothing has this name, or fits the glob.
        ValueError: The file is damaged, is a pickle, has an unknown suffix or holds no numbers; the
            key, column or sheet is not in it; or a table could be read in two ways. The message
            then names the keyword that settles it.
        ImportError: The format needs a package that is not installed. The message names it.

    Warns:
        InputWarning: It says what was taken as labels, and which lines or columns were left out.
        SkippedWarning: Some entries are not arrays of numbers.

    Examples:
        >>> import numpy as np, similis
        >>> X = np.array([[1, 0], [2, 1], [0, 3], [4, 1], [3, 5], [6, 2]])
        >>> np.savez("layers.npz", conv1=X, conv2=X**2, fc=X[:, :1])
        >>> layers = similis.load("layers.npz")
        >>> list(layers), layers["fc"].shape
        (['conv1', 'conv2', 'fc'], (6, 1))
        >>> similis.pairwise(similis.load("layers.npz:conv*")).rows
        ['conv1', 'conv2']
    """
    options = TableOptions.of(labels, header, columns, sheet)
    if isinstance(design, Mapping):
        named = tuple(name for name in design.values() if isinstance(name, str))
        options = dataclasses.replace(options, design=named)
    file = list_arrays(os.fspath(source), options, transpose=transpose)
    if design:  # an array with three axes has its design in those
        matrices = (item for item in file.stored.items() if len(item[1].source.shape) < 3)
        file.stored |= {k: with_roles(given, design) for k, given in matrices}
    file.stored = {k: given.with_axes(extra_axes, feature_axis) for k, given in file.stored.items()}
    return file
