"""Files from older systems: names in Latin-1, and PyTorch's earlier formats."""

import json
import pickle
import tarfile
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest

import similis
from conftest import Explosive, on_linux, related_pair
from similis import rsa
from similis.io.formats.safetensors_files import save_layers
from test_formats import WRITERS

NAME, SPELLED = "caf\udce9", r"caf\xe9"
TABLE_WRITERS = {
    "a.csv": lambda path, X: np.savetxt(path, X + 0.5),
    "a.xlsx": lambda path, X: pd.DataFrame(X + 0.5, columns=["u", "v"]).to_excel(path, index=False),
    "a.parquet": lambda path, X: pd.DataFrame(X + 0.5, columns=["u", "v"]).to_parquet(path),
}


@on_linux
@pytest.mark.parametrize(("name", "write"), (WRITERS | TABLE_WRITERS).items())
def test_every_format_is_read_under_a_name_in_latin_1(cli, name, write, X, Y):
    write(name, X)
    renamed = Path(name).rename(NAME + Path(name).suffix)
    np.save("y.npy", Y)
    status, out, err = cli("compare", renamed, "y.npy", "--json")
    assert status == 0, err
    assert json.loads(out)["values"][0][0][0] == pytest.approx(similis.compare(X, Y), abs=1e-6)


@on_linux
def test_the_name_reaches_every_output(cli):
    Path(NAME).mkdir()
    for name, layer in zip((NAME, "café"), related_pair(20, 3, 3), strict=True):
        np.save(f"{NAME}/{name}.npy", layer)
    flags = {"out": "csv", "plot": "svg", "map": "pdf", "report": "html", "checkpoint": "blocks"}
    outputs = [f"--{flag}={NAME}.{suffix}" for flag, suffix in flags.items()]
    status, out, err = cli("compare", NAME, "-m", "cka-distance=angular", *outputs)
    assert status == 0, err
    assert set(similis.Scores.load(f"{NAME}.csv").rows) == {SPELLED, "café"}
    assert f"rows: {SPELLED}" in out
    assert SPELLED in Path(f"{NAME}.html").read_text()
    assert list(similis.load(f"{NAME}:{NAME}")) == [SPELLED]
    assert similis.pairwise({NAME: np.eye(3)}).rows == [SPELLED]
    assert cli("compare", f"{NAME}.npy")[2] == f"error: {SPELLED}.npy: No such file or directory\n"
    save_layers(Path(NAME, f"{NAME}.safetensors"), {"x": np.eye(2)}, [NAME, "b"], {"model": NAME})
    assert similis.load(f"{NAME}/{NAME}.safetensors")["x"].samples == [SPELLED, "b"]


@on_linux
def test_the_commands_on_rdms_take_the_name(cli):
    rng = np.random.default_rng(0)
    np.savetxt(f"{NAME}.txt", rng.normal(size=(5, 9)))
    assert cli("rdm", "calc", f"{NAME}.txt", "--out", f"{NAME}.h5")[0] == 0
    rdms = rsa.rdm.load_rdm(f"{NAME}.h5")
    assert list(rdms.rdm_descriptors["name"]) == [SPELLED]
    np.savetxt(f"{NAME}.csv", rdms.get_matrices()[0], delimiter=",")
    np.save(f"{NAME}.npy", rng.random((3, 10)))
    np.savetxt(f"{NAME}.tsv", np.arange(1, 6), "%d")
    for end, shape in {"nii.gz": (3, 3, 3, 5), "nii": (3, 3, 3)}.items():
        nibabel.save(nibabel.Nifti1Image(1 + rng.random(shape), np.eye(4)), f"{NAME}.{end}")
    for command in (
        "compare @.csv @.h5 --out @.json",
        "evaluate @.csv @.npy --out @2.csv",
        "searchlight @.nii.gz @.nii @.tsv @.csv --out @2.nii",
    ):
        status, out, err = cli("rdm", *command.replace("@", NAME).split())
        assert (status, SPELLED in out) == (0, True), err
    rdms.descriptors["file"], rdms.rdm_descriptors["name"] = NAME, [NAME]
    rdms.save("named.h5")
    saved = rsa.rdm.load_rdm("named.h5")
    assert [saved.descriptors["file"], *saved.rdm_descriptors["name"]] == [SPELLED] * 2


@pytest.mark.parametrize("is_zip", [False, True])
@pytest.mark.parametrize("protocol", [1, 2, 3, 4, 5])
def test_a_torch_file_gives_a_result_or_its_cause(cli, X, is_zip, protocol):
    torch = pytest.importorskip("torch")
    # The last bytes make the older format look like a zip archive to zipfile.
    ending = torch.frombuffer(bytearray(b"PK\x05\x06" + bytes(18)), dtype=torch.uint8)
    settings = {"pickle_protocol": protocol, "_use_new_zipfile_serialization": is_zip}
    torch.save({"X": torch.tensor(X), "ending": ending}, "a.pt", **settings)
    status, _, err = cli("compare", "a.pt:X")
    # Some releases of PyTorch read the older format safely, and later ones refuse it.
    if status == 0 or (is_zip and protocol in (2, 3)):
        assert (status, "warning" in err) == (0, False)
        np.testing.assert_array_equal(similis.load("a.pt:X")["X"], X)
    else:
        cause = "pickle_protocol" if is_zip else "before PyTorch 1.6"
        assert (status, cause in err, "If you trust it" in err) == (2, True, True)


def test_what_only_running_code_could_read_is_named(cli):
    torch = pytest.importorskip("torch")
    torch.save({"X": Explosive()}, "objects.pt")
    torch.save({"X": Explosive()}, "old.pt", _use_new_zipfile_serialization=False)
    Path("pickle.pt").write_bytes(pickle.dumps(Explosive()))
    with tarfile.open("tar.pt", "w") as archive:
        archive.add("pickle.pt", "storages")
    for name, cause in {
        "objects": "other than tensors",
        "pickle": "plain",
        "tar": "1.6",
        "old": "1.6",
    }.items():
        status, _, err = cli("compare", f"{name}.pt")
        assert (status, cause in err, "If you trust it" in err) == (2, True, True)
    assert not Path("exploded").exists()
