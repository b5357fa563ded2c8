"""Models: a name, and the RDM that each predicts from its parameters."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from similis import _core
from similis.inputs.labels import samples_of
from similis.inputs.squares import as_square
from similis.rsa._descriptors import as_float64
from similis.rsa.model._fit import Vector
from similis.rsa.model.fitter import fit_interpolate, fit_mock, fit_optimize, fit_select
from similis.rsa.rdm._rdms import RDMs, altered, as_rdms, rdms_from_dict

__all__ = [
    "Model",
    "ModelFixed",
    "ModelInterpolate",
    "ModelSelect",
    "ModelWeighted",
    "model_from_dict",
]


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
    """A name and a basis of RDMs, given as `RDMs`, vectors, a stack of matrices or one matrix.

    A model of one's own derives from this, needs no basis, and defines `predict`. If it has
    parameters, it also sets `n_param` and `default_fitter`.
    """

    default_fit = _core.Fit.none
    default_fitter: Callable[..., Any] = staticmethod(fit_mock)
    rdm_obj: Any = None

    def __init__(self, name: str, rdm: Any = None) -> None:
        self.name = name
        if rdm is None:
            if type(self) in _KINDS.values():
                raise ValueError(f"the model {name!r} needs an RDM")
            return
        self.rdm_obj = _one_matrix(rdm) if self.default_fit == _core.Fit.none else as_rdms(rdm)
        self.rdm = self.rdm_obj.dissimilarities
        self.n_cond, self.n_rdm = self.rdm_obj.n_cond, self.rdm_obj.n_rdm

    @functools.cached_property
    def n_param(self) -> int:
        """The number of parameters."""
        if self.default_fit == _core.Fit.none:
            return 0
        return 1 if self.default_fit == _core.Fit.select else int(self.n_rdm)

    def __repr__(self) -> str:
        basis = self.rdm_obj
        size = "" if basis is None else f": {basis.n_rdm} over {basis.n_cond} conditions"
        return f"<{type(self).__name__} {self.name!r}{size}>"

    def predict(self, theta: Any = None) -> Vector:
        """The vector of the predicted RDM."""
        if type(self).predict_rdm is Model.predict_rdm:
            raise NotImplementedError(f"the model {self.name!r} does not define predict")
        return self.predict_rdm(theta).get_vectors().ravel()

    def predict_rdm(self, theta: Any = None) -> RDMs:
        """The same as `RDMs`, with the labels of the basis."""
        entries, named = np.reshape(self.predict(theta), (1, -1)), {"name": [self.name]}
        if self.rdm_obj is None:
            return RDMs(entries, rdm_descriptors=named)
        return altered(self.rdm_obj, dissimilarities=entries, rdm_descriptors=named)

    def fit(
        self,
        data: Any,
        method: str = "cosine",
        pattern_idx: Any = None,
        pattern_descriptor: str | None = None,
        sigma_k: Any = None,
        **settings: Any,
    ) -> Any:
        """The parameters that score best on the data, by `default_fitter`."""
        if sigma_k is not None:
            settings["sigma_k"] = sigma_k
        return self.default_fitter(
            self,
            data,
            method=method,
            pattern_idx=pattern_idx,
            pattern_descriptor=pattern_descriptor,
            **settings,
        )

    def to_dict(self) -> dict[str, Any]:
        """What `model_from_dict` takes. It holds no code, so a model of one's own is a `Model`."""
        kind = type(self).__name__ if type(self) in _KINDS.values() else "Model"
        basis = None if self.rdm_obj is None else self.rdm_obj.to_dict()
        return {"rdm": basis, "name": self.name, "type": kind}


class ModelFixed(Model):
    """One RDM. Several stand for their mean."""

    def predict(self, theta: Any = None) -> Vector:
        return np.asarray(self.rdm.mean(axis=0))


class ModelSelect(Model):
    """One of several RDMs; theta is its position."""

    default_fit = _core.Fit.select
    default_fitter = staticmethod(fit_select)

    def predict(self, theta: Any = 0) -> Vector:
        position = 0 if theta is None else np.asarray(theta).item()
        if position not in range(self.n_rdm):
            raise ValueError(f"theta of {self.name!r} must be 0 to {self.n_rdm - 1}, not {theta}")
        return np.asarray(self.rdm[int(position)])


class ModelWeighted(Model):
    """A weighted sum of RDMs; theta holds the weights, which are 1 by default."""

    default_fit = _core.Fit.weights
    default_fitter = staticmethod(fit_optimize)

    def predict(self, theta: Any = None) -> Vector:
        return _weighted_sum(self, np.ones(self.n_rdm) if theta is None else theta)


class ModelInterpolate(Model):
    """A mixture of two neighbours in a sequence of RDMs, such as a model at several settings.

    theta has a weight for each RDM. By default it is the mean of the first two.

    Args:
        name: What tables and figures call it.
        rdm: The sequence, as `RDMs`, vectors or a stack of matrices.

    Examples:
        >>> from similis.rsa.model import ModelInterpolate
        >>> model = ModelInterpolate("blur", [[4, 0, 0], [0, 4, 0], [0, 0, 8]])
        >>> model.predict(model.fit([3, 1, 0])).round(3).tolist()
        [3.0, 1.0, 0.0]
    """

    default_fit = _core.Fit.interpolate
    default_fitter = staticmethod(fit_interpolate)

    def predict(self, theta: Any = None) -> Vector:
        return (
            np.asarray(self.rdm[:2].mean(axis=0)) if theta is None else _weighted_sum(self, theta)
        )


def _weighted_sum(model: Model, theta: Any) -> Vector:
    weights = as_float64(theta, "theta").ravel()
    if len(weights) != model.n_rdm:
        raise ValueError(f"{model.name!r} has {model.n_rdm} RDMs, but theta has {len(weights)}")
    return np.asarray(weights @ model.rdm)


_KINDS = {
    kind.__name__: kind for kind in (ModelFixed, ModelSelect, ModelWeighted, ModelInterpolate)
}


def model_from_dict(model_dict: Mapping[str, Any]) -> Model:
    """The inverse of `Model.to_dict`.

    Args:
        model_dict: "name", "type" and "rdm".

    Returns:
        The model. One of an unknown type keeps its name and basis, but predicts nothing.

    Examples:
        >>> from similis.rsa.model import ModelFixed, model_from_dict
        >>> model_from_dict(ModelFixed("size", [1, 2, 3]).to_dict())
        <ModelFixed 'size': 1 over 3 conditions>
    """
    basis = rdms_from_dict(model_dict["rdm"]) if model_dict["rdm"] else None
    return _KINDS.get(model_dict["type"], Model)(model_dict["name"], basis)
