"""Estimating RDMs from datasets."""

from typing import Any

from similis import _core
from similis.rsa.data._dataset import as_dataset
from similis.rsa.rdm._estimation import Estimation, Recipe, for_each_dataset
from similis.rsa.rdm._rdms import RDMs, rdms_from_dict
from similis.run.options import make_options


def _estimate(data: Any, noise: Any, recipe: Recipe) -> RDMs:
    def estimate_one(given: Any, own_noise: Any) -> RDMs:
        dataset = as_dataset(given)
        estimation = Estimation(dataset, own_noise, recipe)
        found = _core.estimate_rdm(dataset.measurements, *estimation.arguments, make_options())
        estimation.warn_of_own_noise()
        estimation.warn_of_gaps(found.flat_conditions, found.missing_conditions)
        entries = {"dissimilarities": found.entries[None], "dissimilarity_measure": found.measure}
        return rdms_from_dict(estimation.descriptors(1) | entries)

    return for_each_dataset(data, noise, recipe.descriptor, estimate_one)


def calc_rdm(
    dataset: Any,
    method: str = "euclidean",
    descriptor: str | None = None,
    noise: Any = None,
    cv_descriptor: str | None = None,
    prior_lambda: float = 1.0,
    prior_weight: float = 0.1,
    remove_mean: bool = False,
) -> RDMs:
    """The RDM between the mean patterns of the conditions, which come out sorted by label.

    Args:
        dataset: A `Dataset`, or a list of them for one RDM each. A condition that one of them lacks
            is missing there. So is one whose measurements hold NaN, with a warning.
        method: euclidean (squared, and per channel), correlation, mahalanobis, crossnobis, poisson
            or poisson_cv.
        descriptor: The observation descriptor that names the conditions. None: each row is one.
        noise: The noise precision, or its diagonal. A list has one for each fold of crossnobis, or
            for each dataset of a list. "diag", "shrinkage_diag", "shrinkage_eye" or "full"
            estimates it from each dataset; for crossnobis without the test fold, which needs 3
            folds, or repeats within each of 2.
        cv_descriptor: Names the folds. None: a condition's k-th row is in fold k.
        prior_lambda, prior_weight: The prior rate and its weight, for the Poisson methods.
        remove_mean: First subtract from each row its mean over channels.
    """
    recipe = Recipe(
        method, descriptor, cv_descriptor, (prior_lambda, prior_weight), bool(remove_mean)
    )
    return _estimate(dataset, noise, recipe)


def calc_rdm_unbalanced(
    dataset: Any,
    method: str = "euclidean",
    descriptor: str | None = None,
    noise: Any = None,
    cv_descriptor: str | None = None,
    prior_lambda: float = 1.0,
    prior_weight: float = 0.1,
    weighting: str = "number",
    enforce_same: bool = False,
    progress_bar: bool = False,
) -> RDMs:
    """Like `calc_rdm`, but from pairs of single rows, so it allows empty cells and NaN.

    Conditions keep their order of first appearance. Pairs of rows in one fold are left out; without
    `cv_descriptor`, crossnobis and poisson_cv take each row as a fold. A pair is weighted by the
    "number" of channels that both rows have, or all are "equal".

    A `noise` that is the name of a method allows no NaN. It takes the folds and the formula of
    `calc_rdm`, over the folds that can test each pair. `enforce_same` and `progress_bar` are
    rsatoolbox's, and have no effect.
    """
    if weighting not in ("number", "equal"):
        raise ValueError(f"weighting must be 'number' or 'equal', not {weighting!r}")
    recipe = Recipe(
        method, descriptor, cv_descriptor, (prior_lambda, prior_weight), unbalanced=True
    )
    recipe.equal_weights = weighting == "equal"
    return _estimate(dataset, noise, recipe)


def calc_rdm_euclidean(
    dataset: Any, descriptor: str | None = None, remove_mean: bool = False
) -> RDMs:
    """`calc_rdm` with euclidean."""
    return calc_rdm(dataset, "euclidean", descriptor, remove_mean=remove_mean)


def calc_rdm_correlation(dataset: Any, descriptor: str | None = None) -> RDMs:
    """`calc_rdm` with correlation."""
    return calc_rdm(dataset, "correlation", descriptor)


def calc_rdm_mahalanobis(
    dataset: Any, descriptor: str | None = None, noise: Any = None, remove_mean: bool = False
) -> RDMs:
    """`calc_rdm` with mahalanobis."""
    return calc_rdm(dataset, "mahalanobis", descriptor, noise, remove_mean=remove_mean)


def calc_rdm_crossnobis(
    dataset: Any,
    descriptor: str,
    noise: Any = None,
    cv_descriptor: str | None = None,
    remove_mean: bool = False,
) -> RDMs:
    """`calc_rdm` with crossnobis."""
    return calc_rdm(
        dataset, "crossnobis", descriptor, noise, cv_descriptor, remove_mean=remove_mean
    )


def calc_rdm_poisson(
    dataset: Any,
    descriptor: str | None = None,
    prior_lambda: float = 1.0,
    prior_weight: float = 0.1,
) -> RDMs:
    """`calc_rdm` with poisson, for counts of spikes.

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.calc_rdm_poisson(rsa.data.Dataset([[1], [4]])).dissimilarities.round(3).tolist()
        [[3.588]]
    """
    return calc_rdm(dataset, "poisson", descriptor, None, None, prior_lambda, prior_weight)


def calc_rdm_poisson_cv(
    dataset: Any,
    descriptor: str | None = None,
    prior_lambda: float = 1.0,
    prior_weight: float = 0.1,
    cv_descriptor: str | None = None,
) -> RDMs:
    """`calc_rdm` with poisson_cv, which cross-validates poisson.

    Examples:
        >>> from similis import rsa
        >>> data = rsa.data.Dataset([[1], [4], [1], [4]], obs_descriptors={"tone": [0, 1, 0, 1]})
        >>> rsa.rdm.calc_rdm_poisson_cv(data, "tone").dissimilarities.round(3).tolist()
        [[3.588]]
    """
    return calc_rdm(
        dataset, "poisson_cv", descriptor, None, cv_descriptor, prior_lambda, prior_weight
    )
