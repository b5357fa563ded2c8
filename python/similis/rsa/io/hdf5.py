"""Nested dictionaries in the HDF5 layout of saved RDMs, datasets and results."""

from collections.abc import Mapping
from typing import Any

from similis.io.rsa_hdf5 import write_tree
from similis.rsa._stored import PathOrFile, load_saved

__all__ = ["read_dict_hdf5", "write_dict_hdf5"]


def write_dict_hdf5(fhandle: PathOrFile, dictionary: Mapping[str, Any]) -> None:
    """Save a dictionary of text, numbers, arrays, lists and further dictionaries.

    Args:
        fhandle: A path, or a file that is open for bytes. What it held is replaced.
        dictionary: Its keys are text.

    Raises:
        ValueError: A value is of another type.

    Examples:
        >>> import io
        >>> from similis.rsa.io.hdf5 import write_dict_hdf5
        >>> write_dict_hdf5(file := io.BytesIO(), {"runs": 8})
        >>> file.getvalue()[1:4]
        b'HDF'
    """
    write_tree(fhandle, dictionary)


def read_dict_hdf5(fhandle: PathOrFile) -> dict[str, Any]:
    """Read the dictionary that `write_dict_hdf5` saved, or the fields of any saved object.

    Args:
        fhandle: A path, or a file that is open for bytes.

    Returns:
        The dictionary. Lists of numbers or of text have become arrays.

    Raises:
        FileNotFoundError: There is no such file.
        ValueError: The file is damaged, or has a newer format.

    Examples:
        >>> import io
        >>> from similis.rsa.io.hdf5 import read_dict_hdf5, write_dict_hdf5
        >>> write_dict_hdf5(file := io.BytesIO(), {"runs": 8})
        >>> read_dict_hdf5(file)
        {'runs': 8}
    """
    return load_saved(fhandle, None, dict)
