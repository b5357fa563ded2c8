"""Comparing stacks of RDMs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.warnings import UndefinedWarning, warn
from similis.rsa._docstrings import filling
from similis.rsa.rdm._conditions import as_sigma, as_stack, in_order
from similis.run.options import make_options

Table = NDArray[np.float64]

_comparison = filling(
    {
        "rdm1": """
rdm1: `RDMs`, a square data frame with labels, or an array: the m entries of one RDM, a
    stack of shape (k, m), or matrices of shape (k, n, n). Pass one matrix D as `D[None]`.""",
        "rdm2": """
rdm2: The RDMs to compare them with, in any of those forms. Conditions are matched by label
    if both stacks have labels, and otherwise by position.""",
        "method": """
method: The name of the comparison, from the list above.""",
        "sigma_k": """
sigma_k: The covariance of the noise between conditions, or its diagonal, in the order of
    `rdm2`. None stands for the identity. Only cosine_cov, corr_cov and neg_riem_dist read
    it.""",
        "labels": """
labels: The pattern descriptor to match conditions by, or False to pair them by position. By
    default, the first descriptor in which the two have labels in common.""",
        "drop_missing": """
drop_missing: An entry that is NaN in any RDM is always dropped from its whole stack. If
    this is set, it is dropped from the other stack too, and so is a condition that only one
    stack has.""",
        "threads": """
threads: How many threads to use. By default, one for each core that the job may use.""",
        "outcome": """
Returns:
    An array with a row for each RDM of `rdm1` and a column for each RDM of `rdm2`.

Raises:
    ValueError: An argument is invalid or holds infinity, or the two stacks differ in their
        conditions or in the entries that they miss.

Warns:
    UndefinedWarning: The method cannot score some RDM, whose own cells are then 0 or NaN.
    InputWarning: Conditions were reordered or dropped, the stacks share no label, or the method
        ignores the `sigma_k` that was given.
    UserWarning: A matrix is not symmetric, or its diagonal is not 0.""",
    }
)


@_comparison
def compare(
    rdm1: Any,
    rdm2: Any,
    method: str = "cosine",
    sigma_k: Any = None,
    *,
    labels: str | bool | None = None,
    drop_missing: bool = False,
    threads: int | None = None,
) -> Table:
    r"""Compare every RDM of one stack with every RDM of another.

    Choose `method` by what the model RDM claims to predict. The function named beside each method
    gives its formula.

    - The entries up to a factor: "cosine" (`compare_cosine`), or "cosine_cov"
      (`compare_cosine_cov_weighted`), which allows for the noise that entries share.
    - The entries up to a factor and an offset: "corr" (`compare_correlation`) or "corr_cov"
      (`compare_correlation_cov_weighted`).
    - Only their order: "rho-a" (`compare_rho_a`), "tau-a" (`compare_kendall_tau_a`), "spearman"
      (`compare_spearman`), "tau-b" or "kendall" (`compare_kendall_tau`), or "tau-c", which corrects
      tau for the number of distinct values.
    - The shape of the cloud of points: "bures" (`compare_bures_similarity`), "bures_metric"
      (`compare_bures_metric`) or "neg_riem_dist" (`compare_neg_riemannian_distance`). These read
      the entries as squared distances.
    - The entries themselves: "euclidean", the distance :math:`\lVert x - y \rVert` between them.

    Higher is closer, except for "bures_metric" and "euclidean".

    Args:
        {rdm1, rdm2, method, sigma_k, labels, drop_missing, threads}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> models = [[1, 2, 3], [3, 2, 1]]  # two RDMs of three conditions
        >>> rsa.rdm.compare(models, [10, 20, 40], "corr").round(3)
        array([[ 0.982],
               [-0.982]])
    """
    second, conditions = as_stack(rdm2, "rdm2", labels)
    (first,) = in_order(conditions, [as_stack(rdm1, "rdm1", labels)], may_drop=drop_missing)
    sigma = as_sigma(sigma_k, conditions, method)
    found = _core.compare_rdms(first, second, method, sigma, drop_missing, make_options(threads))
    table, faults = found.scores, found.degenerate
    if faults:
        shown = [f"RDM {f.index} of rdm{f.stack + 1} {f.reason}" for f in faults[:3]]
        others = f", and so for {len(faults) - 3} more" if len(faults) > 3 else ""
        value = "NaN" if np.isnan(table).any() else "0"
        message = f"{method} is undefined, and given as {value}: {'; '.join(shown)}{others}"
        warn(message, UndefinedWarning)
    return table


@_comparison
def compare_cosine(rdm1: Any, rdm2: Any) -> Table:
    r"""The cosine between RDMs, which ignores their scale. It is `compare` with "cosine".

    With :math:`x` and :math:`y` the entries of two RDMs:

    .. math:: \frac{x \cdot y}{\lVert x \rVert \, \lVert y \rVert}

    It needs entries whose zero means "no difference", as those of crossnobis do. An RDM that is all
    zero gets 0.

    Args:
        {rdm1, rdm2}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.compare_cosine([1, 2, 3], [[2, 4, 6], [11, 12, 13]]).round(3)
        array([[1.   , 0.949]])
    """
    return compare(rdm1, rdm2, "cosine")


@_comparison
def compare_correlation(rdm1: Any, rdm2: Any) -> Table:
    r"""Pearson's correlation between RDMs. It is `compare` with "corr".

    With :math:`x` and :math:`y` the entries of two RDMs, and a bar for their mean:

    .. math::
        \frac{(x - \bar x) \cdot (y - \bar y)}{\lVert x - \bar x \rVert \, \lVert y - \bar y \rVert}

    It ignores the scale of an RDM, and a constant added to all its entries. A constant RDM gets 0.

    Args:
        {rdm1, rdm2}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.compare_correlation([1, 2, 3], [[11, 12, 13], [1, 4, 9]]).round(3)
        array([[1.  , 0.99]])
    """
    return compare(rdm1, rdm2, "corr")


@_comparison
def compare_spearman(rdm1: Any, rdm2: Any) -> Table:
    r"""Spearman's rank correlation between RDMs. It is `compare` with "spearman".

    With :math:`r` and :math:`s` the ranks of two RDMs' entries, less their mean:

    .. math:: \frac{r \cdot s}{\lVert r \rVert \, \lVert s \rVert}

    Tied entries share their mean rank. That favours models that predict ties, which
    `compare_rho_a` does not. A constant RDM gets 0.

    Args:
        {rdm1, rdm2}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.compare_spearman([1, 2, 3], [[1, 4, 9], [0, 1, 1]]).round(3)
        array([[1.   , 0.866]])
    """
    return compare(rdm1, rdm2, "spearman")


@_comparison
def compare_rho_a(rdm1: Any, rdm2: Any) -> Table:
    r"""Spearman's correlation, averaged over all ways to break ties. It is `compare` with "rho-a".

    With :math:`r` and :math:`s` the ranks of two RDMs' :math:`m` entries, less their mean:

    .. math:: \rho_a = \frac{12 \, r \cdot s}{m^3 - m}

    Tied entries share their mean rank. A model gains nothing by predicting ties, and cannot reach 1
    if it does. A constant RDM gets 0.

    Args:
        {rdm1, rdm2}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.compare_rho_a([1, 2, 3], [[1, 4, 9], [0, 1, 1]]).round(3)
        array([[1.  , 0.75]])
    """
    return compare(rdm1, rdm2, "rho-a")


@_comparison
def compare_kendall_tau(rdm1: Any, rdm2: Any) -> Table:
    r"""Kendall's tau-b between RDMs, which corrects for ties. It is `compare` with "tau-b".

    Two RDMs :math:`x` and :math:`y` have :math:`T` pairs of entries. Of those, :math:`T_x` are tied
    in :math:`x` and :math:`T_y` in :math:`y`:

    .. math::
        \tau_b = \frac{\sum_{a<b} \operatorname{sign}(x_a - x_b) \operatorname{sign}(y_a - y_b)}
        {\sqrt{(T - T_x)(T - T_y)}}

    A constant RDM gets NaN. This function is tau-b in rsatoolbox's code too, although its guide
    says tau-a. For tau-a, call `compare_kendall_tau_a`.

    Args:
        {rdm1, rdm2}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.compare_kendall_tau([1, 2, 3], [[1, 4, 9], [0, 1, 1]]).round(3)
        array([[1.   , 0.816]])
    """
    return compare(rdm1, rdm2, "tau-b")


@_comparison
def compare_kendall_tau_a(rdm1: Any, rdm2: Any) -> Table:
    r"""Kendall's tau-a between RDMs. It is `compare` with "tau-a".

    It is the share of pairs of entries that two RDMs put in the same order, less the share that
    they put in opposite orders. For RDMs :math:`x` and :math:`y` of :math:`m` entries:

    .. math::
        \tau_a = \frac{2}{m(m - 1)}
        \sum_{a<b} \operatorname{sign}(x_a - x_b) \operatorname{sign}(y_a - y_b)

    A model gains nothing by predicting ties. A constant RDM gets 0.

    Args:
        {rdm1, rdm2}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.compare_kendall_tau_a([1, 2, 3], [[1, 4, 9], [0, 1, 1]]).round(3)
        array([[1.   , 0.667]])
    """
    return compare(rdm1, rdm2, "tau-a")


@_comparison
def compare_bures_similarity(rdm1: Any, rdm2: Any) -> Table:
    r"""The Bures similarity of RDMs of squared distances. It is `compare` with "bures".

    It says how well a rotation or reflection can align the two clouds of points, from 0 to 1
    (Harvey, Larsen and Williams, 2024). Each RDM :math:`D` becomes the kernel
    :math:`K = -\tfrac12 HDH`, where :math:`H` centres, and negative eigenvalues are dropped:

    .. math::
        \frac{\operatorname{tr} \sqrt{K_x^{1/2} K_y K_x^{1/2}}}
        {\sqrt{\operatorname{tr} K_x \operatorname{tr} K_y}}

    An RDM that is all zero gets NaN. Only whole conditions may be missing.

    Args:
        {rdm1, rdm2}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> line, longer_line, triangle = [1, 4, 1], [9, 36, 9], [1, 1, 1]
        >>> rsa.rdm.compare_bures_similarity(line, [longer_line, triangle]).round(3)
        array([[1.   , 0.707]])
    """
    return compare(rdm1, rdm2, "bures")


@_comparison
def compare_bures_metric(rdm1: Any, rdm2: Any) -> Table:
    r"""The squared Bures distance between RDMs. It is `compare` with "bures_metric".

    It is the sum of squared distances between two centred clouds of points, after the best rotation
    or reflection, so lower is closer. Each RDM :math:`D` of squared distances becomes the kernel
    :math:`K = -\tfrac12 HDH`, where :math:`H` centres, and negative eigenvalues are dropped:

    .. math::
        \operatorname{tr} K_x + \operatorname{tr} K_y
        - 2 \operatorname{tr} \sqrt{K_x^{1/2} K_y K_x^{1/2}}

    Only whole conditions may be missing.

    Args:
        {rdm1, rdm2}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> near, far = [1, 4, 1], [9, 36, 9]  # points at −1, 0, 1 and at −3, 0, 3
        >>> rsa.rdm.compare_bures_metric(near, far).round(3)
        array([[8.]])
    """
    return compare(rdm1, rdm2, "bures_metric")


@_comparison
def compare_cosine_cov_weighted(rdm1: Any, rdm2: Any, sigma_k: Any = None) -> Table:
    r"""The whitened cosine between RDMs. It is `compare` with "cosine_cov".

    Entries that share a condition share its noise, and this cosine allows for that (Diedrichsen et
    al., 2021). With :math:`x` and :math:`y` the entries of two RDMs:

    .. math::
        \frac{x^\top V^{-1} y}{\sqrt{x^\top V^{-1} x \; y^\top V^{-1} y}},
        \qquad V = (C \Sigma C^\top) \circ (C \Sigma C^\top)

    :math:`C` has the row :math:`e_i - e_j` for each pair of conditions, :math:`\Sigma` is
    `sigma_k`, and :math:`\circ` multiplies entry by entry. For squared Euclidean distances and no
    `sigma_k`, the result is linear CKA. An RDM that is all zero gets 0.

    Args:
        {rdm1, rdm2, sigma_k}

    {outcome}

    Examples:
        >>> import numpy as np, similis
        >>> from scipy.spatial.distance import pdist
        >>> X, Y = np.array([[0], [1], [2], [4]]), np.array([[0], [3], [1], [4]])
        >>> squares = pdist(X, "sqeuclidean"), pdist(Y, "sqeuclidean")
        >>> similis.rsa.rdm.compare_cosine_cov_weighted(*squares).round(3)
        array([[0.56]])
        >>> round(similis.compare(X, Y, "cka"), 3)
        0.56
    """
    return compare(rdm1, rdm2, "cosine_cov", sigma_k)


@_comparison
def compare_correlation_cov_weighted(rdm1: Any, rdm2: Any, sigma_k: Any = None) -> Table:
    r"""The whitened correlation between RDMs. It is `compare` with "corr_cov".

    It is `compare_cosine_cov_weighted`, which defines :math:`V`, of the entries less their plain
    means. So it also ignores a constant added to all entries. With :math:`u = x - \bar x` and
    :math:`v = y - \bar y`:

    .. math:: \frac{u^\top V^{-1} v}{\sqrt{u^\top V^{-1} u \; v^\top V^{-1} v}}

    A constant RDM gets 0.

    Args:
        {rdm1, rdm2, sigma_k}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.compare_correlation_cov_weighted([1, 2, 3], [11, 12, 13]).round(3)
        array([[1.]])
    """
    return compare(rdm1, rdm2, "corr_cov", sigma_k)


@_comparison
def compare_neg_riemannian_distance(rdm1: Any, rdm2: Any, sigma_k: Any = None) -> Table:
    r"""Minus the Riemannian distance from models to data. It is `compare` with "neg_riem_dist".

    It is not symmetric: the models go first, and the data second (Shahbazi et al., 2021). Each RDM
    :math:`D` of squared distances gives the second moments about its first condition,
    :math:`G_{ij} = (D_{0i} + D_{0j} - D_{ij}) / 2`. :math:`S` holds those of the noise, from
    `sigma_k`. The model is scaled, and noise is added to it, as suits the data best:

    .. math::
        -\inf_{\alpha, \beta > 0}
        \sqrt{\sum_k \ln^2 \lambda_k \left( G_y^{-1} (\alpha G_x + \beta S) \right)}

    Here :math:`\lambda_k` are the eigenvalues. The best score is 0, and it is NaN unless the data's
    :math:`G_y` is positive definite. Only whole conditions may be missing.

    Args:
        {rdm1, rdm2, sigma_k}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> data = [3, 6, 3]  # the first model, with 2 added to each entry by noise
        >>> scores = rsa.rdm.compare_neg_riemannian_distance([[1, 4, 1], [4, 1, 1]], data)
        >>> abs(scores).round(3)
        array([[0.   ],
               [0.777]])
    """
    return compare(rdm1, rdm2, "neg_riem_dist", sigma_k)
