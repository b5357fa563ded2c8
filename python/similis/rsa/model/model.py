"""Models that predict an RDM, and the fitting of their parameters."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.labels import samples_of
from similis.inputs.matching import pair, say_pairings
from similis.inputs.squares import as_square
from similis.rsa._descriptors import as_float64, matching
from similis.rsa._estimated import fit_key, note
from similis.rsa.rdm._conditions import PLAIN_CONDITIONS, as_sigma, as_stack, conditions_of
from similis.rsa.rdm._rdms import RDMs, altered, as_rdms

Vector = NDArray[np.float64]
CoreModel = tuple[Vector, _core.Fit, float]


def _one_matrix(rdm: Any) -> RDMs:
    """A fixed model reads a square array as one RDM."""
    if hasattr(rdm, "get_vectors") or np.ndim(rdm) != 2:
        return as_rdms(rdm)
    matrix, labellings = as_square(rdm, "the model's RDM")
    if not len(matrix) == matrix.shape[1] > 1:
        return as_rdms(matrix)
    labels = samples_of(labellings)
    return RDMs(matrix[None], pattern_descriptors={"condition": labels} if labels else None)


class Model:
    """A name and a basis of RDMs, given as `RDMs`, vectors, a stack of matrices or one matrix."""

    default_fit = _core.Fit.none

    def __init__(self, name: str, rdm: Any) -> None:
        self.name = name
        self.rdm_obj = _one_matrix(rdm) if self.default_fit == _core.Fit.none else as_rdms(rdm)
        self.rdm = self.rdm_obj.dissimilarities
        self.n_cond, self.n_rdm = self.rdm_obj.n_cond, self.rdm_obj.n_rdm

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}: {self.n_rdm} over {self.n_cond} conditions>"

    def predict(self, theta: Any = None) -> Vector:
        """The vector of the predicted RDM."""
        raise NotImplementedError

    def predict_rdm(self, theta: Any = None) -> RDMs:
        return altered(
            self.rdm_obj,
            dissimilarities=self.predict(theta)[None],
            rdm_descriptors={"name": [self.name]},
        )

    def fit(self, data: Any, method: str = "cosine", **settings: Any) -> Any:
        """The parameters that score best on the data."""
        return _FITTERS[self.default_fit](self, data, method, **settings)


class ModelFixed(Model):
    """One RDM. Several stand for their mean."""

    def predict(self, theta: Any = None) -> Vector:
        return np.asarray(self.rdm.mean(axis=0))


class ModelSelect(Model):
    """One of several RDMs; theta is its position."""

    default_fit = _core.Fit.select

    def predict(self, theta: Any = 0) -> Vector:
        position = 0 if theta is None else np.asarray(theta).item()
        if position not in range(self.n_rdm):
            raise ValueError(f"theta of {self.name!r} must be 0 to {self.n_rdm - 1}, not {theta}")
        return np.asarray(self.rdm[int(position)])


class ModelWeighted(Model):
    """A weighted sum of RDMs; theta holds the weights, which are 1 by default."""

    default_fit = _core.Fit.weights

    def predict(self, theta: Any = None) -> Vector:
        weights = np.ones(self.n_rdm) if theta is None else as_float64(theta, "theta").ravel()
        if len(weights) != self.n_rdm:
            raise ValueError(f"{self.name!r} has {self.n_rdm} RDMs, but theta has {len(weights)}")
        return np.asarray(weights @ self.rdm)


def _fit(
    model: Any,
    fit: _core.Fit,
    data: Any,
    method: str,
    pattern_idx: Any,
    by: str | None,
    ridge: float,
    sigma_k: Any,
    normalize: bool = False,
) -> Vector:
    basis, (vectors, conditions) = altered(model.rdm_obj), as_stack(data, "data")
    if pattern_idx is not None:
        count = len(matching(basis.pattern_descriptors, by, pattern_idx))
        if _core.count_conditions(vectors.shape[1]) == count:  # the data are already cut
            basis, pattern_idx = basis.subsample_pattern(by, pattern_idx), None
    found = pair(conditions, conditions_of(basis, f"the model {model.name!r}"), PLAIN_CONDITIONS)
    say_pairings([found])
    if not found.is_in_order:
        basis.reorder(found.positions)
    used = [] if pattern_idx is None else matching(basis.pattern_descriptors, by, pattern_idx)
    sigma = as_sigma(sigma_k, conditions)
    weights = _core.fit((basis.dissimilarities, fit, ridge), vectors, method, used, sigma)
    if normalize and weights.any():
        weights = np.asarray(weights / np.linalg.norm(weights))
    theta = weights.argmax() if fit == _core.Fit.select else weights
    note(fit_key(theta, model.rdm_obj.dissimilarities, vectors))
    return weights


def fit_regress(
    model: Any,
    data: Any,
    method: str = "cosine",
    pattern_idx: Any = None,
    pattern_descriptor: str | None = None,
    ridge_weight: float = 0,
    sigma_k: Any = None,
    normalize: bool = True,
) -> Vector:
    """The weights with the best score, for cosine, corr, cosine_cov or corr_cov.

    Args:
        pattern_idx, pattern_descriptor: Fit only on the conditions with these values.
        normalize: Scale the weights to unit length.
    """
    return _fit(
        model,
        _core.Fit.weights,
        data,
        method,
        pattern_idx,
        pattern_descriptor,
        ridge_weight,
        sigma_k,
        normalize,
    )


def fit_regress_nn(
    model: Any,
    data: Any,
    method: str = "cosine",
    pattern_idx: Any = None,
    pattern_descriptor: str | None = None,
    ridge_weight: float = 0,
    sigma_k: Any = None,
    normalize: bool = True,
) -> Vector:
    """As `fit_regress`, with no negative weight."""
    return _fit(
        model,
        _core.Fit.nonnegative,
        data,
        method,
        pattern_idx,
        pattern_descriptor,
        ridge_weight,
        sigma_k,
        normalize,
    )


def fit_select(
    model: Any,
    data: Any,
    method: str = "cosine",
    pattern_idx: Any = None,
    pattern_descriptor: str | None = None,
    sigma_k: Any = None,
) -> int:
    """The position of the first RDM with the best score."""
    return int(
        _fit(
            model, _core.Fit.select, data, method, pattern_idx, pattern_descriptor, 0, sigma_k
        ).argmax()
    )


def fit_mock(model: Any, data: Any, method: str = "cosine", **settings: Any) -> Vector:
    """A fixed model has no parameters."""
    return np.zeros(0)


_FITTERS: dict[_core.Fit, Callable[..., Any]] = {
    _core.Fit.none: fit_mock,
    _core.Fit.select: fit_select,
    _core.Fit.weights: fit_regress,
    _core.Fit.nonnegative: fit_regress_nn,
}


def fixed_at(model: Any, theta: Any = None) -> CoreModel:
    """A model, ours or rsatoolbox's, as the one RDM that it predicts."""
    rdm = model.predict() if theta is None else model.predict(theta)
    return as_float64(rdm, f"the prediction of {model.name!r}").reshape(1, -1), _core.Fit.none, 0


def to_be_fitted(model: Any, fitter: Callable[..., Any] | None) -> CoreModel:
    """Fitting runs in the core, so the fitter only says which of ours is meant."""
    ridge = 0
    if isinstance(fitter, functools.partial) and fitter.keywords.keys() <= {"ridge_weight"}:
        ridge = fitter.keywords.get("ridge_weight", 0)
        fitter = fitter.func
    by_class = {cls.__name__: cls.default_fit for cls in (ModelFixed, ModelSelect, ModelWeighted)}
    fit = getattr(model, "default_fit", by_class.get(type(model).__name__))
    if fitter is not None and fit != _core.Fit.none:
        fit = next((k for k, function in _FITTERS.items() if function is fitter), None)
    if fit is None:
        raise ValueError(
            f"{model.name!r} must be a fixed, select or weighted model, "
            "and its fitter one of similis.rsa.model"
        )
    return fixed_at(model) if fit == _core.Fit.none else (model.rdm_obj.dissimilarities, fit, ridge)
