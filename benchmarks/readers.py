"""Reading files: a large table against pandas, and a file of any size in every format."""

import itertools
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import safetensors.numpy
import scipy.io
from numpy.typing import NDArray

import similis
from harness import Peer, Run, Workload
from similis import rsa
from similis.io.files import extra

Arrays = dict[str, NDArray[np.float64]]


def _frame(rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(
        np.random.default_rng(0).normal(size=(rows, columns)),
        pd.Index([f"word{k}" for k in range(rows)], name="stimulus"),
        [f"unit{k}" for k in range(columns)],
    )


def csv_table(rows: int = 10_000, columns: int = 500) -> Iterator[Workload]:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "table.csv")
        _frame(rows, columns).to_csv(path)
        yield Workload(
            f"reading a CSV of {rows:,} × {columns}",
            lambda: np.asarray(similis.load(path)["table"]),
            [Peer("pandas", lambda: pd.read_csv(path, index_col=0).to_numpy(), target=1 / 1.5)],
            repeats=3,
        )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [csv_table]


def _loading(name: str) -> Run:
    """The sums make a mapped file be read."""
    return lambda: [array.sum() for array in similis.load(name).values()]


def _table(name: str, write: Callable[[pd.DataFrame, str], object], rows: int, columns: int) -> Run:
    write(_frame(rows, columns), name)
    return _loading(name)


def _write_word_vectors(frame: pd.DataFrame, name: str) -> None:
    lines = frame.to_csv(sep=" ", header=False, float_format="%.5f")
    Path(name).write_text(f"{len(frame)} {frame.shape[1]}\n{lines}")


def _write_hdf5(name: str, arrays: Arrays) -> None:
    with h5py.File(name, "w") as file:
        file.update(arrays)


def _write_torch(name: str, arrays: Arrays) -> None:
    torch = extra("torch", "torch", "this benchmark")
    torch.save({key: torch.from_numpy(array) for key, array in arrays.items()}, name)


def _write_zarr(name: str, arrays: Arrays) -> None:
    group = extra("zarr", "zarr", "this benchmark").open_group(name)
    for key, array in arrays.items():
        group.create_array(key, data=array)


_ARRAY_WRITERS: dict[str, Callable[[str, Any], object]] = {
    ".npy": lambda name, arrays: np.save(name, *arrays.values()),
    ".npz": lambda name, arrays: np.savez(name, **arrays),
    ".h5": _write_hdf5,
    ".mat": scipy.io.savemat,
    ".safetensors": lambda name, arrays: safetensors.numpy.save_file(arrays, name),
    ".pt": _write_torch,
    ".zarr": _write_zarr,
}


def _arrays(suffix: str, count: int, rows: int) -> Run:
    values = np.random.default_rng(0).random((count, rows, 64))
    _ARRAY_WRITERS[suffix](f"arrays{suffix}", {f"layer{k}": x for k, x in enumerate(values)})
    return _loading(f"arrays{suffix}")


def _pairs(lines: int) -> Run:
    pairs = itertools.combinations([f"item{k}" for k in range(round((2 * lines) ** 0.5))], 2)
    frame = pd.DataFrame(list(pairs), columns=["item1", "item2"])
    frame["distance"] = np.random.default_rng(0).random(len(frame))
    frame.to_csv("pairs.csv", index=False)
    return partial(rsa.rdm.load_rdm, "pairs.csv")


def _scores(name: str, cells: int) -> Run:
    labels = [f"layer{k}" for k in range(round(cells**0.5))]
    values = np.random.default_rng(0).random((1, len(labels), len(labels)))
    similis.Scores(values, [similis.describe("cka").name], labels, labels).save(name)
    return partial(similis.Scores.load, name)


# For each, a size, and what writes a file of that size here and returns what reads it.
CASES: dict[str, tuple[int, Callable[[int], Run]]] = {
    "CSV, rows": (10_000, lambda n: _table("a.csv", pd.DataFrame.to_csv, n, 16)),
    "CSV, columns": (5000, lambda n: _table("a.csv", pd.DataFrame.to_csv, 16, n)),
    "word vectors, rows": (5000, lambda n: _table("a.vec", _write_word_vectors, n, 32)),
    "pairs, lines": (20_000, _pairs),
    "Excel, rows": (1000, lambda n: _table("a.xlsx", pd.DataFrame.to_excel, n, 8)),
    "Parquet, rows": (25_000, lambda n: _table("a.parquet", pd.DataFrame.to_parquet, n, 16)),
    "Parquet, columns": (1000, lambda n: _table("a.parquet", pd.DataFrame.to_parquet, 16, n)),
    **{f"{suffix}, rows": (25_000, partial(_arrays, suffix, 1)) for suffix in _ARRAY_WRITERS},
    **{
        f"{suffix}, arrays": (50 if suffix == ".zarr" else 200, partial(_arrays, suffix, rows=8))
        for suffix in _ARRAY_WRITERS
        if suffix != ".npy"
    },
    "scores in CSV, cells": (10_000, partial(_scores, "scores.csv")),
    "scores in JSON, cells": (100_000, partial(_scores, "scores.json")),
}
