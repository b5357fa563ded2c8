"""What `RDMs`, datasets and results share: each is its dictionary, to compare, copy and save."""

import copy
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Self, TypeVar

from similis.io.files import PathLike, reading
from similis.rsa._descriptors import same

PathOrFile = PathLike | IO[bytes]
_Built = TypeVar("_Built")


class Saved(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The fields by name, as `save` writes them."""

    def save(self, filename: PathOrFile, file_type: str = "hdf5", overwrite: bool = False) -> None:
        """Write an HDF5 file, which rsatoolbox opens too.

        Args:
            filename: A path, or a file that is open for bytes. A path is written whole or not at
                all. It gets HDF5 whatever its suffix, so end it in ".hdf5" or ".h5".
            file_type: Only "hdf5". Pickles are not offered, since they can run code.
            overwrite: Whether to replace what the file holds.

        Raises:
            ValueError: The file exists already, `file_type` is another, or a descriptor holds
                something that HDF5 cannot store.
            OSError: The file cannot be written, as when its folder does not exist.

        Examples:
            >>> from similis import rsa
            >>> rsa.rdm.RDMs([1, 2, 3]).save("saved.hdf5", overwrite=True)
            >>> rsa.rdm.load_rdm("saved.hdf5").dissimilarities
            array([[1., 2., 3.]])
        """
        from similis.io.rsa_hdf5 import has_content, write_tree

        check_file_type(file_type)
        if not overwrite and has_content(filename):
            raise ValueError(f"{filename} exists already; pass overwrite=True to replace it")
        write_tree(filename, self.to_dict())


class Stored(Saved):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and same(self.to_dict(), other.to_dict())

    def copy(self) -> Self:
        """Copy the numbers and the descriptors.

        Returns:
            An equal object, which can be changed without changing this one.

        Examples:
            >>> from similis import rsa
            >>> data = rsa.data.Dataset([[1, 2]])
            >>> data.copy() == data, data.copy() is data
            (True, False)
        """
        return copy.deepcopy(self)


def check_file_type(file_type: str | None) -> None:
    if file_type not in (None, "hdf5"):
        raise ValueError(f"file_type must be 'hdf5', not {file_type!r}; pickles can run code")


def load_saved(
    filename: PathOrFile, file_type: str | None, build: Callable[[Any], _Built], *members: str
) -> _Built:
    """What `save` wrote. Without `members`, it is another kind of thing."""
    from similis.io.rsa_hdf5 import read_tree

    check_file_type(file_type)
    with reading(Path(filename) if isinstance(filename, str | os.PathLike) else "the open file"):
        tree = read_tree(filename)
        if absent := [member for member in members if member not in tree]:
            raise ValueError(f"it has no {absent[0]!r}, only {', '.join(tree)}")
        return build(tree)
