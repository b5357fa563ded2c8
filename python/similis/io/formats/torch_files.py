"""PyTorch files, through its restricted loader, which builds nothing but tensors and containers."""

import pickle
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from similis.inputs.names import readable_name
from similis.io.files import extra
from similis.io.formats.listing import Entry, Listing, Text, items_of, judge, walk

_ZIP_SIGNATURE = b"PK\x03\x04"
# The format from before PyTorch 1.6 is a run of pickles, of which the first holds this number.
_MAGIC_NUMBER = 0x1950A86A20F9469CFC6C


def _is_old_style(start: bytes) -> bool:
    """A run of pickles, or before that a tar archive."""
    protocols = range(pickle.HIGHEST_PROTOCOL + 1)
    magic = tuple(pickle.dumps(_MAGIC_NUMBER, protocol) for protocol in protocols)
    return start.startswith(magic) or start[257:262] == b"ustar"


def _has_other_protocol(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        name = next(name for name in archive.namelist() if name.endswith("/data.pkl"))
        with archive.open(name) as stream:
            return stream.read(2) not in (b"\x80\x02", b"\x80\x03")


def _refusal(path: Path, start: bytes) -> str:
    """Why the restricted loader would not read it, and what to do."""
    if _is_old_style(start):
        cause = "it is in the format from before PyTorch 1.6, whose loader could run code"
    elif start.startswith(pickle.PROTO):
        return (
            "it is a plain pickle, which could run code. If you trust it, open it with pickle.load "
            "and save its arrays with numpy.savez"
        )
    elif not start.startswith(_ZIP_SIGNATURE):
        return "it is damaged, or torch.save has not written it"
    elif _has_other_protocol(path):
        cause = "it was saved with a pickle_protocol other than 2 or 3, whose loader could run code"
    else:
        cause = "it holds objects other than tensors, such as a whole model, which could run code"
    return (
        f"{cause}. If you trust it, open it with torch.load(FILE, weights_only=False) and save its "
        "tensors again with torch.save's defaults"
    )


def _list_leaf(torch: Any, node: Any) -> Entry:
    if isinstance(node, list | tuple) and node and all(isinstance(item, str) for item in node):
        return Text((len(node),), lambda: node)
    if not isinstance(node, torch.Tensor) or node.layout != torch.strided:
        return "it is no dense tensor"
    return judge(node.shape, np.dtype(complex if node.is_complex() else float), lambda: node)


def list_torch(path: Path) -> Listing:
    torch = extra("torch", "torch", f"reading {path}")
    if torch.__version__ < "2.6":
        raise ValueError("before PyTorch 2.6 the restricted loader can run code; upgrade PyTorch")
    with path.open("rb") as stream:
        start = stream.read(512)
        is_zip = start.startswith(_ZIP_SIGNATURE)
        stream.seek(0)
        # PyTorch maps only a zip archive, and only under a name in UTF-8.
        is_mapped = is_zip and readable_name(str(path)) == str(path)
        try:
            with warnings.catch_warnings(action="ignore"):  # it has doubts about protocol 3
                content = torch.load(
                    path if is_mapped else stream, "cpu", weights_only=True, mmap=is_mapped
                )
        except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
            if is_zip and not isinstance(error, pickle.UnpicklingError):
                raise
            raise ValueError(_refusal(path, start)) from error
    return {name or path.stem: _list_leaf(torch, node) for name, node in walk(content, items_of)}
