"""safetensors, with the order of the layers and the labels of the samples in its metadata."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from similis.inputs.arrays import BFLOAT16
from similis.inputs.labels import Labels, as_column
from similis.inputs.names import readable_name
from similis.inputs.pieces import Pieces, tiles
from similis.io.files import check_format, replacing
from similis.io.formats.listing import Found, Listing, judge, natural_order

FORMAT_VERSION = 1
_TYPES = {"BOOL": "?", "BF16": "<u2", "F8_E4M3": "u1", "F8_E5M2": "u1"} | {
    f"{kind.upper()}{8 * size}": f"<{kind}{size}"
    for kind in "iuf"
    for size in (1, 2, 4, 8)
    if (kind, size) != ("f", 1)
}


def _float8_values(kind: str) -> NDArray[np.float16]:
    """For each byte. E5M2 is the upper half of a float16; E4M3 has an exponent biased by 7."""
    codes = np.arange(256, dtype=np.uint16)
    if kind == "F8_E5M2":
        return (codes << 8).view(np.float16)
    values = ((codes & 0x80) << 8 | (codes & 0x7F) << 7).view(np.float16) * np.float16(256)
    return np.where(codes & 0x7F == 0x7F, np.float16("nan"), values)


def _map(path: Path, offset: int, shape: tuple[int, ...], kind: str) -> NDArray[Any] | Pieces:
    stored = np.memmap(path, _TYPES[kind], "r", offset, shape)
    if not kind.startswith("F8"):
        return stored.view(BFLOAT16) if kind == "BF16" else stored
    values = _float8_values(kind)
    return Pieces(shape, lambda entries: ((k, values[stored[k]]) for k in tiles(shape, entries)))


def list_safetensors(path: Path) -> Listing:
    """The library checks the header. It cannot map a tensor, or give NumPy a bfloat16 one."""
    with safetensors.safe_open(path, "numpy") as file:
        metadata, names = file.metadata() or {}, set(file.keys())
    with path.open("rb") as stream:
        header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
        start = stream.tell()
    check_format(int(metadata.get("similis_format", 1)), FORMAT_VERSION)
    ours = metadata if "similis_format" in metadata else {}
    order = [name for name in json.loads(ours.get("layers", "[]")) if name in names]
    samples = Labels(as_column(map(str, json.loads(ours.get("samples", "[]")))))
    listing: Listing = {}
    for name in dict.fromkeys(order + natural_order(names)):
        kind, shape, offset = (
            header[name]["dtype"],
            tuple(header[name]["shape"]),
            start + header[name]["data_offsets"][0],
        )
        found = (
            judge(shape, np.dtype(_TYPES[kind]), partial(_map, path, offset, shape, kind))
            if kind in _TYPES
            else f"its type is {kind}"
        )
        if isinstance(found, Found) and len(samples.values) == shape[0]:
            found = found._replace(labellings=(samples,))
        listing[name] = found
    return listing


def save_layers(
    path: Path, layers: Mapping[str, NDArray[Any]], samples: list[str], about: dict[str, str]
) -> None:
    metadata = {
        "similis_format": str(FORMAT_VERSION),
        "layers": json.dumps(list(layers)),
        "samples": json.dumps(list(map(readable_name, samples))),
    } | {key: readable_name(value) for key, value in about.items()}
    with replacing(path) as temporary:
        try:
            safetensors.numpy.save_file(dict(layers), temporary, metadata)
        except safetensors.SafetensorError as error:
            raise OSError(str(error)) from error
