"""RDMs and datasets in files, and the `rdm` commands."""

import json
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import rsatoolbox
import scipy.io
from scipy.spatial.distance import squareform

import similis
from similis import rsa
from similis.rsa._descriptors import same

DATA = Path(__file__).parents[1] / "data"
VECTOR = np.array([0.5, 1.25, 2, 3, 4.5, 6])
SQUARE = squareform(VECTOR)
NAMES = ["face", "house", "cat", "shoe"]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def described_rdms(library):
    whole = {"study": "één", "day": 2, "none": None, "noise": np.eye(2), "deep": {"a": 1.5}}
    each = {"subj": ["s1", "s2"], "good": [True, False]}
    return library.rdm.RDMs(
        np.stack([VECTOR, VECTOR[::-1]]), "crossnobis", whole, each, {"n": NAMES}
    )


def described_dataset(library):
    return library.data.Dataset(SQUARE[:, :3], {"subj": "s1"}, {"cond": NAMES}, {"x": [1, 2, 3]})


@pytest.mark.parametrize("writer", [rsa, rsatoolbox])
@pytest.mark.parametrize("reader", [rsa, rsatoolbox])
def test_each_library_opens_the_others_files(writer, reader):
    described_rdms(writer).save("r.hdf5")
    described_dataset(writer).save("d.h5")
    assert same(reader.rdm.load_rdm("r.hdf5").to_dict(), described_rdms(rsa).to_dict())
    assert same(reader.data.load_dataset("d.h5").to_dict(), described_dataset(rsa).to_dict())


def test_format_1_opens():
    assert rsa.rdm.load_rdm(DATA / "rdms_format_1.hdf5") == described_rdms(rsa)
    assert rsa.data.load_dataset(DATA / "dataset_format_1.hdf5") == described_dataset(rsa)


def test_what_rsatoolbox_would_lose_is_kept():
    patterns = {
        "name": ["猫", "é", "a", "b"],
        "mixed": [1, "1", None, 2.5],
        "ragged": [[1], [1, 2], [], [3]],
    }
    rdms = rsa.rdm.RDMs(VECTOR, descriptors={"size": (3, 4)}, pattern_descriptors=patterns)
    rdms.save("r.hdf5")
    assert rsa.rdm.load_rdm("r.hdf5") == rdms
    assert rsatoolbox.rdm.load_rdm("r.hdf5").pattern_descriptors["name"] == patterns["name"]


def test_saving_destroys_nothing():
    rdms = described_rdms(rsa)
    rdms.save("r.hdf5")
    with pytest.raises(ValueError, match="overwrite=True"):
        rdms[0].save("r.hdf5")
    with pytest.raises(ValueError, match="which is a object"):
        rsa.rdm.RDMs(VECTOR, descriptors={"bad": object()}).save("r.hdf5", overwrite=True)
    assert rsa.rdm.load_rdm("r.hdf5") == rdms
    assert len(list(Path().iterdir())) == 1


@pytest.mark.parametrize(
    ("link", "cause"),
    [(lambda file: file, "repeat"), (lambda _: h5py.ExternalLink("x.h5", "/"), "elsewhere")],
)
def test_links_are_refused(link, cause):
    described_rdms(rsa).save("r.hdf5")
    with h5py.File("r.hdf5", "a") as file:
        file["descriptors/link"] = link(file)
    with pytest.raises(ValueError, match=cause):
        rsa.rdm.load_rdm("r.hdf5")


@pytest.mark.parametrize(
    ("array", "count"),
    [
        (SQUARE, 1),
        (np.asfortranarray(SQUARE), 1),
        (np.tril(SQUARE), 1),
        (VECTOR, 1),
        (VECTOR[:, None], 1),
        (np.stack([VECTOR] * 2), 2),
        (np.stack([SQUARE] * 3), 3),
        (np.dstack([SQUARE] * 3), 3),
        (np.dstack([SQUARE] * 4), 4),
    ],
)
def test_arrays(array, count):
    np.save("a.npy", array)
    scipy.io.savemat("a.mat", {"D": array, "note": "text", "count": 3})
    for name in ("a.npy", "a.mat"):
        np.testing.assert_array_equal(rsa.rdm.load_rdm(name).dissimilarities, [VECTOR] * count)


def save_matlab_73(path, write):
    with h5py.File(path, "w", userblock_size=512) as file:
        write(file)
    with Path(path).open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def matlab_array(group, name, value):
    is_text = isinstance(value, str)
    group[name] = np.array([[ord(c)] for c in value], "uint16") if is_text else value.T
    group[name].attrs["MATLAB_class"] = np.bytes_("char" if is_text else "double")
    return group[name].ref


def test_struct_arrays_of_both_matlab_versions():
    structs = np.empty((2, 2), dtype=[("name", object), ("RDM", object)])
    for k, index in enumerate([(0, 0), (1, 0), (0, 1), (1, 1)]):
        structs[index] = NAMES[k], (SQUARE if k % 2 else VECTOR[None]) * (k + 1)

    def write(file):
        pool = file.create_group("#refs#")
        for field in structs.dtype.names:
            references = [
                matlab_array(pool, f"{field}{k}", v) for k, v in enumerate(structs[field].T.flat)
            ]
            file.create_dataset(
                f"models/{field}", data=np.reshape(references, (2, 2)), dtype=h5py.ref_dtype
            )
        matlab_array(file, "stack", np.stack([VECTOR, 2 * VECTOR]))

    scipy.io.savemat("old.mat", {"models": structs, "stack": np.stack([VECTOR, 2 * VECTOR])})
    save_matlab_73("new.mat", write)
    for name in ("old.mat", "new.mat"):
        with pytest.raises(ValueError, match=r"several candidates.*models, stack"):
            rsa.rdm.load_rdm(name)
        rdms = rsa.rdm.load_rdm(name, variable="models")
        assert rdms.rdm_descriptors["name"] == NAMES
        np.testing.assert_array_equal(rdms.dissimilarities, np.outer([1, 2, 3, 4], VECTOR))
        assert same(
            rsa.rdm.load_rdm(name, variable="stack").dissimilarities, rdms.dissimilarities[:2]
        )


FRAME = pd.DataFrame(SQUARE, NAMES, NAMES)
NUMBERED = pd.DataFrame(SQUARE, [11, 12, 13, 14], [11, 12, 13, 14]).rename_axis("id")
TEXTS = {
    "labelled": (FRAME.to_csv(), NAMES),
    "bare": (FRAME.to_csv(header=False, index=False), None),
    "header only": (FRAME.to_csv(index=False), NAMES),
    "labels only": (FRAME.to_csv(header=False), NAMES),
    "no corner": (FRAME.to_csv(index_label=False, sep="\t"), NAMES),
    "numbered": (NUMBERED.to_csv(), ["11", "12", "13", "14"]),
    "default index": (pd.DataFrame(SQUARE).to_csv(), list("0123")),
    "default header": (pd.DataFrame(SQUARE).to_csv(index=False), list("0123")),
    "spreadsheet": (
        "\ufeffStudy 2, day 1;;\r\n\r\n" + FRAME.to_csv(sep=";", decimal=",") + ";;;;\r\n",
        NAMES,
    ),
    "spaces": ("\n".join("  ".join(f"{v:9.3e}" for v in row) for row in SQUARE), None),
    "upper half": (FRAME.where(np.triu(SQUARE + 1) > 0).to_csv(), NAMES),
    "lower half": (FRAME.where(np.tril(SQUARE) > 0).to_csv(), NAMES),
    "blank diagonal": (",.5,1.25,2\n.5,,3,4.5\n1.25,3,,6\n2,4.5,6,\n", None),
    "ragged": ("0\n0.5,0\n1.25,3,0\n2,4.5,6,0\n", None),
    "row": ("0.5,1.25,2,3,4.5,6\n", None),
    "column": ("distance\n0.5\n1.25\n2\n3\n4.5\n6\n", None),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_as_people_save_it(form):
    text, labels = TEXTS[form]
    Path("d.CSV").write_bytes(text.encode())
    rdms = rsa.rdm.load_rdm("d.CSV")
    np.testing.assert_array_equal(rdms.dissimilarities, [VECTOR])
    assert rdms.pattern_descriptors.get("condition") == labels


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ((1 - FRAME / 9).to_csv(), "looks like similarities"),
        ((FRAME + np.tri(4, k=-1)).to_csv(), r"not symmetric: it holds 0.5 at \(0, 1\) and 1.5"),
        (FRAME.to_csv().replace("4.5", "4.5x", 1), "line 3 has '4.5x'"),
        (FRAME.to_csv().replace(",1.25", "", 1), "line 2 has 4 cells"),
        (FRAME.set_axis(NAMES[::-1]).to_csv(), "different orders"),
        (FRAME[:3].to_csv(), "not square"),
        ("", "no numbers"),
        (FRAME.iloc[:, :3].to_csv(), "not square"),
        (FRAME.to_csv(header=False, index=False).replace("0.0", "", 1), "is it a header"),
    ],
)
def test_text_that_is_no_rdm(text, cause):
    Path("d.csv").write_text(text, newline="")
    with pytest.raises(ValueError, match=f"d.csv: .*{cause}"):
        rsa.rdm.load_rdm("d.csv")


@pytest.mark.parametrize("name", ["d.mat", "d.hdf5", "d.npy", "d.pkl"])
def test_a_damaged_file_is_named(name):
    Path(name).write_bytes(b"\x80\x04 not what its name says" * 20)
    with pytest.raises(ValueError, match=name):
        rsa.rdm.load_rdm(name)


def test_calc_then_compare(cli):
    rng = np.random.default_rng(0)
    labels = {"stim": np.array(NAMES * 3), "run": np.arange(12) // 4}
    v1, it = rng.normal(size=(2, 12, 5))
    np.savez("data.npz", V1=v1, IT=it, **labels)
    design = ["--descriptor", "stim", "--cv-descriptor", "run", "--noise", "shrinkage_diag"]
    status, out, _ = cli(
        "rdm", "calc", "data.npz", "-m", "crossnobis", *design, "--out", "r.hdf5", "--plot", "r.png"
    )
    assert status == 0
    assert "IT: crossnobis, per channel (lower is closer)" in out
    dataset = rsa.data.Dataset(it, obs_descriptors=labels)
    expected = rsa.rdm.calc_rdm(dataset, "crossnobis", "stim", "shrinkage_diag", "run")
    np.testing.assert_array_equal(
        rsa.rdm.load_rdm("r.hdf5")[1].dissimilarities, expected.dissimilarities
    )

    np.savez("models.npz", flat=np.ones(6), graded=VECTOR)
    assert "flat, graded" in cli("rdm", "compare", "models.npz", "r.hdf5")[2]
    outputs = ["--out", "s.csv", "--plot", "s.png", "--plot-rdms", "both.png"]
    status, out, _ = cli(
        "rdm",
        "compare",
        "models.npz:graded",
        "r.hdf5",
        "-m",
        "rho_a",
        "-m",
        "bures_metric",
        *outputs,
    )
    assert status == 0
    assert "r.hdf5 (crossnobis)" in out
    assert "bures_metric (lower is closer)" in out
    scores = similis.Scores.load("s.csv")
    assert (scores.rows, scores.columns) == (["graded"], ["V1", "IT"])
    assert scores["rho-a"][0, 1] == rsa.rdm.compare_rho_a(VECTOR, expected).item()
    assert all(Path(name).stat().st_size > 0 for name in ("r.png", "s.png", "both.png"))

    _, out, err = cli("rdm", "compare", "models.npz:flat", "r.hdf5", "-m", "kendall", "--json")
    assert json.loads(out)["values"] == [[[None, None]]]
    assert "RDM 'flat' is constant" in err


def test_calc_says_that_euclidean_is_squared(cli):
    Path("patterns.csv").write_text("stimulus,u1,u2\na,0,0\nb,3,4\n")
    result = json.loads(cli("rdm", "calc", "patterns.csv", "--json")[1])
    assert result["measure"] == "squared euclidean, per channel"
    assert (result["rows"], result["values"]) == (["a", "b"], [[[0, 12.5], [12.5, 0]]])
