"""A reader for each kind of file of arrays. A new format is a function and a line in READERS."""

import importlib
from pathlib import Path

from similis.inputs.names import readable_name
from similis.inputs.table import TableOptions
from similis.io.files import TABLE_SUFFIXES, reading, suffix_among
from similis.io.formats.listing import Listing

# Each is imported when it is needed, since some of their libraries take a second to load.
READERS = {
    ".npy": "numpy_files:list_npy",
    ".npz": "numpy_files:list_npz",
    ".safetensors": "safetensors_files:list_safetensors",
    **dict.fromkeys([".h5", ".hdf5", ".hdf"], "hdf5:list_hdf5"),
    ".mat": "matlab:list_matlab",
    **dict.fromkeys([".pt", ".pth"], "torch_files:list_torch"),
    ".zarr": "zarr_stores:list_zarr",
    **dict.fromkeys(TABLE_SUFFIXES, "tables:list_table"),
}
_PICKLES = (".pkl", ".pickle", ".joblib")


def format_of(path: Path) -> str:
    if any((path / name).is_file() for name in ("zarr.json", ".zgroup", ".zarray")):
        return ".zarr"
    return path.suffix.lower()


def list_file(path: Path, options: TableOptions, suffix: str | None = None) -> Listing:
    """`suffix` gives the format, if the file's own does not."""
    suffix = suffix or format_of(path)
    if suffix in _PICKLES:
        raise ValueError(f"{path} is a pickle, which could run code; save it as .npz instead")
    if suffix not in READERS:
        suffix_among(path, READERS)
    module, function = READERS[suffix].split(":")
    reader = getattr(importlib.import_module(f"{__name__}.{module}"), function)
    with reading(path):
        listing: Listing = reader(path, options) if suffix in TABLE_SUFFIXES else reader(path)
    return {readable_name(name): entry for name, entry in listing.items()}
