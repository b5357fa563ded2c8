"""Designs, patterns with a model's geometry, and noisy datasets of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.warnings import ScoreWarning, warn
from similis.rsa._descriptors import as_float64, group_numbers, sorted_groups
from similis.rsa._seeds import generator, seed_or_next
from similis.rsa.data._dataset import Dataset
from similis.rsa.model._fit import check_model, prediction
from similis.run.options import check_count

__all__ = ["make_dataset", "make_design", "make_signal"]

Array = NDArray[np.float64]

_NEGLIGIBLE_SHARE = 1e-6


def make_design(n_cond: int, n_part: int) -> tuple[Array, Array]:
    """A design that shows every condition once in each partition, such as a run.

    Args:
        n_cond, n_part: The numbers of conditions and of partitions.

    Returns:
        The condition of each observation, and its partition.

    Raises:
        ValueError: A number is no positive integer.

    Examples:
        >>> from similis.rsa.simulation import make_design
        >>> [part.tolist() for part in make_design(2, 2)]
        [[0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]
    """
    shape = check_count(n_part, "n_part", 1), check_count(n_cond, "n_cond", 1)
    partitions, conditions = np.indices(shape, np.float64).reshape(2, -1)
    return conditions, partitions


def _square(matrix: Any, name: str) -> Array | None:
    if matrix is not None and np.ndim(matrix) != 2:
        raise ValueError(f"{name} must be a square matrix, not of shape {np.shape(matrix)}")
    return None if matrix is None else as_float64(matrix, name)


def _patterns(
    count: int, moments: Any, n_channel: int, channels: Any, exact: bool, seed: int
) -> Array:
    size = check_count(n_channel, "n_channel", 1)
    patterns, share = _core.draw_normal(
        count, len(moments), size, moments, channels, bool(exact), seed
    )
    if share > _NEGLIGIBLE_SHARE:
        warn(
            f"no patterns have this geometry, since {share:.2%} of its eigenvalues, by size, are "
            "negative; they were taken as 0, so the simulated RDM differs from the model's",
            ScoreWarning,
        )
    return patterns


def make_signal(
    G: Any,
    n_channel: int,
    make_exact: bool = False,
    chol_channel: Any = None,
    *,
    seed: int | None = None,
) -> Array:
    r"""Draw random patterns that have given second moments.

    With :math:`P` channels, the patterns :math:`U` satisfy :math:`U U^\top / P = G` on average.

    Args:
        G: The second moments, conditions × conditions. It is a kernel matrix, not an RDM.
        n_channel: The number of channels.
        make_exact: Whether that holds for these very patterns, and not only on average.
        chol_channel: A Cholesky factor, lower or upper, of the covariance between channels.
        seed: Fixes the draw. By default it comes from NumPy's global state, so each call differs.

    Returns:
        Conditions × channels.

    Raises:
        ValueError: G is not symmetric, or an exact signal has fewer channels than G's rank.

    Warns:
        ScoreWarning: G has negative eigenvalues, which are taken as 0.

    Examples:
        >>> from similis.rsa.simulation import make_signal
        >>> patterns = make_signal([[2, 1], [1, 2]], 10, make_exact=True)
        >>> (patterns @ patterns.T / 10).round(6).tolist()
        [[2.0, 1.0], [1.0, 2.0]]
    """
    channels = factor = _square(chol_channel, "chol_channel")
    if factor is not None:
        channels = factor @ factor.T if np.tril(factor, -1).any() else factor.T @ factor
    return np.asarray(
        _patterns(1, _square(G, "G"), n_channel, channels, make_exact, seed_or_next(seed))[0]
    )


def _design_matrix(cond_vec: NDArray[Any], conditions: int) -> Array:
    if cond_vec.ndim == 1:
        numbers = group_numbers(sorted_groups({"cond_vec": cond_vec}, "cond_vec"))
        cond_vec = np.equal.outer(numbers, np.unique(numbers))
    if cond_vec.ndim != 2:
        raise ValueError(f"cond_vec must be a vector or a matrix, not of shape {cond_vec.shape}")
    if cond_vec.shape[1] != conditions:
        raise ValueError(f"the model has {conditions} conditions, but cond_vec {cond_vec.shape[1]}")
    return as_float64(cond_vec, "cond_vec")


def make_dataset(
    model: Any,
    theta: Any,
    cond_vec: Any,
    n_channel: int = 30,
    n_sim: int = 1,
    signal: float = 1,
    noise: float = 1,
    signal_cov_channel: Any = None,
    noise_cov_channel: Any = None,
    noise_cov_trial: Any = None,
    use_exact_signal: bool = False,
    use_same_signal: bool = False,
    *,
    seed: int | None = None,
) -> list[Dataset]:
    r"""Simulate measurements whose true RDM is a model's, with normal noise.

    Use them to check that an analysis finds a known answer. With :math:`U` random patterns that
    have the model's RDM, :math:`Z` the design matrix and :math:`E` standard normal noise:

    .. math:: \sqrt{\text{signal}} \; Z U + \sqrt{\text{noise}} \; E

    Args:
        model: A model, such as a `ModelFixed`. Its RDM is taken as squared distances per channel.
        theta: The model's parameters, or None for its default.
        cond_vec: The condition of each observation, whose sorted values are the model's conditions
            in order; or a design matrix of observations × conditions.
        n_channel: The number of channels.
        n_sim: The number of datasets.
        signal: The factor on the model's RDM.
        noise: The variance of the noise.
        signal_cov_channel: The covariance of the patterns between channels. None is the identity.
        noise_cov_channel: The covariance of the noise between channels. None is the identity.
        noise_cov_trial: The covariance of the noise between observations. None is the identity.
        use_exact_signal: Whether the patterns have exactly that RDM, and not only on average.
        use_same_signal: Whether all datasets share their patterns.
        seed: Fixes the draw. By default it comes from NumPy's global state, so each call differs.

    Returns:
        A list of `n_sim` datasets, whose observations have the descriptor "cond_vec".

    Raises:
        ValueError: `model` is no model, the sizes disagree, a variance is negative, or a matrix is
            no covariance.

    Warns:
        ScoreWarning: No points have the model's RDM, so the simulated one differs from it.

    Examples:
        >>> from similis import rsa
        >>> model = rsa.model.ModelFixed("line", [1, 4, 1])
        >>> data = rsa.simulation.make_dataset(
        ...     model, None, [0, 1, 2], noise=0, use_exact_signal=True
        ... )
        >>> rsa.rdm.calc_rdm(data).dissimilarities.round(6).tolist()
        [[1.0, 4.0, 1.0]]
    """
    check_model(model)
    if not (0 <= signal < np.inf and 0 <= noise < np.inf):
        raise ValueError(f"signal and noise must be at least 0, not {signal} and {noise}")
    moments = _core.second_moments(prediction(model, theta)[None])
    conditions, count = np.asarray(cond_vec), check_count(n_sim, "n_sim", 1)
    design = _design_matrix(conditions, len(moments))
    seeds = generator(seed).integers(2**62, size=2).tolist()
    channels = _square(signal_cov_channel, "signal_cov_channel")
    patterns = _patterns(
        1 if use_same_signal else count, moments, n_channel, channels, use_exact_signal, seeds[0]
    )
    trials, channels = (
        _square(noise_cov_trial, "noise_cov_trial"),
        _square(noise_cov_channel, "noise_cov_channel"),
    )
    errors, share = _core.draw_normal(
        count, len(design), n_channel, trials, channels, False, seeds[1]
    )
    if share > _NEGLIGIBLE_SHARE:
        raise ValueError("noise_cov_trial has a negative eigenvalue, so it is no covariance")
    whole = {"signal": signal, "noise": noise, "model": model.name, "theta": theta}
    measurements = np.sqrt(signal) * (design @ patterns) + np.sqrt(noise) * errors
    return [Dataset(own, whole, {"cond_vec": conditions}) for own in measurements]
