"""Conditions as points in the plane, placed by their dissimilarities."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from similis import _core
from similis.present.figures import check_panel_count
from similis.present.icons import as_icons
from similis.present.points import draw_scatters
from similis.results.warnings import InputWarning, warn
from similis.rsa._descriptors import as_float64
from similis.rsa.rdm._layout import to_matrices
from similis.rsa.rdm._rdms import RDMs, as_rdms
from similis.rsa.vis import _arguments as arguments

Array = NDArray[np.float64]

_METHODS = {"mds": "MDS", "t-sne": "t-SNE", "tsne": "t-SNE", "isomap": "Isomap"}
_PERPLEXITY, _NEIGHBOURS = 30, 5


def show_scatter(
    rdms: Any,
    coords: Any,
    rdm_descriptor: str | None = None,
    pattern_descriptor: str | None = None,
    icon_size: float = 0.1,
    *,
    ax: Any = None,
) -> Figure:
    """A panel for each RDM, with its conditions at places that you give.

    Args:
        rdms: The RDMs, which give only the titles and the labels.
        coords: The places, of shape (RDMs, conditions, 2), or (conditions, 2) for one RDM.
        rdm_descriptor: The RDM descriptor that gives each panel's title.
        pattern_descriptor: The pattern descriptor that labels the points, with words, numbers,
            images or `Icon` objects. A few words that repeat get a colour each.
        icon_size: The size of an image or icon, as a share of a panel's side.
        ax: Your own Axes to draw into, one for each RDM.

    Returns:
        The figure.

    Raises:
        ValueError: `coords` has another shape or is not finite, or a descriptor is unknown.

    Examples:
        >>> from similis import rsa
        >>> rdm = rsa.rdm.RDMs([3.0, 4.0, 5.0])
        >>> figure = rsa.vis.show_scatter(rdm, [[0, 0], [3, 0], [0, 4]], pattern_descriptor="index")
    """
    rdms = as_rdms(rdms)
    check_panel_count(rdms.n_rdm)
    arguments.check_positive(icon_size=icon_size)
    places, shape = as_float64(coords, "coords"), (rdms.n_rdm, rdms.n_cond, 2)
    if shape not in (places.shape, (1, *places.shape)):
        raise ValueError(f"coords must have shape {shape}, not {places.shape}")
    if not np.isfinite(places).all():
        raise ValueError("coords must be finite, but holds NaN or infinity")
    titles, labels = [""] * rdms.n_rdm, None
    if rdm_descriptor is not None:
        titles = arguments.words_of(rdms.rdm_descriptors, rdm_descriptor)
    if pattern_descriptor is not None:
        labels = arguments.words_or_icons(rdms.pattern_descriptors, pattern_descriptor)
    arguments.warn_idle("icon", icon_size=icon_size != 0.1 and not as_icons(labels or []))
    return draw_scatters(places.reshape(shape), titles, labels, icon_size, ax)


def show_2d(
    rdms: Any,
    method: str,
    weights: Any = None,
    rdm_descriptor: str | None = None,
    pattern_descriptor: str | None = None,
    icon_size: float = 0.1,
    *,
    ax: Any = None,
) -> Figure:
    """Draw each RDM's conditions as points, with similar ones near each other.

    The entries are taken as distances, so take the root of squared ones first. The same RDM always
    gives the same picture.

    Args:
        rdms: The RDMs. Only MDS allows missing entries.
        method: "MDS", "t-SNE" or "Isomap", as in `show_MDS`, `show_tSNE` and `show_iso`.
        weights: For MDS, how much each pair counts: a vector, or a vector or matrix for each RDM.
        rdm_descriptor: The RDM descriptor that gives each panel's title.
        pattern_descriptor: The pattern descriptor that labels the points, with words, numbers,
            images or `Icon` objects. A few words that repeat get a colour each.
        icon_size: The size of an image or icon, as a share of a panel's side.
        ax: Your own Axes to draw into, one for each RDM.

    Returns:
        The figure, with a panel for each RDM.

    Raises:
        ValueError: The method or a descriptor is unknown, or it cannot take these RDMs or weights.

    Warns:
        InputWarning: Some entries are below 0, as cross-validated ones may be. They count as 0.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> rdms = rsa.rdm.RDMs(np.random.default_rng(0).random((2, 10)))
        >>> len(rsa.vis.show_2d(rdms, "MDS", pattern_descriptor="index").axes)
        2
    """
    rdms, method = as_rdms(rdms), arguments.choice("method", method, _METHODS)
    check_panel_count(rdms.n_rdm)
    is_missing = np.isnan(rdms.dissimilarities)
    if method != "MDS" and weights is not None:
        raise ValueError(f"only MDS takes weights, and {method} does not")
    if method != "MDS" and is_missing.any():
        raise ValueError(f"{method} needs every entry, but {is_missing.sum()} are missing; use MDS")
    if below := int((rdms.dissimilarities < 0).sum()):
        warn(f"the map takes dissimilarities below 0 as 0; there are {below}", InputWarning)
    shares = np.where(is_missing, 0, 1 if weights is None else _pair_weights(weights, rdms))
    vectors = np.maximum(rdms.dissimilarities, 0)
    coords = np.array([_place(method, *pair) for pair in zip(vectors, shares, strict=True)])
    return show_scatter(rdms, coords, rdm_descriptor, pattern_descriptor, icon_size, ax=ax)


def show_MDS(
    rdms: Any,
    weights: Any = None,
    rdm_descriptor: str | None = None,
    pattern_descriptor: str | None = None,
    icon_size: float = 0.1,
    *,
    ax: Any = None,
) -> Figure:
    """Draw the conditions as points, by multidimensional scaling.

    It keeps all their distances as well as a plane can.

    The entries are taken as distances, so take the root of squared ones first. The same RDM always
    gives the same picture.

    Args:
        rdms: The RDMs. They may have missing entries.
        weights: How much each pair counts: a vector, or a vector or matrix for each RDM.
        rdm_descriptor: The RDM descriptor that gives each panel's title.
        pattern_descriptor: The pattern descriptor that labels the points, with words, numbers,
            images or `Icon` objects. A few words that repeat get a colour each.
        icon_size: The size of an image or icon, as a share of a panel's side.
        ax: Your own Axes to draw into, one for each RDM.

    Returns:
        The figure, with a panel for each RDM.

    Raises:
        ValueError: A descriptor is unknown, or the weights do not fit the RDMs.

    Warns:
        InputWarning: Some entries are below 0, as cross-validated ones may be. They count as 0.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> figure = rsa.vis.show_MDS(rsa.rdm.RDMs([3.0, 4.0, 5.0]))
        >>> a, b, c = figure.axes[0].collections[0].get_offsets()
        >>> print(np.linalg.norm(b - c).round(6))
        5.0
    """
    return show_2d(rdms, "MDS", weights, rdm_descriptor, pattern_descriptor, icon_size, ax=ax)


def show_tSNE(
    rdms: Any,
    rdm_descriptor: str | None = None,
    pattern_descriptor: str | None = None,
    icon_size: float = 0.1,
    *,
    ax: Any = None,
) -> Figure:
    """Draw the conditions as points, by t-SNE.

    It keeps each condition near its neighbours: about 30 of them, or a third of all if that is
    fewer. How far apart two groups lie in the picture means little.

    The entries are taken as distances, so take the root of squared ones first. The same RDM always
    gives the same picture.

    Args:
        rdms: The RDMs.
        rdm_descriptor: The RDM descriptor that gives each panel's title.
        pattern_descriptor: The pattern descriptor that labels the points, with words, numbers,
            images or `Icon` objects. A few words that repeat get a colour each.
        icon_size: The size of an image or icon, as a share of a panel's side.
        ax: Your own Axes to draw into, one for each RDM.

    Returns:
        The figure, with a panel for each RDM.

    Raises:
        ValueError: An entry is missing, or a descriptor is unknown.

    Warns:
        InputWarning: Some entries are below 0, as cross-validated ones may be. They count as 0.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> kinds = {"kind": ["face"] * 5 + ["place"] * 5}
        >>> rdm = rsa.rdm.RDMs(np.random.default_rng(0).random(45), pattern_descriptors=kinds)
        >>> figure = rsa.vis.show_tSNE(rdm, pattern_descriptor="kind")
    """
    return show_2d(rdms, "t-SNE", None, rdm_descriptor, pattern_descriptor, icon_size, ax=ax)


def show_iso(
    rdms: Any,
    rdm_descriptor: str | None = None,
    pattern_descriptor: str | None = None,
    icon_size: float = 0.1,
    *,
    ax: Any = None,
) -> Figure:
    """Draw the conditions as points, by Isomap.

    It keeps the lengths of the shortest paths that step from a condition to one of its 5 nearest.
    That unrolls conditions which lie along a curve.

    The entries are taken as distances, so take the root of squared ones first. The same RDM always
    gives the same picture.

    Args:
        rdms: The RDMs.
        rdm_descriptor: The RDM descriptor that gives each panel's title.
        pattern_descriptor: The pattern descriptor that labels the points, with words, numbers,
            images or `Icon` objects. A few words that repeat get a colour each.
        icon_size: The size of an image or icon, as a share of a panel's side.
        ax: Your own Axes to draw into, one for each RDM.

    Returns:
        The figure, with a panel for each RDM.

    Raises:
        ValueError: An entry is missing, or a descriptor is unknown.

    Warns:
        InputWarning: Some entries are below 0, as cross-validated ones may be. They count as 0.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> kinds = {"kind": ["face"] * 5 + ["place"] * 5}
        >>> rdm = rsa.rdm.RDMs(np.random.default_rng(0).random(45), pattern_descriptors=kinds)
        >>> figure = rsa.vis.show_iso(rdm, pattern_descriptor="kind")
    """
    return show_2d(rdms, "Isomap", None, rdm_descriptor, pattern_descriptor, icon_size, ax=ax)


def _pair_weights(weights: Any, rdms: RDMs) -> Array:
    given = as_float64(getattr(weights, "dissimilarities", weights), "weights")
    vectors, shape = given, rdms.dissimilarities.shape
    if given.shape[1:] == (rdms.n_cond, rdms.n_cond):
        first, second = np.triu_indices(rdms.n_cond, 1)
        vectors = (given[:, first, second] + given[:, second, first]) / 2
    if vectors.shape not in (shape, shape[1:], (1, shape[1])):
        raise ValueError(f"weights must have shape {shape}, one for each entry, not {given.shape}")
    return vectors


def _place(method: str, vector: Array, weights: Array) -> Array:
    distances = to_matrices(vector[None])[0]
    if method == "t-SNE":
        return _core.tsne(distances, _PERPLEXITY)
    if method == "Isomap":
        return _core.isomap(distances, 2, _NEIGHBOURS)
    if (weights == 1).all():
        return _core.embed(distances, 2).points
    return _core.embed_weighted(distances, to_matrices(weights[None].astype(float))[0], 2).points
