"""rsatoolbox's module paths, the line that redirects its imports, and the readers of `rsa.io`."""

import importlib
import inspect
import json

import numpy as np
import pytest
import rsatoolbox
import scipy.io
from numpy.testing import assert_array_equal

from similis import rsa

MODULES = """data data.base data.computations data.dataset data.noise data.ops rdm rdm.calc
rdm.combine rdm.calc_unbalanced rdm.compare rdm.pairs rdm.rdms rdm.transform model model.fitter
model.model model.model_family inference inference.boot_testset inference.bootstrap
inference.crossvalsets inference.evaluate inference.noise_ceiling inference.result simulation
simulation.sim io.hdf5 io.mne io.pandas util.pooling"""
INTERNAL = {"calc_one_similarity", "ensure_double"}


@pytest.mark.parametrize("path", MODULES.split())
def test_a_module_has_rsatoolboxs_functions_with_their_arguments(path):
    ours, theirs = (
        importlib.import_module(f"{root}.{path}") for root in ("similis.rsa", "rsatoolbox")
    )
    for name, value in inspect.getmembers(theirs, callable):
        is_own = getattr(value, "__module__", "").startswith(theirs.__name__)
        if not is_own or name.startswith("_") or name in INTERNAL:
            continue
        pairs = [(value, getattr(ours, name))]
        if inspect.isclass(value):
            methods = [key for key, _ in inspect.getmembers(value, callable) if key[0] != "_"]
            pairs += [(getattr(value, key), getattr(pairs[0][1], key)) for key in methods]
        for their_function, our_function in pairs:
            wanted, offered = (
                inspect.signature(f).parameters for f in (their_function, our_function)
            )
            if not any(p.kind == p.VAR_POSITIONAL for p in offered.values()):
                listed = [key for key in wanted if key not in ("verbose", "kwargs")]
                assert list(offered)[: len(listed)] == listed, name
    assert inspect.isfunction(rsa.rdm.compare)
    assert inspect.isfunction(rsa.rdm.transform)


def test_one_line_redirects_every_form_of_import(run_python):
    printed = run_python("""
        import similis; similis.rsa.replace_rsatoolbox()
        from rsatoolbox.rdm.compare import compare_cosine
        from rsatoolbox.rdm.transform import transform
        from rsatoolbox.io.meadows import load_rdms
        import rsatoolbox.util.matrix, rsatoolbox.simulation.sim as sim, rsatoolbox.rdm.calc
        from rsatoolbox import model
        from rsatoolbox.rdm import *
        similis.rsa.replace_rsatoolbox()
        assert rsatoolbox is similis.rsa and model is similis.rsa.model
        assert sim is similis.rsa.simulation.sim and sim.__name__ == "similis.rsa.simulation.sim"
        print(rsatoolbox.rdm.compare([1, 0, 0], [2, 0, 0]), rsatoolbox.rdm.transform is transform)
        try:
            import rsatoolbox.io.spm
        except ModuleNotFoundError as error:
            print(error)
    """)
    assert printed == "[[1.]] True\nsimilis.rsa stands in, and does not offer rsatoolbox.io.spm\n"


def test_the_real_library_is_not_replaced_once_it_is_in_use():
    with pytest.raises(RuntimeError, match="imported already"):
        rsa.replace_rsatoolbox()
    assert importlib.import_module("rsatoolbox") is rsatoolbox is not rsa


def test_meadows_participants_are_matched_by_their_stimuli(tmp_path):
    path = tmp_path / "Meadows_my_faces_v_v2_sort-task_1D.mat"
    scipy.io.savemat(
        path,
        {
            "rdmutv_calm_otter": [[1.0, 2, 3]],
            "stimuli_calm_otter": ["cat.png", "bus.png", "a.1.jpeg"],
            "rdmutv_shy_newt": [[4.0, 5, 6]],
            "stimuli_shy_newt": ["a.1.jpeg", "bus.png", "cat.png"],
        },
    )
    rdms = rsa.io.meadows.load_rdms(path)
    assert rdms.dissimilarities.tolist() == [[3, 2, 1], [4, 5, 6]]
    assert rdms.pattern_descriptors["conds"] == ["a.1", "bus", "cat"]
    assert rdms.rdm_descriptors["participant"] == ["calm-otter", "shy-newt"]
    assert rdms.rdm_descriptors["task"] == ["sort-task"] * 2
    assert rdms.descriptors == {"experiment_name": "my_faces"}


def test_a_meadows_tree_is_read_as_rsatoolbox_reads_it(tmp_path):
    from rsatoolbox.io.meadows import load_rdms

    stimuli = [{"name": name} for name in ("sea", "hut", "oak")]
    tasks = [{"task": {"name": "intro", "task_type": "info"}, "stimuli": []}] + [
        {
            "task": {"name": f"t{k}", "task_type": "multiarrange"},
            "stimuli": stimuli,
            "rdm": [k, 2, 3],
        }
        for k in (5, 7)
    ]
    path = tmp_path / "Meadows_scenes_v_v1_able-fly_tree.json"
    path.write_text(json.dumps({"tasks": tasks}), encoding="utf-8")
    assert rsa.io.meadows.load_rdms(path) == rsa.rdm.rdms_from_dict(load_rdms(str(path)).to_dict())
    path.write_text(json.dumps({"tasks": tasks[:1]}), encoding="utf-8")
    with pytest.raises(ValueError, match=r"tree\.json: it holds no RDM"):
        rsa.io.meadows.load_rdms(path)


def test_epochs_that_are_dropped_on_loading_lose_their_events():
    mne = pytest.importorskip("mne")
    signal = np.arange(200.0).reshape(2, 100) / 1000
    signal[0, 41] = 9
    raw = mne.io.RawArray(signal, mne.create_info(["Cz", "Pz"], 100, "eeg"), verbose=False)
    events = np.array([[10, 0, 5], [40, 0, 6], [70, 0, 7]])
    epochs = mne.Epochs(raw, events, None, 0, 0.03, None, reject={"eeg": 1}, verbose=False)
    data = rsa.io.mne.dataset_from_epochs(epochs, {"subject": 1})
    assert data.obs_descriptors["event"].tolist() == [5, 7]
    assert_array_equal(data.measurements, [signal[:, 10:14], signal[:, 70:74]])
    assert data.time_descriptors["time"].tolist() == [0, 0.01, 0.02, 0.03]
