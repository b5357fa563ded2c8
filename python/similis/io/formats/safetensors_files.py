"""safetensors, with the order of the layers and the labels of the samples in its metadata."""

import json
import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from numpy.typing import NDArray

from similis.inputs.arrays import BFLOAT16
from similis.inputs.extracted import Parts, describe_rows
from similis.inputs.labels import Design, as_column
from similis.inputs.names import readable_name
from similis.inputs.pieces import Pieces, tiles
from similis.io.files import PathLike, check_format, replacing
from similis.io.formats.listing import Found, Listing, judge, natural_order
from similis.io.spool import SpooledRows
from similis.results.origin import Origin

FORMAT_VERSION = 2  # written only where the rows are tokens or words
_LARGEST_HEADER = 100_000_000  # bytes; the format's own limit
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


def _origin(ours: dict[str, str], order: list[str], count: int) -> Origin | None:
    if "origin" in ours:
        return Origin.from_json(json.loads(ours["origin"]))
    if "model" not in ours or "pool" not in ours:
        return None
    return Origin(ours["model"], tuple(order), f"pooled by {ours['pool']!r}", f"{count} stimuli")


def _described(ours: dict[str, str], order: list[str], counts: dict[str, int]) -> dict[str, Any]:
    """The labels and the design of those tensors whose numbers of rows fit them."""
    samples = list(map(str, json.loads(ours.get("samples", "[]"))))
    design = {
        key: as_column(values) for key, values in json.loads(ours.get("design", "{}")).items()
    }
    if any(len(values) != len(samples) for values in design.values()):
        raise ValueError("its columns of the stimuli do not fit its samples")
    parts: dict[str, Parts | None] = {k: None for k, n in counts.items() if n == len(samples)}
    for entry in json.loads(ours.get("parts", "[]")):
        own = Parts(entry["counts"], entry["names"])
        if len(own.counts) != len(samples) or min(own.counts) < 0:
            raise ValueError("its counts of tokens or words do not fit its samples")
        parts |= {name: own for name in entry["layers"] if counts.get(name) == sum(own.counts)}
    return describe_rows(samples, design, parts, _origin(ours, order, len(samples)))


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
    described = _described(ours, order, {k: (header[k]["shape"] or [-1])[0] for k in names})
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
        if isinstance(found, Found) and name in described:
            found = found._replace(labellings=described[name][0], design=described[name][1])
        listing[name] = found
    return listing


def _check_size(size: int) -> None:
    if size > _LARGEST_HEADER:
        raise ValueError(
            f"the rows' labels take {size / 1e6:.0f} MB, but a .safetensors file holds at most "
            f"{_LARGEST_HEADER / 1e6:.0f} MB of them; give shorter labels, or fewer stimuli at once"
        )


def check_labels(samples: list[str]) -> None:
    """Before the work that `save_layers` would have to refuse."""
    _check_size(len(json.dumps(json.dumps(samples))))


def save_layers(
    path: PathLike,
    layers: Mapping[str, NDArray[Any] | SpooledRows],
    samples: list[str],
    about: dict[str, str],
    design: Design | None = None,
    parts: Mapping[str, Parts] | None = None,
    origin: Origin | None = None,
) -> None:
    """A batch at a time. The library would need every layer whole in memory."""
    sharing: dict[int, dict[str, Any]] = {}
    for name, own in (parts or {}).items():
        sharing.setdefault(id(own), {"layers": [], **own._asdict()})["layers"].append(name)
    fields = {
        "design": {key: values.tolist() for key, values in (design or {}).items()},
        "parts": list(sharing.values()),
        "origin": origin and origin._asdict(),
    }
    metadata = {
        "similis_format": str(FORMAT_VERSION if parts else 1),
        "layers": json.dumps(list(layers)),
        "samples": json.dumps(list(map(readable_name, samples))),
    } | {key: readable_name(value) for key, value in about.items()}
    header: dict[str, Any] = {
        "__metadata__": metadata | {key: json.dumps(v) for key, v in fields.items() if v}
    }
    # The widest type goes first, so that every entry is aligned.
    stored, end = sorted(layers.items(), key=lambda item: -item[1].dtype.itemsize), 0
    for name, rows in stored:
        size = rows.dtype.itemsize
        offsets = [end, end := end + size * math.prod(rows.shape)]
        kind = f"{rows.dtype.kind.upper()}{8 * size}"
        header[name] = {"dtype": kind, "shape": rows.shape, "data_offsets": offsets}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    _check_size(len(text))
    with replacing(path) as temporary, temporary.open("wb") as stream:
        stream.write(len(text).to_bytes(8, "little") + text)
        for _, rows in stored:
            for batch in rows.batches() if isinstance(rows, SpooledRows) else [rows]:
                stream.write(
                    np.ascontiguousarray(batch, batch.dtype.newbyteorder("<")).ravel().data
                )
