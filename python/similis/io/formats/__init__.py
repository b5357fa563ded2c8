"""A reader for each kind of file of arrays. A new format is a function and a line in READERS."""

import importlib
from pathlib import Path

from similis.io.files import reading, suffix_among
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
    **dict.fromkeys([".csv", ".tsv", ".txt"], "text:list_table"),
}
_PICKLES = (".pkl", ".pickle", ".joblib")


def format_of(path: Path) -> str:
    if any((path / name).is_file() for name in ("zarr.json", ".zgroup", ".zarray")):
        return ".zarr"
    return path.suffix.lower()


def list_file(path: Path) -> Listing:
    if format_of(path) in _PICKLES:
        raise ValueError(f"{path} is a pickle, which could run code; save it as .npz instead")
    if format_of(path) not in READERS:
        suffix_among(path, READERS)
    module, function = READERS[format_of(path)].split(":")
    with reading(path):
        listing: Listing = getattr(importlib.import_module(f"{__name__}.{module}"), function)(path)
    return listing
