"""Estimating RDMs from datasets."""

from typing import Any

from similis import _core
from similis.rsa._docstrings import filling
from similis.rsa.data._dataset import as_dataset
from similis.rsa.rdm._estimation import Estimation, Recipe, for_each_dataset
from similis.rsa.rdm._rdms import RDMs, rdms_from_dict
from similis.run.options import make_options

ARGUMENTS = {
    "dataset": """
dataset: A `Dataset`, or a list of them for one RDM each. A condition that one dataset of a
    list lacks has NaN in its pairs there.""",
    "method": """
method: "euclidean" (squared, and divided by the number of channels), "correlation",
    "mahalanobis", "crossnobis", "poisson" or "poisson_cv".""",
    "descriptor": """
descriptor: The observation descriptor that names each row's condition. With None, each row
    is a condition of its own, which the cross-validated methods of `calc_rdm` do not allow.""",
    "noise": """
noise: For mahalanobis and crossnobis, the precision (inverse covariance) of the noise
    between channels, or its diagonal. None stands for the identity. A list of arrays has
    one for each fold of crossnobis, in sorted order, or for each dataset of a list. The
    name "diag", "shrinkage_diag", "shrinkage_eye" or "full" estimates it from the dataset.
    Crossnobis does that without the test fold, which needs 3 folds, or repeats within each
    of 2.""",
    "cv_descriptor": """
cv_descriptor: For crossnobis and poisson_cv, the observation descriptor that names each
    row's fold, such as its run. With None, a condition's k-th row is in fold k.""",
    "prior_lambda": """
prior_lambda: For the Poisson methods, the rate that every count is drawn towards.""",
    "prior_weight": """
prior_weight: The weight of that rate, where the mean count has the weight 1.""",
    "remove_mean": """
remove_mean: Whether to subtract from each row its mean over channels first. It has no
    effect on the correlation and Poisson methods.""",
}
_estimator = filling(
    ARGUMENTS
    | {
        "outcome": """
Returns:
    `RDMs` with one RDM for each dataset. Conditions are sorted by label, so "c10" comes before
    "c2". Those that only a later dataset has come last.

Raises:
    ValueError: An argument is invalid, a descriptor does not exist, or a measurement is above
        1e100 in size. Depending on the method, also: there is only one fold, a fold lacks a
        condition, the noise cannot be estimated, or a Poisson rate is not positive.

Warns:
    UndefinedWarning: A condition's pairs are NaN, because its rows hold NaN or because it has
        no correlation.
    ScoreWarning: Crossnobis got a precision that was estimated from these same measurements.
    InputWarning: `noise` or `cv_descriptor` was given to a method that ignores it.""",
    }
)
_unbalanced = filling(
    ARGUMENTS
    | {
        "noise": """
noise: For mahalanobis and crossnobis, the precision (inverse covariance) of the noise
    between channels, or its diagonal. A list of arrays has one for each dataset. A name,
    such as "shrinkage_diag", estimates it and allows no NaN. The folds and the formula are
    then those of `calc_rdm`, over the folds that can test each pair.""",
        "cv_descriptor": """
cv_descriptor: The observation descriptor that names each row's fold. With any method, pairs
    of rows from one fold are left out. With None, crossnobis and poisson_cv take each row
    as a fold.""",
        "weighting": """
weighting: "number" weights a pair of rows by the number of channels that both have, and
    "equal" weights all alike.""",
        "enforce_same": """
enforce_same: Accepted for rsatoolbox's scripts, and has no effect.""",
        "progress_bar": """
progress_bar: Accepted for rsatoolbox's scripts, and has no effect.""",
        "outcome": """
Returns:
    `RDMs` with one RDM for each dataset. Conditions keep their order of first appearance. An
    entry is NaN if one of its three means has no pair of rows.

Raises:
    ValueError: An argument is invalid, a descriptor does not exist, the noise cannot be
        estimated, or a Poisson rate is not positive.

Warns:
    UndefinedWarning: A flat pattern has no correlation, so its condition's pairs are NaN.
    ScoreWarning: The precision was estimated from the measurements that are cross-validated.
    InputWarning: `noise` was given to a method that ignores it.""",
    }
)


def _estimate(data: Any, noise: Any, recipe: Recipe) -> RDMs:
    def estimate_one(given: Any, own_noise: Any) -> RDMs:
        dataset = as_dataset(given)
        estimation = Estimation(dataset, own_noise, recipe)
        found = _core.estimate_rdm(dataset.measurements, *estimation.arguments, make_options())
        estimation.warn_of_unused()
        estimation.warn_of_own_noise()
        estimation.warn_of_gaps(found.flat_conditions, found.missing_conditions)
        entries = {"dissimilarities": found.entries[None], "dissimilarity_measure": found.measure}
        return rdms_from_dict(estimation.descriptors(1) | entries)

    return for_each_dataset(data, noise, recipe.descriptor, estimate_one)


@_estimator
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
    """Estimate an RDM from measurements: how different the pattern of each two conditions is.

    The rows of each condition are averaged into a pattern, and `method` compares the patterns. Each
    method has a function of its own, which gives its formula: `calc_rdm_euclidean`,
    `calc_rdm_correlation`, `calc_rdm_mahalanobis`, `calc_rdm_crossnobis`, `calc_rdm_poisson` and
    `calc_rdm_poisson_cv`. For folds that lack conditions, or rows with NaN, use
    `calc_rdm_unbalanced`.

    Args:
        {dataset, method, descriptor, noise, cv_descriptor, prior_lambda, prior_weight}
        {remove_mean}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rows = {"stimulus": ["dog", "cat", "dog", "cat"]}
        >>> data = rsa.data.Dataset([[2, 4], [0, 1], [4, 4], [0, -1]], obs_descriptors=rows)
        >>> rdm = rsa.rdm.calc_rdm(data, "euclidean", "stimulus")
        >>> rdm.pattern_descriptors["stimulus"]
        ['cat', 'dog']
        >>> rdm.dissimilarities  # (3² + 4²) / 2 channels
        array([[12.5]])
    """
    recipe = Recipe(
        method, descriptor, cv_descriptor, (prior_lambda, prior_weight), bool(remove_mean)
    )
    return _estimate(dataset, noise, recipe)


@_unbalanced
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
    """Estimate an RDM where some folds lack some conditions, or some measurements are NaN.

    Unlike `calc_rdm`, it averages no patterns. It takes a similarity of each two rows, on the
    channels that both have. With :math:`k_{ij}` its mean over the rows of conditions :math:`i` and
    :math:`j`:

    .. math:: d_{ij} = k_{ii} + k_{jj} - 2 k_{ij}

    For "euclidean" the similarity is the rows' product per channel. On balanced data the entries
    are those of `calc_rdm`, except for the correlation and Poisson methods.

    Args:
        {dataset, method, descriptor, noise, cv_descriptor, prior_lambda, prior_weight}
        {weighting, enforce_same, progress_bar}

    {outcome}

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> data = rsa.data.Dataset([[0, 0], [2, 2], [2, np.nan]], None, {"tone": ["a", "b", "b"]})
        >>> rsa.rdm.calc_rdm_unbalanced(data, "euclidean", "tone").dissimilarities.round(3)
        array([[4.]])
    """
    if weighting not in ("number", "equal"):
        raise ValueError(f"weighting must be 'number' or 'equal', not {weighting!r}")
    recipe = Recipe(
        method, descriptor, cv_descriptor, (prior_lambda, prior_weight), unbalanced=True
    )
    recipe.equal_weights = weighting == "equal"
    return _estimate(dataset, noise, recipe)


@_estimator
def calc_rdm_euclidean(
    dataset: Any, descriptor: str | None = None, remove_mean: bool = False
) -> RDMs:
    r"""The squared Euclidean distance per channel. It is `calc_rdm` with "euclidean".

    With :math:`\mu_i` the mean pattern of condition :math:`i`, and :math:`P` channels:

    .. math:: d_{ij} = \frac{\lVert \mu_i - \mu_j \rVert^2}{P}

    Despite the name, no root is taken.

    Args:
        {dataset, descriptor, remove_mean}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> points = rsa.data.Dataset([[0, 0], [3, 4]])  # they are 5 apart
        >>> rsa.rdm.calc_rdm_euclidean(points).dissimilarities
        array([[12.5]])
    """
    return calc_rdm(dataset, "euclidean", descriptor, remove_mean=remove_mean)


@_estimator
def calc_rdm_correlation(dataset: Any, descriptor: str | None = None) -> RDMs:
    r"""The correlation distance, from 0 to 2. It is `calc_rdm` with "correlation".

    With :math:`\mu_i` the mean pattern of condition :math:`i`, correlated over channels:

    .. math:: d_{ij} = 1 - \operatorname{corr}(\mu_i, \mu_j)

    It ignores each pattern's mean and size. A pattern that is the same in all channels gets NaN.

    Args:
        {dataset, descriptor}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> data = rsa.data.Dataset([[1, 2, 3], [10, 20, 30], [3, 2, 1]])
        >>> rsa.rdm.calc_rdm_correlation(data).dissimilarities.round(3)
        array([[0., 2., 2.]])
    """
    return calc_rdm(dataset, "correlation", descriptor)


@_estimator
def calc_rdm_mahalanobis(
    dataset: Any, descriptor: str | None = None, noise: Any = None, remove_mean: bool = False
) -> RDMs:
    r"""The squared Mahalanobis distance per channel. It is `calc_rdm` with "mahalanobis".

    It gives noisy channels less weight. With :math:`\mu_i` the mean pattern of condition :math:`i`,
    :math:`N` the noise precision, and :math:`P` channels:

    .. math:: d_{ij} = \frac{(\mu_i - \mu_j)^\top N (\mu_i - \mu_j)}{P}

    Args:
        {dataset, descriptor, noise, remove_mean}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> points = rsa.data.Dataset([[0, 0], [3, 4]])
        >>> rsa.rdm.calc_rdm_mahalanobis(points, noise=[1, 0.25]).dissimilarities.round(3)
        array([[6.5]])
    """
    return calc_rdm(dataset, "mahalanobis", descriptor, noise, remove_mean=remove_mean)


@_estimator
def calc_rdm_crossnobis(
    dataset: Any,
    descriptor: str,
    noise: Any = None,
    cv_descriptor: str | None = None,
    remove_mean: bool = False,
) -> RDMs:
    r"""The cross-validated Mahalanobis distance. It is `calc_rdm` with "crossnobis".

    Noise makes any two patterns differ, which inflates other distances. Crossnobis multiplies
    differences from separate folds, whose noise is independent. So it is 0 on average between equal
    conditions, and can be negative. Let :math:`\delta_f` be the difference of two conditions' mean
    patterns in fold :math:`f`, and :math:`\delta_{-f}` that in all other folds together:

    .. math:: d_{ij} = \frac{1}{FP} \sum_{f=1}^{F} \delta_{-f}^\top N \delta_f

    There are :math:`F` folds and :math:`P` channels, and :math:`N` is the noise precision. Given
    one precision for each fold, the mean runs over pairs of folds, and each pair uses the inverse
    of the mean of its two covariances.

    Args:
        {dataset, descriptor, noise, cv_descriptor, remove_mean}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rows = {"stimulus": ["a", "b", "a", "b"], "run": [1, 1, 2, 2]}
        >>> data = rsa.data.Dataset([[0], [3], [0], [-1]], None, rows)  # the runs disagree
        >>> rdm = rsa.rdm.calc_rdm_crossnobis(data, "stimulus", cv_descriptor="run")
        >>> rdm.dissimilarities.round(3)
        array([[-3.]])
    """
    return calc_rdm(
        dataset, "crossnobis", descriptor, noise, cv_descriptor, remove_mean=remove_mean
    )


@_estimator
def calc_rdm_poisson(
    dataset: Any,
    descriptor: str | None = None,
    prior_lambda: float = 1.0,
    prior_weight: float = 0.1,
) -> RDMs:
    r"""A dissimilarity for counts of spikes. It is `calc_rdm` with "poisson".

    It is the Kullback–Leibler divergence between Poisson distributions, summed over both directions
    and averaged over the :math:`P` channels. The mean counts :math:`\mu_i` of condition :math:`i`
    are first drawn towards `prior_lambda`, :math:`\lambda_0`, with `prior_weight`, :math:`w`, which
    keeps a count of 0 from having no logarithm:

    .. math::
        d_{ij} = \frac{(\lambda_i - \lambda_j) \cdot (\ln \lambda_i - \ln \lambda_j)}{P},
        \qquad \lambda_i = \frac{\mu_i + w \lambda_0}{1 + w}

    Args:
        {dataset, descriptor, prior_lambda, prior_weight}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.calc_rdm_poisson(rsa.data.Dataset([[1], [4]])).dissimilarities.round(3).tolist()
        [[3.588]]
    """
    return calc_rdm(dataset, "poisson", descriptor, None, None, prior_lambda, prior_weight)


@_estimator
def calc_rdm_poisson_cv(
    dataset: Any,
    descriptor: str | None = None,
    prior_lambda: float = 1.0,
    prior_weight: float = 0.1,
    cv_descriptor: str | None = None,
) -> RDMs:
    r"""The cross-validated dissimilarity for counts of spikes. It is `calc_rdm` with "poisson_cv".

    It takes the rates :math:`\lambda` of `calc_rdm_poisson`. Their logarithms come from fold
    :math:`f`, and the rates themselves from all other folds, so an entry can be negative. With
    :math:`F` folds and :math:`P` channels:

    .. math::
        d_{ij} = \frac{1}{FP} \sum_{f=1}^{F}
        (\lambda_{i,-f} - \lambda_{j,-f}) \cdot (\ln \lambda_{i,f} - \ln \lambda_{j,f})

    Args:
        {dataset, descriptor, prior_lambda, prior_weight, cv_descriptor}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> data = rsa.data.Dataset([[1], [4], [1], [4]], obs_descriptors={"tone": [0, 1, 0, 1]})
        >>> rsa.rdm.calc_rdm_poisson_cv(data, "tone").dissimilarities.round(3).tolist()
        [[3.588]]
    """
    return calc_rdm(
        dataset, "poisson_cv", descriptor, None, cv_descriptor, prior_lambda, prior_weight
    )
