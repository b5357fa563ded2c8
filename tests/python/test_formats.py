"""One matrix in every format and layout, and files that are damaged or hostile."""

import json
import os
import pickle
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import safetensors.numpy
import scipy.io
import zarr

import similis
from conftest import Explosive
from similis.inputs import pieces
from similis.inputs.arrays import decoded

CKA = 0.581134


def save_hdf5(path, X, **settings):
    with h5py.File(path, "w") as file:
        file.create_dataset("X", data=X, **settings)


def save_matlab_73(path, variables):
    """MATLAB's layout: a block with its signature, and arrays transposed."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            is_text = isinstance(value, str)
            file[name] = np.array([[ord(c)] for c in value], "u2") if is_text else value.T
            file[name].attrs["MATLAB_class"] = np.bytes_("char" if is_text else "double")
    with Path(path).open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def save_tensor(path, X, dtype):
    torch = pytest.importorskip("torch")
    tensors = {"X": torch.tensor(X).to(getattr(torch, dtype))}
    if path.endswith(".pt"):
        return torch.save(tensors, path)
    return pytest.importorskip("safetensors.torch").save_file(tensors, path)


WRITERS = {
    "c.npy": np.save,
    "fortran.npy": lambda path, X: np.save(path, np.asfortranarray(X)),
    "big_endian.npy": lambda path, X: np.save(path, X.astype(">i2")),
    "c.npz": np.savez,
    "fortran.npz": lambda path, X: np.savez_compressed(path, np.asfortranarray(X, ">f4")),
    "half.safetensors": lambda path, X: safetensors.numpy.save_file({"X": X.astype("f2")}, path),
    "bfloat.safetensors": lambda path, X: save_tensor(path, X, "bfloat16"),
    "bfloat.pt": lambda path, X: save_tensor(path, X, "bfloat16"),
    "double.pt": lambda path, X: save_tensor(path, X, "float64"),
    "plain.h5": save_hdf5,
    "chunked.HDF5": lambda path, X: save_hdf5(path, X.astype(">f8"), chunks=(4, 1), compression=1),
    "5.mat": lambda path, X: scipy.io.savemat(path, {"X": X}),
    "73.mat": lambda path, X: save_matlab_73(path, {"X": X}),
    "3.zarr": lambda path, X: zarr.create_array(path, data=X, chunks=(4, 1)),
    "2.zarr": lambda path, X: zarr.open_group(path, zarr_format=2).create_array("X", data=X),
    "x.csv": lambda path, X: np.savetxt(path, X, delimiter=","),
    "x.tsv": lambda path, X: np.savetxt(path, X, "%d", "\t"),
}


@pytest.fixture(autouse=True)
def in_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_matrix_and_score(name, X, Y, cli, monkeypatch):
    monkeypatch.setattr(pieces, "LARGEST_PIECE", 2)
    WRITERS[name](name, X)
    np.save("Y.npy", Y)
    file = similis.load(name)
    np.testing.assert_array_equal(*file.values(), X)
    (stored,) = pickle.loads(pickle.dumps(file.stored)).values()
    np.testing.assert_array_equal(decoded(stored.read(pieces.MemoryShare(0))), X)
    assert json.loads(cli("compare", name, "Y.npy", "--json")[1])["values"][0][0] == pytest.approx(
        [CKA], abs=1e-6
    )


@pytest.mark.parametrize("name", [n for n in WRITERS if not n.endswith(("sv", "zarr"))])
@pytest.mark.parametrize("kept", [0, 0.3, 0.97])
def test_a_truncated_file_is_named(name, kept, cli):
    WRITERS[name](name, np.random.default_rng(0).random((200, 30)))
    os.truncate(name, int(kept * Path(name).stat().st_size))
    status, _, err = cli("compare", name)
    assert (status, name in err) == (2, True)


def test_a_header_that_promises_too_much(cli):
    with Path("huge.npy").open("wb") as stream:
        np.lib.format.write_array_header_1_0(
            stream, {"descr": "<f8", "fortran_order": False, "shape": (10**7, 10**6)}
        )
    with zipfile.ZipFile("huge.npz", "w") as archive:
        archive.write("huge.npy")
    with h5py.File("huge.h5", "w") as file:
        file.create_dataset("X", (10**7, 10**6), "f8", chunks=(10, 10))
    zarr.create_array("huge.zarr", shape=(10**9, 10**6), chunks=(10, 10), dtype="f8")
    for name, cause in {
        "huge.npy": "promises",
        "huge.npz": "promises",
        "huge.h5": "nothing was written",
        "huge.zarr": "nothing was written",
    }.items():
        status, _, err = cli("compare", name)
        assert (status, name in err, cause in err) == (2, True, True)


@pytest.mark.parametrize("name", ["a.pkl", "a.npy", "a.npz", "a.pt"])
def test_no_code_runs_from_a_file(name, cli):
    content = np.array([Explosive(), Explosive()])
    if name == "a.pt":
        pytest.importorskip("torch").save({"X": Explosive()}, name)
    else:
        {
            "a.pkl": lambda path, X: Path(path).write_bytes(pickle.dumps(X)),
            "a.npy": np.save,
            "a.npz": np.savez,
        }[name](name, content)
    status, _, err = cli("compare", name)
    assert (status, "run code" in err or "never unpickled" in err) == (2, True)
    assert not Path("exploded").exists()


def test_what_is_no_representation_is_skipped_with_a_note(X):
    stimulus = {"image": np.zeros((5, 5, 3), "u1"), "name": "cat"}
    scipy.io.savemat(
        "a.mat",
        {"s": {"data": X, "n": 3, "stimulus": stimulus}, "cells": np.array([X, "text"], object)},
    )
    save_matlab_73("b.mat", {"data": X, "title": "a title"})
    with h5py.File("c.h5", "w") as file:
        file.update(
            {
                "g/l10": X,
                "g/l2": X,
                "step": 3,
                "names": ["a", "b"],
                "far": h5py.ExternalLink("b.mat", "data"),
            }
        )
    for name, (kept, skipped) in {
        "a.mat": (["s/data", "cells/1"], 4),
        "b.mat": (["data"], 1),
        "c.h5": (["g/l2", "g/l10"], 3),
    }.items():
        with pytest.warns(similis.SkippedWarning, match=name):
            file = similis.load(name)
        assert (list(file), len(file.skipped)) == (kept, skipped)


def test_a_group_that_holds_itself_is_refused():
    with h5py.File("loop.h5", "w") as file:
        file["again"] = file["/"]
    with pytest.raises(ValueError, match="nested more than 32"):
        similis.load("loop.h5")


def test_folders_globs_and_keys(X):
    Path("run").mkdir()
    for name in ("layer10", "layer2", "Layer1"):
        np.save(f"run/{name}.npy", X)
    np.savez("run/more.npz", **{"fc:1": X, "fc2": X, "conv": X})
    Path("run/.DS_Store").touch()
    for source, names in {
        "run": ["Layer1", "layer2", "layer10", "more/fc:1", "more/fc2", "more/conv"],
        "run/layer*.npy": ["Layer1"] * (sys.platform == "win32") + ["layer2", "layer10"],
        "run:layer?": ["layer2"],
        "run/more.npz:fc*": ["fc:1", "fc2"],
        "./run/more.npz:fc:1": ["fc:1"],
        "run/*.npz:conv": ["more/conv"],
    }.items():
        assert list(similis.load(source)) == names
    with pytest.raises(ValueError, match="selects nothing; there are fc:1, fc2, conv"):
        similis.load("run/more.npz:fc3")


def test_a_missing_extra_is_named(X, cli, monkeypatch):
    zarr.create_array("a.zarr", data=X)
    monkeypatch.setitem(sys.modules, "zarr", None)
    assert cli("compare", "a.zarr")[::2] == (
        2,
        f"error: reading {Path.cwd() / 'a.zarr'} needs zarr: pip install 'similis[zarr]'\n",
    )


def test_a_transpose_is_offered(X, Y, cli):
    np.save("X.npy", X)
    np.save("T.npy", Y.T)
    assert "--transpose second" in cli("compare", "X.npy", "T.npy")[2]
    assert "0.5811" in cli("compare", "X.npy", "T.npy", "--transpose", "second")[1]
