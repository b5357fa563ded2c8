"""Masks, frames and odd layouts are one input each, read within the memory limit."""

import tracemalloc
import zipfile
from pathlib import Path

import dask.array as da
import h5py
import ml_dtypes
import netCDF4
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.io
import xarray as xr
import zarr

import similis
from conftest import CKA, notes, plain_cka
from similis import rsa
from test_formats import save_matlab_73

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def in_netcdf(masked):
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("n", 6), file.createDimension("p", 2)
        file.createVariable("X", "i2", ("n", "p"), fill_value=-9999)[:] = masked
    return netCDF4.Dataset("a.nc")["X"]


def in_zarr(masked):
    attributes = {"_FillValue": -9999}
    return zarr.create_array("a.zarr", data=masked.filled(), chunks=(2, 2), attributes=attributes)


def by_xarray(version, **encoding):
    def save(masked):
        data = xr.Dataset({"X": (("n", "p"), masked.astype(float).filled(np.nan))})
        settings = {"X": {"_FillValue": -9999, **encoding}}
        data.to_zarr("a.zarr", encoding=settings, zarr_format=version, consolidated=False)
        return similis.load("a.zarr")

    return save


def in_hdf5(masked):
    with h5py.File("a.h5", "w") as file:
        file["X"] = masked.filled()
        file["X"].attrs["missing_value"] = -9999
    return similis.load("a.h5")


MASKS = {
    "array": lambda masked: masked,
    "rows": list,
    "lists": lambda masked: masked.tolist(),
    "dask": lambda masked: da.from_array(masked, (2, 2)),
    "dask, masked late": lambda masked: da.ma.masked_equal(
        da.from_array(masked.filled(), 2), -9999
    ),
    "netCDF4": in_netcdf,
    "zarr": in_zarr,
    "zarr file": lambda masked: [in_zarr(masked), similis.load("a.zarr")][1],
    "xarray's zarr 2": by_xarray(2),
    "xarray's zarr 3": by_xarray(3),
    "packed": by_xarray(3, dtype="i2", scale_factor=0.5, add_offset=10),
    "hdf5": in_hdf5,
    "nullable": lambda masked: pd.DataFrame(masked.astype(float)).convert_dtypes(),
    "polars": lambda masked: pl.DataFrame(masked.tolist(), orient="row"),
}


@pytest.mark.parametrize("kind", MASKS)
def test_masked_entries_are_missing(kind, X, Y, monkeypatch):
    monkeypatch.setattr("similis.inputs.pieces.LARGEST_PIECE", 4)
    holed = X.astype(int)
    holed[4, 1] = -9999
    data = MASKS[kind](np.ma.masked_equal(holed, -9999))
    with pytest.raises(ValueError, match=r"NaN at row 4, column 1.*masked"):
        similis.compare(data, Y)
    with pytest.warns(similis.SkippedWarning, match="1 of 6 samples"):
        found = similis.compare(data, Y, "euclidean", drop_missing="samples")
    assert found == similis.compare(np.delete(X, 4, 0), np.delete(Y, 4, 0), "euclidean")


def test_a_mask_is_not_scored_where_dask_arrays_are_reduced_in_place(X, Y):
    with pytest.raises(ValueError, match="NaN"):
        similis.compare(da.ma.masked_equal(da.from_array(X, 3), 5), da.from_array(Y, 3))


def test_masked_entries_of_an_rdm_are_missing():
    vector = np.ma.masked_equal([1, 2, -9999, 4, 5, 6], -9999)
    np.testing.assert_array_equal(rsa.rdm.RDMs([vector]).get_vectors(), [[1, 2, np.nan, 4, 5, 6]])


def as_float8(X, name):
    torch = pytest.importorskip("torch")
    return torch.tensor(X).to(getattr(torch, name))


@pytest.mark.parametrize(
    "form",
    [
        pl.DataFrame,
        lambda X: pl.DataFrame(X).lazy(),
        lambda X: pl.DataFrame({"v": X.tolist()}),
        lambda X: pl.Series("v", X),
        lambda X: pa.table({"a": X[:, 0], "b": X[:, 1]}),
        lambda X: pd.DataFrame(X).convert_dtypes(),
        lambda X: pd.DataFrame(X).convert_dtypes(dtype_backend="pyarrow"),
        lambda X: pd.DataFrame(X).convert_dtypes().to_numpy(),
        lambda X: pd.DataFrame(X).astype({0: object, 1: "u1"}),
        lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
        lambda X: pd.Series(list(X)),
        lambda X: X.astype(ml_dtypes.float8_e4m3fn),
        lambda X: X.astype(ml_dtypes.float8_e5m2),
        lambda X: X.astype(ml_dtypes.bfloat16),
        lambda X: as_float8(X, "float8_e4m3fn"),
        lambda X: as_float8(X, "float8_e5m2"),
    ],
)
def test_an_ordinary_container_is_one_input(form, X, Y):
    with notes() as said:
        assert similis.compare(form(X), Y) == CKA
        assert similis.pairwise(form(X), Y).values.item() == CKA
    assert said == []


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2"])
def test_every_float8_of_a_file(name):
    torch = pytest.importorskip("torch")
    every = torch.arange(256, dtype=torch.uint8).view(getattr(torch, name)).reshape(16, 16)
    pytest.importorskip("safetensors.torch").save_file({"X": every}, "a.safetensors")
    torch.save({"X": every}, "a.pt")
    for path in ("a.safetensors", "a.pt"):
        np.testing.assert_array_equal(similis.load(path)["X"], every.float())


@pytest.mark.parametrize("dtype", [">f8", ">f4", ">i8", "f8", "g"])
def test_a_conversion_keeps_every_digit(dtype):
    values = (np.random.default_rng(0).random((5, 3)) * 1e12).astype(dtype)
    unaligned = np.frombuffer(b"\0" + values.tobytes(), dtype, offset=1).reshape(5, 3)
    for array in (values, unaligned):
        np.testing.assert_array_equal(rsa.data.Dataset(array).measurements, values)


def test_a_stack_of_arrays_is_several_inputs_and_says_so(X, Y):
    with pytest.warns(similis.InputWarning, match=r"read as 2 inputs.*\[array\]"):
        assert similis.pairwise(np.stack([X, Y])).values[0, 0, 1] == CKA


def test_soft_links_are_followed_within_the_file_only(X):
    with h5py.File("other.h5", "w") as file:
        file["secret"] = X
    with h5py.File("a.h5", "w") as file:
        file["run/3/fc"], file["out"] = X, h5py.ExternalLink("other.h5", "/")
        links = {"latest": "/run/3", "run/best": "3/fc", "run/up": "/", "leak": "/out/secret"}
        file.update({k: h5py.SoftLink(v) for k, v in (links | {"a": "/b", "b": "/a"}).items()})
    with pytest.warns(similis.SkippedWarning):
        file = similis.load("a.h5")
    assert {name: array.tolist() for name, array in file.items()} == dict.fromkeys(
        ["latest/fc", "run/3/fc", "run/best"], X.tolist()
    )
    assert set(file.skipped) == {"a", "b", "leak", "out", "run/up"}
    assert "elsewhere" in file.skipped["leak"]


def test_a_function_handle_is_no_layer(X):
    sample = Path(scipy.io.matlab.__file__).parent / "tests/data/sqr.mat"
    with pytest.raises(ValueError, match=r"no array of numbers, only 'sqr' \(it is a function"):
        similis.load(sample)
    save_matlab_73("new.mat", {"X": X})
    with h5py.File("new.mat", "a") as file:
        file["f/function_handle/workspace"] = X
        file["f"].attrs["MATLAB_class"] = np.bytes_("function_handle")
    with pytest.warns(similis.SkippedWarning, match="'f'"):
        assert list(similis.load("new.mat")) == ["X"]


def test_the_members_of_an_archive_are_listed_once(X, monkeypatch):
    np.savez("many.npz", *[X] * 20)
    file = similis.load("many.npz")
    monkeypatch.delattr(zipfile, "ZipFile")
    assert np.sum(list(file.values())) == 20 * X.sum()


def stored(name, write, **settings):
    def make(array):
        write(name, array)
        return similis.load(name, **settings)

    return make


LAYOUTS = {
    "Fortran": np.asfortranarray,
    "big-endian": lambda array: array.astype(">f8"),
    "masked": lambda array: np.ma.masked_invalid(array),
    "Fortran file": stored("a.npy", lambda path, a: np.save(path, np.asfortranarray(a))),
    "big-endian file": stored("a.npy", lambda path, a: np.save(path, a.astype(">f8"))),
    "archive": stored("a.npz", lambda path, a: np.savez(path, np.asfortranarray(a))),
    "MAT 7.3": stored("a.mat", lambda path, a: save_matlab_73(path, {"X": a})),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_copy_escapes_the_memory_limit(layout):
    array = np.random.default_rng(0).random((200, 100, 250))  # 40 MB
    data, target = LAYOUTS[layout](array), array[:, 0, :5]
    tracemalloc.start()
    try:
        found = similis.pairwise([data], [target], memory_limit="10MB").values.item()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found == pytest.approx(similis.compare(array, target))
    assert peak < 5e6


@pytest.mark.parametrize("how", ["mean", "samples"])
def test_further_axes_come_in_pieces(how, monkeypatch):
    monkeypatch.setattr("similis.inputs.pieces.LARGEST_PIECE", 7)
    maps = np.random.default_rng(0).normal(size=(8, 3, 4, 5))
    rows = np.moveaxis(maps, 1, -1).reshape(8, -1, 3)
    plain = rows.mean(1) if how == "mean" else rows.reshape(-1, 3)
    made = similis.Representation(maps, extra_axes=how, feature_axis=1)
    assert similis.compare(made, plain**2) == pytest.approx(plain_cka(plain, plain**2))
