"""Datasets from files. docs/files.md describes what is accepted."""

import os
from collections.abc import Sequence
from pathlib import Path

from similis.inputs.labels import twins_note
from similis.inputs.names import readable_name
from similis.inputs.pieces import MemoryShare
from similis.inputs.table import TableOptions
from similis.io.arrays import list_arrays, say_notes
from similis.io.files import HDF5_SUFFIXES, reading
from similis.io.formats import READERS, format_of
from similis.results.phrases import quote_some
from similis.rsa._stored import PathOrFile, check_file_type, load_saved
from similis.rsa.data._dataset import Dataset, descriptors_of
from similis.rsa.data._temporal import dataset_from_dict


def _saved_dataset(path: Path, is_hdf5: bool = False) -> Dataset | None:
    """None for a file that `Dataset.save` has not written."""
    from similis.io.rsa_hdf5 import has_members, read_tree

    if not path.is_file():
        return None
    is_hdf5 = is_hdf5 or format_of(path) not in (*READERS, ".pkl")
    with reading(path):
        if is_hdf5 or (
            format_of(path) in (*HDF5_SUFFIXES, ".hdf")
            and has_members(path, "measurements", "obs_descriptors")
        ):
            return dataset_from_dict(read_tree(path))
    return None


def load_datasets(source: str, options: TableOptions) -> list[Dataset]:
    """One for each matrix, each with a descriptor "name"."""
    if dataset := _saved_dataset(Path(source)):
        dataset.descriptors = {"name": readable_name(Path(source).stem)} | dataset.descriptors
        return [dataset]
    inputs = list_arrays(source, options, as_datasets=True).stored
    matrices = {name: given for name, given in inputs.items() if len(given.source.shape) > 1}
    for given in matrices.values():
        columns = (given.design[name] for name in options.design if name in given.design)
        say_notes((Path(source), note) for values in columns for note in twins_note(values))
    with reading(source):
        if not matrices:
            raise ValueError("it holds no matrix of observations × channels")
        return [
            Dataset(
                given.source.read(name, MemoryShare()),
                {"name": name if len(matrices) > 1 else readable_name(Path(source).stem)},
                descriptors_of(given),
                {"channel": given.features} if given.features else None,
            )
            for name, given in matrices.items()
        ]


def load_dataset(
    filename: PathOrFile,
    file_type: str | None = None,
    *,
    labels: str | int | bool | None = None,
    header: bool | None = None,
    columns: Sequence[str | int] | str | None = None,
    sheet: str | int | None = None,
) -> Dataset:
    """Read a dataset from a file.

    It reads the HDF5 files of `Dataset.save` and of rsatoolbox, and one matrix from any table or
    file of arrays that `similis.load` reads. The columns and vectors that describe the rows become
    observation descriptors.

    Args:
        filename: A path, or "FILE:KEY" to choose among several matrices. An open file must hold
            what `Dataset.save` wrote.
        file_type: "hdf5" to read a saved dataset whatever its suffix.
        labels: The column, or the vector beside the matrix, that labels the rows. False for none.
        header: Whether a table's first line holds headings. By default that is found out.
        columns: The columns of a table that hold the measurements, by heading, position or glob.
        sheet: The sheet of a workbook, by name or position.

    Returns:
        A `Dataset`, or a `TemporalDataset` if one was saved.

    Raises:
        FileNotFoundError: There is no such file.
        ValueError: The file is damaged or is a pickle, or holds no matrix or several.

    Warns:
        InputWarning: It says which columns or vectors were taken as labels, or left out.

    Examples:
        >>> from similis.rsa.data import Dataset, load_dataset
        >>> Dataset([[1, 2], [3, 4]], {"subject": "BE"}).save("subject.hdf5")
        >>> load_dataset("subject.hdf5").descriptors
        {'subject': 'BE'}
    """
    check_file_type(file_type)
    if not isinstance(filename, str | os.PathLike):
        return load_saved(filename, file_type, dataset_from_dict, "measurements")
    if dataset := _saved_dataset(Path(filename), file_type == "hdf5"):
        return dataset
    found = load_datasets(os.fspath(filename), TableOptions.of(labels, header, columns, sheet))
    if len(found) > 1:
        names = quote_some(dataset.descriptors["name"] for dataset in found)
        raise ValueError(f"{filename} holds the matrices {names}; choose one with FILE:KEY")
    return found[0]
