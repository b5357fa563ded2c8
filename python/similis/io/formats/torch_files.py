"""PyTorch files, through its restricted loader, which builds nothing but tensors and containers."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from similis.io.files import extra
from similis.io.formats.listing import Entry, Listing, Text, items_of, judge, walk


def _list_leaf(torch: Any, node: Any) -> Entry:
    if isinstance(node, list | tuple) and node and all(isinstance(item, str) for item in node):
        return Text((len(node),), lambda: node)
    if not isinstance(node, torch.Tensor) or node.layout != torch.strided:
        return "it is no dense tensor"
    return judge(node.shape, np.dtype(complex if node.is_complex() else float), lambda: node)


def list_torch(path: Path) -> Listing:
    torch = extra("torch", "torch", f"reading {path}")
    if torch.__version__ < "2.6":
        raise ValueError("before PyTorch 2.6 the restricted loader can run code; upgrade it")
    try:
        content = torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except pickle.UnpicklingError:
        raise ValueError(
            "it is damaged, or holds objects other than tensors, which could run code"
        ) from None
    return {name or path.stem: _list_leaf(torch, node) for name, node in walk(content, items_of)}
