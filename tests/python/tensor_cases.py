"""What the tests of similis.tensors share."""

import contextlib
import os
import warnings

import numpy as np

import similis
from similis import tensors
from test_definitions import DEFINITIONS, PROBES

# With SIMILIS_EXHAUSTIVE set, every library gets every probe and every name. That takes minutes.
IS_EXHAUSTIVE = bool(os.environ.get("SIMILIS_EXHAUSTIVE"))
PROBE_NAMES = list(DEFINITIONS["ensd"])
SUPPORTED = [name for name in DEFINITIONS if tensors.supports(name)]

# Between them, these reach every formula.
WITH_GRADIENTS = [
    "cka",
    "cka-hsic=song-distance=angular",
    "cka-kernel=rbf-hsic=lange-distance=euclidean",
    "cka-kernel=(laplace-sigma=3)-hsic=song-epsilon=0.001",
    "hsic-kernel=max-estimator=song-batch=6-prep=zscore",
    "distance_correlation",
    "procrustes",
    "procrustes-prep=unit_rows-distance=angular",
    "shape_metric-alpha=0.5-dim=3-size=padded-distance=euclidean",
    "shape_metric-alpha=0.3-widths=min-cv=2folds",
    "cca-distance=angular",
    "svcca-var=0.9-pca=uncentered-squared_score",
    "pwcca",
    "linear_regression",
    "ridge-lambda=1-pearsonr-cv=3folds-scale=each-targets=median",
    "ridge-lambda=0.1-r2-cv=2folds-pooled",
    "rsa-rdm=correlation-compare=corr_cov",
    "rsa-rdm=gaussian-compare=pearson",
    "rsa-rdm=(poisson-prior_lambda=200)-compare=cosine",
    "rsa-rdm=squared_euclidean-compare=euclidean",
]
VALUES_ALONE = [
    "mutual_knn-topk=3",
    "jaccard_similarity-topk=3",
    "cknna-topk=4",
    "rsa-rdm=cosine-compare=spearman",
    "rsa-rdm=squared_euclidean-compare=tau_a",
]
SAMPLE = WITH_GRADIENTS + VALUES_ALONE


def probe(name, dtype=np.float64):
    return [PROBES[f"{name}.{side}"].astype(dtype) for side in "XY"]


def leaves(*arrays, dtype=None, device="cpu"):
    import torch

    return [torch.tensor(a, dtype=dtype, device=device, requires_grad=True) for a in arrays]


def core_scores(first, second, names):
    with warnings.catch_warnings(action="ignore", category=similis.ScoreWarning):
        scores = similis.pairwise(first, second, names, precision="float64")
    return np.stack([scores[similis.describe(name).name] for name in names])


def assert_agree(found, expected, names, tolerance=1e-7):
    """Relative to the larger of 1 and the value, with NaN in the same cells."""
    found = np.asarray(found, np.float64).reshape(expected.shape)
    is_close = np.abs(found - expected) <= tolerance * np.maximum(1, np.abs(expected))
    is_right = (is_close | (np.isnan(found) & np.isnan(expected))).reshape(len(names), -1)
    wrong = np.flatnonzero(~is_right.all(axis=1))
    assert not len(wrong), {names[k]: (found[k].tolist(), expected[k].tolist()) for k in wrong}


@contextlib.contextmanager
def float32_products(backend, precision):
    """`monkeypatch` cannot restore this setting of PyTorch."""
    before, backend.matmul.fp32_precision = backend.matmul.fp32_precision, precision
    try:
        yield
    finally:
        backend.matmul.fp32_precision = before
