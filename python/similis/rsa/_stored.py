"""What `RDMs` and `Dataset` share: each is its dictionary, to compare, copy and save."""

import copy
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

from similis.io.files import PathLike
from similis.rsa._descriptors import same


class Stored(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and same(self.to_dict(), other.to_dict())

    def copy(self) -> Self:
        return copy.deepcopy(self)

    def save(self, filename: PathLike, file_type: str = "hdf5", overwrite: bool = False) -> None:
        """Write an HDF5 file that rsatoolbox opens too, whole or not at all."""
        from similis.io.rsa_hdf5 import write_tree

        if file_type != "hdf5":
            raise ValueError(f"file_type must be 'hdf5', not {file_type!r}; pickles can run code")
        if not overwrite and Path(filename).exists():
            raise ValueError(f"{filename} exists already; pass overwrite=True to replace it")
        write_tree(filename, self.to_dict())
