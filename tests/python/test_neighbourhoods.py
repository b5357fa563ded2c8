"""Each kind of neighbourhood holds the columns that its definition names, and no others."""

import pickle

import nibabel
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist

from similis import rsa
from similis.rsa import searchlight
from similis.rsa.util import searchlight as compatible


def lists(where):
    return [members.tolist() for members in where]


def rows_of(matrix):
    return [np.flatnonzero(row).tolist() for row in matrix]


def sheet(side=9):
    """A wavy surface."""
    flat = np.indices((side, side)).reshape(2, -1).T * 2.0
    flat += np.random.default_rng(0).uniform(-0.3, 0.3, flat.shape)
    return np.c_[flat, 3 * np.sin(flat[:, 0])].astype("f4"), Delaunay(flat).simplices


def gifti_surface(vertices, triangles, structure="CortexLeft"):
    array = nibabel.gifti.GiftiDataArray
    meta = {"AnatomicalStructurePrimary": structure}
    return nibabel.GiftiImage(
        darrays=[array(vertices, "pointset", meta=meta), array(triangles, "triangle")]
    )


def gifti_values(maps, **meta):
    arrays = [nibabel.gifti.GiftiDataArray(np.float32(values)) for values in maps]
    return nibabel.GiftiImage(darrays=arrays, meta=nibabel.gifti.GiftiMetaData(meta))


def eeg_epochs(values, events, metadata=None):
    """Sensors on a grid of 3 cm, four in a row, sampled at 100 Hz from −20 ms."""
    mne = pytest.importorskip("mne")
    info = mne.create_info([f"E{k}" for k in range(values.shape[1])], 100, "eeg")
    for k, channel in enumerate(info["chs"]):
        channel["loc"][:3] = 0.03 * (k // 4), 0.03 * (k % 4), 0.05
    codes = {name: k + 1 for k, name in enumerate(dict.fromkeys(events))}
    table = [[100 * k, 0, codes[name]] for k, name in enumerate(events)]
    return mne.EpochsArray(
        values, info, np.array(table), -0.02, codes, metadata=metadata, verbose="error"
    )


@pytest.mark.parametrize(
    "steps",
    [np.diag([2, 2, 4]), [[0, -2, 0], [3, 0, 0], [0, 0, 1]], [[2, 1.5, 0], [0, 1, 1], [0, 0, 3]]],
)
@pytest.mark.parametrize("radius", [4, 5.1])
def test_spheres_in_millimetres(steps, radius):
    affine = nibabel.affines.from_matvec(np.array(steps), [5, 6, 7])
    inside = np.random.default_rng(0).random((6, 7, 5)) > 0.2
    points = nibabel.affines.apply_affine(affine, np.argwhere(np.ones(inside.shape)))
    near = cdist(points, points) < radius
    centres = np.flatnonzero(
        inside.ravel() & (near @ inside.ravel().astype(int) >= 0.8 * near.sum(1))
    )
    image = nibabel.Nifti1Image(inside.astype("u1"), affine)
    where = searchlight.spheres(image, radius, unit="mm", threshold=0.8, truncate_at_boundary=True)
    assert where.centres.tolist() == centres.tolist()
    assert lists(where) == rows_of(near[centres] & inside.ravel())
    voxels = where.places["voxel"]
    assert (where.adjacency.toarray() == (cdist(voxels, voxels, "cityblock") == 1)).all()


def test_neither_rounding_nor_the_unit_of_a_header_changes_a_sphere():
    ones = np.ones((5, 5, 5))
    metres = nibabel.Nifti1Image(ones, np.diag([0.002, 0.002, 0.002, 1]))
    metres.header.set_xyzt_units("meter")
    rounded = nibabel.Nifti1Image(ones, np.diag([1.9999999, 2.0000002, 2, 1]))
    for image in (metres, rounded):
        assert lists(searchlight.spheres(image, 4, unit="mm")) == lists(
            searchlight.spheres(ones, 2)
        )


@pytest.mark.parametrize("radius", [0.1, 4.5, 1000])
def test_patches_follow_the_surface(radius, tmp_path):
    vertices, triangles = sheet()
    joined = np.zeros((81, 81), bool)
    joined[triangles, np.roll(triangles, 1, axis=1)] = True
    joined |= joined.T
    near = sparse.csgraph.dijkstra(cdist(vertices, vertices) * joined) < radius
    gifti_surface(vertices, triangles).to_filename(tmp_path / "lh.surf.gii")
    nibabel.freesurfer.write_geometry(tmp_path / "lh.white", vertices, triangles)
    for surface in ((vertices, triangles), tmp_path / "lh.surf.gii", tmp_path / "lh.white"):
        assert lists(searchlight.patches(surface, radius)) == rows_of(near)
    inside = np.arange(81) % 7 > 0
    where = searchlight.patches((vertices, triangles), radius, mask=gifti_values([inside]))
    assert (
        lists(where) == lists(pickle.loads(pickle.dumps(where))) == rows_of(near[inside] & inside)
    )
    assert (where.adjacency.toarray() == joined[inside][:, inside]).all()


def test_sensors_and_windows_of_epochs():
    epochs = eeg_epochs(np.random.default_rng(0).normal(size=(6, 9, 5)), list("bacbac"))
    epochs.info["bads"] = ["E8"]
    points = np.array([[30 * (k // 4), 30 * (k % 4)] for k in range(8)])
    apart = cdist(points, points)
    steps = np.abs(np.subtract.outer(range(5), range(5)))
    where = searchlight.sensors(epochs, 35, 0.02)
    assert where.map_shape == (8, 5)
    assert lists(where) == rows_of(np.kron(apart < 35, steps <= 1))
    touching = np.kron((apart > 0) & (apart < 45), steps == 0) | np.kron(apart == 0, steps == 1)
    assert (where.adjacency.toarray() == touching).all()
    assert lists(searchlight.sensors(epochs, 35, None)) == rows_of(np.kron(apart < 35, np.ones(5)))
    assert lists(searchlight.windows(epochs, 0.04)) == rows_of(np.kron(np.ones(8), steps <= 2))
    plain = searchlight.sensors(points, 35, 0.02, times=epochs.times)
    expected = searchlight.calc_rdms(epochs.get_data()[:, :8], plain, list("bacbac"))
    found = searchlight.calc_rdms(epochs.reorder_channels(epochs.ch_names[::-1]), where)
    np.testing.assert_array_equal(found.dissimilarities, expected.dissimilarities)
    with pytest.raises(ValueError, match=r"run from 0\.08 to 0\.12 s"):
        searchlight.calc_rdms(epochs.shift_time(0.1), where)


def test_channels_in_different_units_get_a_note():
    epochs = eeg_epochs(np.random.default_rng(0).normal(size=(3, 5, 2)), list("abc"))
    epochs.set_channel_types({"E0": "seeg", "E1": "stim"}, verbose="error")
    with pytest.warns(UserWarning, match="'eeg', 'seeg' differ in their units"):
        searchlight.calc_rdms(epochs, searchlight.windows(epochs))
    assert searchlight.windows(epochs, picks="eeg").shape == (3, 2)


def test_regions_of_volumes_and_surfaces():
    labels = np.random.default_rng(0).choice([0, 3, 10, np.nan], (3, 4, 5))
    image = nibabel.Nifti1Image(np.asfortranarray(labels), np.eye(4))
    where = searchlight.regions(image, {3: "V1", 10: "IT"}, mask=np.indices((3, 4, 5))[0])
    inside = np.where(np.indices((3, 4, 5))[0] > 0, labels, 0)
    assert lists(where) == rows_of([inside == 3, inside == 10])
    painted = np.select([inside == 3, inside == 10], [0.5, 0.25], np.nan)
    np.testing.assert_array_equal(where.to_image([0.5, 0.25]).get_fdata(), painted)
    atlas = gifti_values([[2, 2, 0, 1]])
    for key, name in enumerate(["wall", "V1", "IT"]):
        atlas.labeltable.labels.append(nibabel.gifti.GiftiLabel(key))
        atlas.labeltable.labels[-1].label = name
    assert searchlight.regions(atlas).places["region"].tolist() == ["V1", "IT"]


def test_images_are_arguments(tmp_path):
    rng = np.random.default_rng(0)
    data, inside, model = rng.normal(size=(6, 3, 4, 5)), rng.random((3, 4, 5)) > 0.1, rng.random(15)
    affine = np.diag([2, 2, 2, 1])
    mask = nibabel.Nifti1Image(inside.astype("u1"), affine)
    whole = nibabel.Nifti1Image(np.moveaxis(data, 0, 3), affine)
    whole.to_filename(tmp_path / "betas.nii.gz")
    expected = searchlight.score(data, inside, range(6), model, threshold=0.5)
    for given in (whole, tmp_path / "betas.nii.gz", nibabel.four_to_three(whole)):
        found = searchlight.score(given, mask, range(6), model, radius=4, unit="mm", threshold=0.5)
        np.testing.assert_array_equal(found, expected)
    centres, spheres = searchlight.get_volume_searchlight(mask, threshold=0.5)
    rdms = searchlight.get_searchlight_RDMs(whole, centres, spheres, range(6))
    np.testing.assert_allclose(rsa.rdm.compare(model, rdms, "corr"), expected, atol=1e-12)
    with pytest.raises(ValueError, match="differ in their affine"):
        searchlight.score(
            whole, nibabel.Nifti1Image(np.ones((3, 4, 5)), np.eye(4)), range(6), model
        )


LINE = [[0, 0], [30, 0]]
REFUSALS = {
    "needs the size of the voxels": lambda: searchlight.spheres(np.ones((3, 3, 3)), unit="mm"),
    "whole numbers": lambda: searchlight.regions([1, 1.5]),
    "a list starts at label 0": lambda: searchlight.regions([1, 2], ["V1", "IT"]),
    "in millimetres": lambda: searchlight.sensors(LINE, 0.04),
    "is seconds": lambda: searchlight.windows([0, 0.01], 20, channels=2),
    "have no position": lambda: searchlight.sensors([[0, np.nan], [1, 1]], 40),
    "holds -1, but": lambda: searchlight.Neighbourhoods([[0, -1]], 3),
    "one or more columns": lambda: searchlight.Neighbourhoods([[]], 3),
    "numbers of vertices": lambda: searchlight.patches((np.eye(3), [[1, 2, 3]]), 1),
    "a surface must hold": lambda: searchlight.patches(gifti_values([[1, 2, 3]]), 1),
    "lie on CortexLeft and CortexRight": lambda: searchlight.calc_rdms(
        gifti_values(np.ones((3, 81)), AnatomicalStructurePrimary="CortexRight"),
        searchlight.patches(gifti_surface(*sheet()), 3),
        range(3),
    ),
    r"observations × \(2, 3\), not \(4, 3, 2\)": lambda: searchlight.calc_rdms(
        np.ones((4, 3, 2)), searchlight.windows([0, 1, 2], channels=2), range(4)
    ),
    "already made": lambda: searchlight.score(
        np.eye(3), searchlight.regions([1, 1, 1]), range(3), [1, 2, 3], radius=3
    ),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_bad_neighbourhoods_are_refused(cause):
    with pytest.raises(ValueError, match=cause):
        REFUSALS[cause]()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # of its variance over one subject
def test_rsatoolbox_paths_give_its_results():
    rsatoolbox = pytest.importorskip("rsatoolbox")
    from rsatoolbox.util import searchlight as theirs

    rng = np.random.default_rng(0)
    mask, data, vector = rng.random((3, 4, 3)) > 0.3, rng.normal(size=(5, 36)), rng.random(10)
    found = []
    for library, module in ((rsatoolbox, theirs), (rsa, compatible)):
        centres, spheres = module.get_volume_searchlight(mask, 2, 0.7)
        rdms = module.get_searchlight_RDMs(data, centres, spheres, np.arange(5))
        model = library.model.ModelFixed("m", vector)
        results = module.evaluate_models_searchlight(rdms, model, library.inference.eval_fixed)
        scores = np.array([result.evaluations for result in results])
        found.append([rdms.rdm_descriptors["voxel_index"], np.concatenate(spheres), scores])
    for expected, got in zip(*found, strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-12, strict=True)
    centres, _ = compatible.get_volume_searchlight(mask, 2, 0.7, truncate_at_boundary=True)
    assert centres.tolist() == np.flatnonzero(mask).tolist()


def test_an_array_in_the_order_of_a_nifti_image_gets_a_hint():
    where = searchlight.spheres(np.ones((3, 3, 3)))
    with pytest.raises(ValueError, match="put the observations first"):
        searchlight.calc_rdms(np.ones((3, 3, 3, 4)), where, range(4))
