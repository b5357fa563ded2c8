"""Comparing stacks of RDMs."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis._options import make_options
from similis._warnings import UndefinedWarning
from similis.rsa._descriptors import as_float64
from similis.rsa.rdm._layout import as_vectors

Table = NDArray[np.float64]


def as_sigma(sigma_k: Any) -> Table | None:
    if np.ndim(sigma_k) > 2:
        raise ValueError(f"sigma_k must be a vector or a matrix, not of shape {np.shape(sigma_k)}")
    return None if sigma_k is None else np.atleast_2d(as_float64(sigma_k, "sigma_k"))


def compare_with_faults(
    rdm1: Any, rdm2: Any, method: str, sigma_k: Any, drop_missing: bool, threads: int | None
) -> tuple[Table, list[_core.Degenerate]]:
    first, second = as_vectors(rdm1, "rdm1"), as_vectors(rdm2, "rdm2")
    found = _core.compare_rdms(
        first, second, method, as_sigma(sigma_k), drop_missing, make_options(threads)
    )
    return found.scores, found.degenerate


def compare(
    rdm1: Any,
    rdm2: Any,
    method: str = "cosine",
    sigma_k: Any = None,
    *,
    drop_missing: bool = False,
    threads: int | None = None,
) -> Table:
    """Compare every RDM of one stack with every RDM of another. Conditions match by position.

    Args:
        rdm1, rdm2: `RDMs`, rsatoolbox's own, or arrays of shape (m), (k, m) or (k, n, n).
        method: cosine, corr, cosine_cov, corr_cov, spearman, rho-a, tau-a, tau-b (or kendall),
            tau-c, bures, bures_metric or neg_riem_dist. Only bures_metric is lower when closer.
        sigma_k: The covariance of the noise between conditions, or its diagonal. Only cosine_cov,
            corr_cov and neg_riem_dist read it.
        drop_missing: An entry that is NaN in any RDM is dropped from its whole stack. If the two
            stacks then differ, that is an error, unless this is set: then both drop all of them.
        threads: As in `similis.compare`.

    Returns:
        A row for each of `rdm1` and a column for each of `rdm2`. An RDM that the method cannot
        score gets 0 or NaN in its own cells, with one `UndefinedWarning` for the call.
    """
    table, faults = compare_with_faults(rdm1, rdm2, method, sigma_k, drop_missing, threads)
    if faults:
        shown = [f"RDM {f.index} of rdm{f.stack + 1} {f.reason}" for f in faults[:3]]
        others = f", and so for {len(faults) - 3} more" if len(faults) > 3 else ""
        value = "NaN" if np.isnan(table).any() else "0"
        message = f"{method} is undefined, and given as {value}: {'; '.join(shown)}{others}"
        warnings.warn(message, UndefinedWarning, stacklevel=2)
    return table


def compare_cosine(rdm1: Any, rdm2: Any) -> Table:
    """`compare` with cosine."""
    return compare(rdm1, rdm2, "cosine")


def compare_correlation(rdm1: Any, rdm2: Any) -> Table:
    """`compare` with corr."""
    return compare(rdm1, rdm2, "corr")


def compare_spearman(rdm1: Any, rdm2: Any) -> Table:
    """`compare` with spearman."""
    return compare(rdm1, rdm2, "spearman")


def compare_rho_a(rdm1: Any, rdm2: Any) -> Table:
    """`compare` with rho-a."""
    return compare(rdm1, rdm2, "rho-a")


def compare_kendall_tau(rdm1: Any, rdm2: Any) -> Table:
    """`compare` with tau-b, as in rsatoolbox's code, although its guide says tau-a."""
    return compare(rdm1, rdm2, "tau-b")


def compare_kendall_tau_a(rdm1: Any, rdm2: Any) -> Table:
    """`compare` with tau-a."""
    return compare(rdm1, rdm2, "tau-a")


def compare_bures_similarity(rdm1: Any, rdm2: Any) -> Table:
    """`compare` with bures."""
    return compare(rdm1, rdm2, "bures")


def compare_bures_metric(rdm1: Any, rdm2: Any) -> Table:
    """`compare` with bures_metric, the squared Bures distance."""
    return compare(rdm1, rdm2, "bures_metric")


def compare_cosine_cov_weighted(rdm1: Any, rdm2: Any, sigma_k: Any = None) -> Table:
    """`compare` with cosine_cov."""
    return compare(rdm1, rdm2, "cosine_cov", sigma_k)


def compare_correlation_cov_weighted(rdm1: Any, rdm2: Any, sigma_k: Any = None) -> Table:
    """`compare` with corr_cov."""
    return compare(rdm1, rdm2, "corr_cov", sigma_k)


def compare_neg_riemannian_distance(rdm1: Any, rdm2: Any, sigma_k: Any = None) -> Table:
    """`compare` with neg_riem_dist. The models go first, and the data second."""
    return compare(rdm1, rdm2, "neg_riem_dist", sigma_k)
