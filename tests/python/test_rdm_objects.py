"""`RDMs` and `Dataset` behave as rsatoolbox's do."""

import numpy as np
import pandas as pd
import pytest
import rsatoolbox

from similis import rsa
from similis.rsa._descriptors import same


def make_rdms(library):
    vectors = np.arange(30.0).reshape(3, 10) - 2
    patterns = {"name": np.array(list("ecadb")), "kind": [0, 1, 0, 1, 1]}
    return library.rdm.RDMs(
        vectors, "squared euclidean", {"day": 1}, {"subj": ["x", "y", "x"]}, patterns
    )


def make_dataset(library):
    observations = {"cond": list("babac"), "run": np.array([1, 1, 2, 2, 2])}
    return library.data.Dataset(
        np.arange(15.0).reshape(5, 3), {"subj": 1}, observations, {"roi": ["V4", "IT", "V4"]}
    )


def in_place(method, *arguments, **keywords):
    def change(_, target):
        getattr(target, method)(*arguments, **keywords)
        return target

    return change


def appended(library, rdms):
    rdms.append(make_rdms(library)[0])
    return rdms


def concatenated(library, rdms):
    other = make_rdms(library)
    other.reorder([4, 3, 2, 1, 0])
    other.pattern_descriptors["name"] = np.array(other.pattern_descriptors["name"])
    other.descriptors["day"] = 2
    return library.rdm.concat(rdms, other)


OPERATIONS = [
    (make_rdms, lambda _, r: r[1]),
    (make_rdms, lambda _, r: r[[2, 0]]),
    (make_rdms, lambda _, r: list(r)[2]),
    (make_rdms, lambda _, r: r.copy()),
    (make_rdms, lambda _, r: r.mean()),
    (make_rdms, lambda _, r: r.mean(np.arange(1.0, 31).reshape(3, 10))),
    (make_rdms, lambda _, r: r.subset("subj", "x")),
    (make_rdms, lambda _, r: r.subsample("subj", ["y", "x", "y"])),
    (make_rdms, lambda _, r: r.subset_pattern("name", ["b", "a", "e", "a"])),
    (make_rdms, lambda _, r: r.subset_pattern("kind", 1)),
    (make_rdms, lambda _, r: r.subsample_pattern(None, [4, 0, 4, 2])),
    (make_rdms, lambda lib, r: lib.rdm.RDMs(r.get_matrices())),
    (make_rdms, lambda lib, r: lib.rdm.sqrt_transform(r)),
    (make_rdms, lambda lib, r: lib.rdm.rank_transform(r)),
    (make_rdms, lambda lib, r: lib.rdm.positive_transform(r)),
    (make_rdms, lambda lib, r: lib.rdm.transform(r, np.square)),
    (make_rdms, lambda lib, _: lib.rdm.get_categorical_rdm([1, 2, 1, 3])),
    (make_rdms, in_place("reorder", [3, 0, 4, 1, 2])),
    (make_rdms, in_place("sort_by", name="alpha")),
    (make_rdms, in_place("sort_by", reindex=False, name=list("bcdea"))),
    (make_rdms, appended),
    (make_rdms, concatenated),
    (make_dataset, lambda _, d: d.subset_obs("cond", ["c", "b"])),
    (make_dataset, lambda _, d: d.subset_channel("roi", "V4")),
    (make_dataset, lambda _, d: d.split_obs("cond")[1]),
    (make_dataset, lambda _, d: d.split_channel("roi")[0]),
    (make_dataset, in_place("sort_by", "cond")),
]


@pytest.mark.parametrize(("make", "operation"), OPERATIONS)
def test_like_rsatoolbox(make, operation):
    ours, theirs = (operation(library, make(library)).to_dict() for library in (rsa, rsatoolbox))
    assert same(ours, theirs), (ours, theirs)


def test_equality_sees_every_field():
    rdms = make_rdms(rsa)
    assert rdms == make_rdms(rsa)
    for change in (
        lambda r: r.dissimilarities.fill(np.nan),
        lambda r: r.descriptors.update(day=2),
        lambda r: r.pattern_descriptors["kind"].reverse(),
    ):
        changed = rdms.copy()
        change(changed)
        assert changed == changed.copy() != rdms


def test_data_frame():
    ours, theirs = (make_rdms(library).to_df() for library in (rsa, rsatoolbox))
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)


def test_the_callers_data_is_unchanged():
    rdms, labels = make_rdms(rsa), {"subj": "x"}
    rsa.rdm.sqrt_transform(rdms)
    concatenated(rsa, rdms)
    rsa.rdm.RDMs(rdms.dissimilarities[0], rdm_descriptors=labels)
    assert rdms == make_rdms(rsa)
    assert labels == {"subj": "x"}


def test_the_mean_skips_missing_entries_and_their_weights():
    rdms = rsa.rdm.RDMs([[1, np.nan, np.nan], [4, 2, np.nan]], rdm_descriptors={"w": [2, 1]})
    np.testing.assert_array_equal(rdms.mean("w").dissimilarities, [[2, 2, np.nan]])


def test_text_categories_are_compared_whole():
    rdms = rsa.rdm.get_categorical_rdm(["cat", "cats", "cat"])
    assert rdms.dissimilarities.tolist() == [[1, 0, 1]]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda r: rsa.rdm.RDMs(r.get_matrices()[0]), r"D\[None\]"),
        (lambda r: rsa.rdm.RDMs(np.ones(7)), "lies between"),
        (lambda r: rsa.rdm.RDMs(np.ones(6), pattern_descriptors={"a": [1]}), "must have 4 values"),
        (lambda r: r.subset("session", 1), "the descriptors are 'subj', 'index'"),
        (lambda r: r.subset_pattern("name", "q"), "no condition"),
        (lambda r: r.reorder([0, 1, 1, 2, 3]), "once"),
        (lambda r: r.sort_by(name=["a"]), "all of its values"),
        (lambda r: r.append(rsa.rdm.rank_transform(r)), "dissimilarity_measure"),
    ],
)
def test_mistakes(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake(make_rdms(rsa))


def test_sorting_rdms_as_one_sorts_a_dataset_warns():
    with pytest.warns(UserWarning, match=r"write sort_by\(name='alpha'\)"):
        make_rdms(rsa).sort_by("name")


def test_a_shortcut_warns_at_the_callers_line():
    with pytest.warns(UserWarning, match="is constant") as caught:
        rsa.rdm.compare_correlation([1, 1, 1], [1, 2, 3])
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (lambda: make_rdms(rsa).subset_pattern("kind", "1"), "kind = '1'; the first are 0, 1"),
        (lambda: rsa.rdm.concat([1, 2, 3], [1, 2, 3]), "use RDMs"),
        (lambda: make_rdms(rsa).append(np.ones(10)), "use RDMs"),
        (lambda: rsa.rdm.inverse_permute_rdms([1, 2, 3]), "permute_rdms did not make"),
        (lambda: rsa.data.TemporalDataset(np.ones((2, 2, 4))).bin_time("time", 2), "each bin's"),
        (lambda: rsa.simulation.make_dataset(make_rdms(rsa), None, range(5)), "ModelFixed"),
        (lambda: rsa.io.mne.dataset_from_epochs(np.ones((2, 2, 4))), "Epochs, not ndarray"),
    ],
)
def test_a_newcomers_slip_gets_advice(slip, advice):
    with pytest.raises(ValueError, match=advice):
        slip()
