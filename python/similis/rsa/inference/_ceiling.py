"""How well any model could do."""

from typing import Any

from similis import _core
from similis.rsa.inference._docstrings import inference_doc
from similis.rsa.inference._subjects import subject_numbers
from similis.rsa.rdm._conditions import as_sigma, conditions_of
from similis.rsa.rdm._rdms import RDMs, altered, as_rdms


@inference_doc
def pool_rdm(rdms: Any, method: str = "cosine", sigma_k: Any = None) -> RDMs:
    """Pool RDMs into the one that has the best mean score on them.

    For the cosines and correlations, each RDM is scaled to the same norm before they are averaged.
    For the methods of ranks, their ranks are averaged, which under the taus and spearman comes near
    the best RDM but need not reach it. For "euclid" and neg_riem_dist, the pool is the plain mean.

    Args:
        {rdms, method, sigma_k}

    Returns:
        One RDM. An entry that is missing in any of the RDMs is missing in it.

    Raises:
        ValueError: The method is unknown, or is bures, bures_metric or euclidean, which have no
            pool.

    Examples:
        >>> from similis.rsa.inference import pool_rdm
        >>> pool_rdm([[1, 2, 3], [10, 30, 20]], "rho-a").dissimilarities.tolist()
        [[1.0, 2.5, 2.5]]
    """
    data = as_rdms(rdms)
    sigma = as_sigma(sigma_k, conditions_of(data, "the RDMs"), method)
    pooled = _core.pool(data.dissimilarities, method, sigma)
    return altered(data, dissimilarities=pooled[None], rdm_descriptors={})


@inference_doc
def boot_noise_ceiling(
    rdms: Any, method: str = "cosine", rdm_descriptor: Any = "index", *, sigma_k: Any = None
) -> tuple[float, float]:
    """Estimate the score that the true model would reach, given the noise in the data.

    The upper bound is the mean score of the pool of all subjects on each subject. It is too high,
    since the pool contains that subject's noise. The lower bound leaves the subject out of the
    pool. It is too low, since the other subjects are noisy too. Despite its name, the function
    draws nothing.

    Args:
        {rdms, method, rdm_descriptor, sigma_k}

    Returns:
        The lower and the upper bound. The lower is NaN for one subject. Both are NaN under bures,
        bures_metric, neg_riem_dist and euclidean.

    Raises:
        ValueError: The method is unknown, or there is no such descriptor.

    Examples:
        >>> from similis.rsa.inference import boot_noise_ceiling
        >>> subjects = [[1, 2, 4], [2, 2, 3], [1, 3, 3], [2, 1, 4]]
        >>> [round(bound, 3) for bound in boot_noise_ceiling(subjects)]
        [0.956, 0.975]
    """
    data = as_rdms(rdms)
    groups = subject_numbers(data.rdm_descriptors, rdm_descriptor)
    sigma = as_sigma(sigma_k, conditions_of(data, "the RDMs"), method)
    found = _core.noise_ceiling(data.dissimilarities, method, groups, sigma)
    return found.lower, found.upper
