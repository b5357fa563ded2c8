"""RDMs from files. docs/files.md describes what is accepted."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

from similis.inputs.labels import samples_of
from similis.inputs.names import readable_name
from similis.inputs.squares import in_row_order, split_square
from similis.inputs.table import TableOptions
from similis.io.arrays import say_notes
from similis.io.files import (
    EXCEL_SUFFIXES,
    HDF5_SUFFIXES,
    TABLE_SUFFIXES,
    reading,
    suffix_among,
)
from similis.io.formats import READERS, list_file
from similis.rsa._descriptors import labels_of
from similis.rsa._stored import PathOrFile, load_saved
from similis.rsa.rdm._pairs import find_sides, from_pairs
from similis.rsa.rdm._rdms import RDMs, altered, rdms_from_dict
from similis.rsa.rdm._stored_arrays import build, stored_vectors
from similis.rsa.rdm._variables import from_variables


def _from_table(path: Path, options: TableOptions) -> RDMs:
    from similis.io.tables.headers import above_square
    from similis.io.tables.reading import read_table

    table, notes = read_table(path, options, above_square), list[str]()
    if sides := find_sides(table, options):
        notes += table.notes
        rdms = from_pairs(table, sides, options, readable_name(path.stem), notes)
    else:
        samples = split_square(table, options)
        values, labellings = in_row_order(samples, notes)
        vectors = stored_vectors(values, "the table" + "".join(f" ({note})" for note in notes))
        labels, notes = samples_of(labellings), samples.notes + notes
        if values.shape[0] != values.shape[1] or values.size == 1:
            rdms = build(vectors, labels if len(vectors) == len(values) else None)
        else:
            rdms = build(
                vectors, [readable_name(path.stem)], None if options.labels is False else labels
            )
    say_notes((path, note) for note in notes)
    return rdms


def _saved_rdms(path: Path, options: TableOptions) -> RDMs | None:
    """None for a file that `RDMs.save` has not written."""
    from similis.io.rsa_hdf5 import has_members, read_tree

    if has_members(path, "measurements"):
        raise ValueError("it holds a Dataset; estimate its RDM first, with calc_rdm")
    if not has_members(path, "dissimilarities", "rdm_descriptors"):
        return None
    return _labelled(rdms_from_dict(read_tree(path)), options)


def _labelled(rdms: RDMs, options: TableOptions) -> RDMs:
    if options.labels is None:
        return rdms
    kept = {k: labels_of(rdms.pattern_descriptors, k) for k in map(str, options.label_columns)}
    return altered(rdms, pattern_descriptors=kept)


def _read(path: Path, suffix: str, variable: str | None, options: TableOptions) -> RDMs:
    with reading(path):
        if suffix in TABLE_SUFFIXES:
            if variable is not None and suffix not in EXCEL_SUFFIXES:
                raise ValueError("a table has no variables to choose from")
            sheet = options.sheet if variable is None else variable
            return _from_table(path, dataclasses.replace(options, sheet=sheet))
        may_be_saved = suffix in HDF5_SUFFIXES and variable is None
        if may_be_saved and (saved := _saved_rdms(path, options)) is not None:
            return saved
        return from_variables(path, list_file(path, options, suffix), variable, options)


def load_rdm(
    filename: PathOrFile,
    file_type: str | None = None,
    *,
    variable: str | None = None,
    labels: Sequence[str | int] | str | int | bool | None = None,
    header: bool | None = None,
    columns: Sequence[str | int] | str | None = None,
    sheet: str | int | None = None,
) -> RDMs:
    r"""Read RDMs from a file.

    It reads the HDF5 files of `RDMs.save` and of rsatoolbox; MATLAB, NumPy and other files of
    arrays; and tables that hold a square matrix, a row for each RDM, or a line for each pair of
    conditions. No code in a file is ever run.

    Args:
        filename: A path, whose suffix gives the format. An open file must hold what `RDMs.save`
            wrote.
        file_type: The format, such as "hdf5" or "csv", if the suffix does not give it.
        variable: Which variable or sheet to read, where the file has several candidates.
        labels: The column, vector or descriptor that names the conditions, or the two columns that
            do in a table of pairs. False for none, so that conditions pair by position.
        header: Whether a table's first line holds headings. By default that is found out.
        columns: The columns of a table that hold the dissimilarities, by heading or position.
        sheet: The sheet of a workbook, by name or position.

    Returns:
        The RDMs, with the labels that the file has.

    Raises:
        FileNotFoundError: There is no such file.
        ValueError: The file is damaged, has an unknown suffix, holds no RDM or several candidates,
            or holds a matrix that is not symmetric or looks like similarities.

    Warns:
        InputWarning: It says which columns or vectors were taken as labels, or left out.

    Examples:
        >>> from pathlib import Path
        >>> from similis.rsa.rdm import load_rdm
        >>> _ = Path("ratings.csv").write_text(",cat,dog,bus\ncat,0,1,5\ndog,1,0,4\nbus,5,4,0\n")
        >>> rdm = load_rdm("ratings.csv")
        >>> rdm.pattern_descriptors["condition"], rdm.dissimilarities
        (['cat', 'dog', 'bus'], array([[1., 5., 4.]]))
    """
    options = TableOptions.of(labels, header, columns, sheet)
    if not isinstance(filename, str | os.PathLike):
        return _labelled(
            load_saved(filename, file_type, rdms_from_dict, "dissimilarities"), options
        )
    suffix = suffix_among(filename if file_type is None else f"{filename}.{file_type}", READERS)
    return _read(Path(filename), suffix, variable, options)
