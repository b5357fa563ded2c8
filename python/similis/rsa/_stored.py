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
    def to_dict(self) -> dict[str, Any]: ...

    def save(self, filename: PathOrFile, file_type: str = "hdf5", overwrite: bool = False) -> None:
        """Write HDF5 that rsatoolbox opens too: to a path, whole or not at all, or to a file that
        is open for bytes."""
        from similis.io.rsa_hdf5 import has_content, write_tree

        check_file_type(file_type)
        if not overwrite and has_content(filename):
            raise ValueError(f"{filename} exists already; pass overwrite=True to replace it")
        write_tree(filename, self.to_dict())


class Stored(Saved):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and same(self.to_dict(), other.to_dict())

    def copy(self) -> Self:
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
