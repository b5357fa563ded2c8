"""Datasets with and without time, and their movies: against rsatoolbox and against `calc_rdm`."""

import io
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import rsatoolbox
from numpy.testing import assert_allclose, assert_array_equal
from rsatoolbox.data.ops import merge_datasets as their_merge

import similis
from similis import rsa
from similis.rsa.data import Dataset, TemporalDataset
from similis.rsa.rdm import calc_rdm, calc_rdm_movie, calc_rdm_unbalanced

DATA = Path(__file__).parents[1] / "data"


def recording(library=rsa, shape=(12, 5, 6), conditions=4, seed=0):
    rows, channels, times = shape
    return library.data.TemporalDataset(
        np.random.default_rng(seed).random(shape),
        {"subject": seed},
        {"cond": (np.arange(rows) * -1) % conditions, "run": np.arange(rows) // conditions},
        {"sensor": np.arange(channels) + 10},
        {"time": np.arange(times) / 10},
    )


def flat(library=rsa):
    return recording(library).time_as_channels()


def frame_by_frame(data, *arguments, estimate=calc_rdm):
    frames = [one.time_as_channels() for one in data.split_time("time")]
    return np.concatenate([estimate(frame, *arguments).dissimilarities for frame in frames])


@pytest.mark.parametrize(
    "call",
    [
        lambda d: d.subset_obs("cond", [1, 3]),
        lambda d: d.split_channel("sensor")[2],
        lambda d: d.split_time("time")[4],
        lambda d: d.subset_time("time", 0.1, 0.35),
        lambda d: d.bin_time("time", d.time_descriptors["time"].reshape(2, 3)),
        lambda d: d.time_as_channels(),
        lambda d: d.time_as_observations(),
        lambda d: d.time_as_channels().odd_even_split("cond")[0],
        lambda d: d.time_as_channels().nested_odd_even_split("run", "cond")[1],
    ],
)
def test_selections_are_rsatoolboxs(call):
    ours, theirs = (call(recording(library)) for library in (rsa, rsatoolbox))
    assert type(ours).__name__ == type(theirs).__name__
    assert_allclose(ours.measurements, theirs.measurements, rtol=1e-15)
    for field in ("obs_descriptors", "channel_descriptors", "time_descriptors"):
        for key, values in getattr(theirs, field, {}).items():
            if key != "bins":
                assert_allclose(getattr(ours, field)[key], values, rtol=1e-15)


def test_averages_tensors_frames_and_merges_are_rsatoolboxs():
    ours, theirs = flat(), flat(rsatoolbox)
    assert_allclose(rsa.data.average_dataset(ours), rsatoolbox.data.average_dataset(theirs))
    pairs = [
        *zip(
            rsa.data.average_dataset_by(ours, "cond"),
            rsatoolbox.data.average_dataset_by(theirs, "cond"),
            strict=True,
        ),
        *zip(
            ours.get_measurements_tensor("cond"),
            theirs.get_measurements_tensor("cond"),
            strict=True,
        ),
    ]
    for a, b in pairs:
        assert_allclose(a, b)
    frame = pd.DataFrame({"x": [0.5, 1], "y": [2.0, 3], "n": [1, 2], "who": ["BE", "BE"]})
    assert (
        Dataset.from_df(frame).to_dict().keys()
        == rsatoolbox.data.Dataset.from_df(frame).to_dict().keys()
    )
    assert Dataset.from_df(frame) == rsa.data.dataset_from_dict(
        rsatoolbox.data.Dataset.from_df(frame).to_dict()
    )
    pd.testing.assert_frame_equal(Dataset.from_df(frame).to_df(), frame)
    parts = [recording(rsatoolbox, seed=seed) for seed in (1, 2)]
    assert rsa.data.merge_datasets(parts) == rsa.data.dataset_from_dict(
        their_merge(parts).to_dict()
    )


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda d: TemporalDataset(np.ones((3, 4))), "observations × channels × time points"),
        (lambda d: d.subset_time("time", 100, 200), "runs from 0 to 0.5"),
        (lambda d: d.bin_time("time", [[0], [7]]), r"the bin \[7\] holds no value"),
        (lambda d: calc_rdm(d), "calc_rdm_movie"),
        (lambda d: calc_rdm_movie(d.time_as_channels()), "no time axis"),
        (lambda d: rsa.data.merge_datasets([d, d.subset_time("time", 0, 0.2)]), "different shapes"),
        (lambda d: rsa.data.merge_datasets(d.split_channel("sensor")), "'sensor'. differs"),
        (lambda d: d.odd_even_split("subject"), "no descriptor"),
        (lambda d: d.subset_obs("run", 0).odd_even_split("run"), "needs two values"),
        (lambda d: Dataset.from_df(pd.DataFrame({"n": [1, 2]})), "channels="),
        (lambda d: d.save(io.StringIO()), "open for bytes"),
        (lambda d: d.save(io.BytesIO(b"old")), "overwrite=True"),
        (lambda d: rsa.rdm.load_rdm(io.BytesIO(b"no HDF5")), "cannot read the open file"),
    ],
)
def test_mistakes(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake(recording())


@pytest.mark.parametrize("method", ["euclidean", "correlation", "crossnobis", "poisson"])
def test_a_movie_is_rsatoolboxs(method):
    bins = (np.arange(6) / 10).reshape(3, 2)
    ours, theirs = (
        library.rdm.calc_rdm_movie(
            recording(library), method, "cond", cv_descriptor="run", bins=bins
        )
        for library in (rsa, rsatoolbox)
    )
    assert_allclose(ours.dissimilarities, theirs.dissimilarities, atol=1e-13)
    assert_allclose(ours.rdm_descriptors["time"], theirs.rdm_descriptors["time"])
    assert ours.dissimilarity_measure == theirs.dissimilarity_measure


@pytest.mark.parametrize("method", ["euclidean", "correlation"])
@pytest.mark.parametrize(
    ("shape", "conditions"), [((2, 3, 1), 2), ((19, 7, 17), 9), ((50, 131, 33), 50)]
)
@pytest.mark.parametrize("layout", ["float64", "float32", "fortran", "reversed", "offset", "tiny"])
def test_every_frame_is_calc_rdm(method, shape, conditions, layout):
    data = recording(rsa, shape, conditions)
    values = data.measurements
    data.measurements = {
        "float32": values.astype(np.float32),
        "fortran": np.asfortranarray(values),
        "reversed": values[::-1, ::-1, ::-1],
        "offset": values + (1e8 if method == "euclidean" else 100),
        "tiny": values * 1e-120,
    }.get(layout, values)
    movie = calc_rdm_movie(data, method, "cond", threads=1)
    assert_allclose(movie.dissimilarities, frame_by_frame(data, method, "cond"), rtol=1e-9)
    assert movie == calc_rdm_movie(data, method, "cond", threads=3)


@pytest.mark.parametrize("folds", [None, np.arange(36) // 18, np.arange(36) // 27])
@pytest.mark.parametrize("offset", [0, 1e8])
def test_every_frame_of_crossnobis_is_calc_rdm(folds, offset):
    data = recording(rsa, (36, 11, 19), 9)
    data.measurements += offset
    data.measurements[:2, :, 3] = offset
    data.obs_descriptors["fold"] = np.arange(36) // 9 if folds is None else folds
    arguments = ("crossnobis", "cond", None, None if folds is None else "fold")
    movie = calc_rdm_movie(data, *arguments)
    assert_allclose(movie.dissimilarities, frame_by_frame(data, *arguments), rtol=0, atol=1e-14)
    with pytest.raises(ValueError, match="calc_rdm_unbalanced"):
        calc_rdm_movie(recording(rsa, (35, 3, 2), 9), "crossnobis", "cond")


@pytest.mark.parametrize("method", ["euclidean", "correlation", "crossnobis"])
def test_a_movie_keeps_exact_ties_and_zeros(method):
    counts = np.random.default_rng(0).permuted(
        np.tile(np.arange(12)[:, None] % 2, (20, 1, 18)), axis=1
    )
    counts[3, :, 5] = counts[4, :, 5]
    twice = {"cond": np.arange(40) % 20}
    data = TemporalDataset(np.tile(counts, (2, 1, 1)) * 0.1 + 0.3, None, twice)
    movie = calc_rdm_movie(data, method, "cond")
    exact = calc_rdm_movie(TemporalDataset(counts), "euclidean")
    assert (
        rsa.rdm.rank_transform(movie).dissimilarities.tolist()
        == rsa.rdm.rank_transform(exact).dissimilarities.tolist()
    )
    assert movie.get_matrices()[5, 3, 4] == 0


def test_noise_lists_bins_and_unbalanced_designs_reach_each_frame():
    data = [recording(seed=seed) for seed in (1, 2)]
    noise = [np.diag(np.arange(1.0, 6)) + 0.1, np.arange(2.0, 7)]
    movie = calc_rdm_movie(data, "crossnobis", "cond", noise, "run")
    expected = [
        frame_by_frame(d, "crossnobis", "cond", n, "run") for d, n in zip(data, noise, strict=True)
    ]
    assert_allclose(movie.dissimilarities, np.concatenate(expected), rtol=1e-12)
    assert movie.rdm_descriptors["subject"] == [1] * 6 + [2] * 6
    assert (
        calc_rdm_movie(data, bins=[[0, 0.1], [0.1 + 0.2]]).rdm_descriptors["time"]
        == [0.05, 0.3] * 2
    )
    arguments = ("crossnobis", "cond", "diag", "run")
    assert_allclose(
        calc_rdm_movie(data[0], *arguments).dissimilarities, frame_by_frame(data[0], *arguments)
    )
    data[0].measurements[0, 0, 0] = np.nan
    assert_allclose(
        calc_rdm_movie(data[0], "euclidean", "cond", unbalanced=True).dissimilarities,
        frame_by_frame(data[0], "euclidean", "cond", estimate=calc_rdm_unbalanced),
    )


@pytest.mark.parametrize("method", ["euclidean", "correlation", "crossnobis", "poisson"])
def test_a_nan_spoils_only_the_pairs_of_its_condition(method):
    data = recording()
    whole = calc_rdm_movie(data, method, "cond").get_matrices()
    data.measurements[0, 2, 4] = np.nan
    with pytest.warns(similis.UndefinedWarning, match="condition 0 are NaN; calc_rdm_unbalanced"):
        gapped = calc_rdm_movie(data, method, "cond").get_matrices()
    whole[4, 0, 1:] = whole[4, 1:, 0] = np.nan
    assert_allclose(gapped, whole, rtol=1e-10)
    with pytest.warns(similis.UndefinedWarning, match="hold NaN"):
        assert_allclose(frame_by_frame(data, method, "cond")[4], whole[4][np.triu_indices(4, 1)])


def test_a_flat_frame_is_named():
    data = recording(rsa, (4, 5, 3))
    data.measurements[2, :, 1] = 0.7
    with pytest.warns(similis.UndefinedWarning, match="flat pattern.*row 2"):
        assert np.isnan(calc_rdm_movie(data, "correlation").dissimilarities).sum() == 3


def test_sigma_k_is_the_covariance_over_folds_and_unbiased_with_gaps():
    data, noise = flat(), np.linspace(1, 2, 30)
    data.sort_by("cond")
    patterns = data.get_measurements_tensor("cond")[0] * np.sqrt(noise)[:, None]
    expected = np.mean([np.cov(patterns[:, channel]) for channel in range(30)], axis=0)
    assert_allclose(rsa.data.sigmak_from_measurements(data, "cond", "run", noise), expected)
    sigma = np.array([[1, 0.5], [0.5, 2]])
    values = np.random.default_rng(0).multivariate_normal([0, 5], sigma, (4, 20000))
    rows = {"cond": [0, 0, 1, 0, 1, 1], "run": [0, 1, 1, 2, 2, 3]}
    gapped = Dataset(values[rows["run"], :, rows["cond"]], obs_descriptors=rows)
    assert_allclose(rsa.data.sigmak_from_measurements(gapped, "cond", "run"), sigma, atol=0.04)


def test_temporal_datasets_are_saved_for_both_libraries_with_a_format(tmp_path):
    data = recording()
    data.save(path := tmp_path / "ours.hdf5")
    assert (
        rsa.data.load_dataset(path)
        == data
        == rsa.data.load_dataset(DATA / "temporal_format_1.hdf5")
    )
    assert_array_equal(rsatoolbox.data.load_dataset(str(path)).measurements, data.measurements)
    recording(rsatoolbox).save(file := io.BytesIO())
    assert rsa.data.load_dataset(file) == data
    with h5py.File(path, "r+") as stored:
        stored.attrs["similis_format"] += 1
    with pytest.raises(ValueError, match="newer"):
        rsa.data.load_dataset(path)


def test_an_open_file_takes_and_gives_rdms(tmp_path):
    rdms = calc_rdm_movie(recording(), descriptor="cond")
    with (tmp_path / "rdms.h5").open("w+b") as file:
        rdms.save(file)
        rdms[1, 2].save(file, overwrite=True)
        assert rsa.rdm.load_rdm(file) == rdms[[1, 2]]
    assert rsa.rdm.load_rdm(tmp_path / "rdms.h5").n_rdm == 2


def test_the_command_line_makes_a_movie_of_a_temporal_dataset(cli):
    recording().save("meg.hdf5")
    status, out, _ = cli("rdm", "calc", "meg.hdf5", "--descriptor", "cond", "--out", "movie.hdf5")
    assert (status, out.count("squared euclidean")) == (0, 6)
    assert_allclose(
        rsa.rdm.load_rdm("movie.hdf5").dissimilarities,
        frame_by_frame(recording(), "euclidean", "cond"),
    )
