"""Models: a name, and the RDM that each predicts from its parameters."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from similis import _core
from similis.inputs.labels import samples_of
from similis.inputs.squares import as_square
from similis.rsa._descriptors import as_float64
from similis.rsa.model._docstrings import fitter_doc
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
    """The base class of all models: something with a name that predicts an RDM.

    For the usual kinds, use `ModelFixed`, `ModelSelect`, `ModelWeighted` or `ModelInterpolate`. For
    a kind of your own, derive from this class and define `predict`. If your model has parameters,
    also set `n_param` and `default_fitter`.

    Args:
        name: What tables and figures call the model.
        rdm: The basis, which is the RDMs that the prediction is made of: `RDMs`, vectors, a stack
            of matrices or one matrix. A model of your own needs none.

    Attributes:
        name: As given.
        rdm_obj: The basis as `RDMs`, with the labels of its conditions. None if there is no basis.
        rdm: The basis as an array, with a vector in each row.
        n_rdm, n_cond: The numbers of RDMs and of conditions in the basis.

    Raises:
        ValueError: `rdm` holds no RDMs.

    Examples:
        A model whose one parameter is an exponent:

        >>> from similis.rsa.model import Model, fit_optimize
        >>> class Power(Model):
        ...     n_param = 1
        ...     default_fitter = staticmethod(fit_optimize)
        ...     def predict(self, theta=(1,)):
        ...         return self.rdm[0] ** theta[0]
        >>> model = Power("power", [1, 2, 3])
        >>> model.fit([1, 4, 9]).round(2).tolist()
        [2.0]
        >>> model.default_fitter(model, [1, 8, 27]).round(2).tolist()
        [3.0]
        >>> model.predict([2]).tolist()
        [1.0, 4.0, 9.0]
        >>> model.predict_rdm([2]).get_matrices()[0].tolist()
        [[0.0, 1.0, 4.0], [1.0, 0.0, 9.0], [4.0, 9.0, 0.0]]
        >>> model.to_dict()["type"]
        'Model'
    """

    default_fit = _core.Fit.none
    default_fitter: Callable[..., Any] = staticmethod(fit_mock)
    rdm_obj: Any = None

    def __init__(self, name: str, rdm: Any = None) -> None:
        self.name = name
        if rdm is None:
            if type(self) in _KINDS.values():
                kind = type(self).__name__
                raise ValueError(f"a model needs a name and then an RDM, as in {kind}(name, rdm)")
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
        """Predict an RDM. A subclass defines this method, or else `predict_rdm`.

        Args:
            theta: The parameters.

        Returns:
            The entries above the diagonal, row after row.

        Raises:
            NotImplementedError: The class defines neither method.
        """
        if type(self).predict_rdm is Model.predict_rdm:
            raise NotImplementedError(f"the model {self.name!r} does not define predict")
        return self.predict_rdm(theta).get_vectors().ravel()

    def predict_rdm(self, theta: Any = None) -> RDMs:
        """Predict an RDM, with the labels of the model's conditions.

        Args:
            theta: The parameters, as `predict` takes them.

        Returns:
            One RDM, whose descriptor "name" is the model's name.
        """
        entries, named = np.reshape(self.predict(theta), (1, -1)), {"name": [self.name]}
        if self.rdm_obj is None:
            return RDMs(entries, rdm_descriptors=named)
        return altered(self.rdm_obj, dissimilarities=entries, rdm_descriptors=named)

    @fitter_doc
    def fit(
        self,
        data: Any,
        method: str = "cosine",
        pattern_idx: Any = None,
        pattern_descriptor: str | None = None,
        sigma_k: Any = None,
        **settings: Any,
    ) -> Any:
        """Find the parameters that score best on the data, with `default_fitter`.

        The model itself does not change. Pass the result to `predict`, or to an evaluation on other
        data as `theta`.

        Args:
            {data, method, patterns, sigma_k}
            settings: Further keywords of the fitter, such as `ridge_weight`.

        Returns:
            The parameters.

        Raises:
            {invalid}
        """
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
        """Give the model as a dictionary, which `model_from_dict` turns back.

        Returns:
            The entries "name", "type" and "rdm". They hold no code, so a model of your own comes
            back as a plain `Model`, which predicts nothing.
        """
        kind = type(self).__name__ if type(self) in _KINDS.values() else "Model"
        basis = None if self.rdm_obj is None else self.rdm_obj.to_dict()
        return {"rdm": basis, "name": self.name, "type": kind}


class ModelFixed(Model):
    """A model that predicts one RDM, and has no parameters.

    Args:
        name: What tables and figures call the model.
        rdm: `RDMs`, a vector of the entries above the diagonal, or a square matrix. Several RDMs
            stand for their mean. If `RDMs` or a data frame label the conditions, those are matched
            with the data's. Otherwise they must be in the data's order.

    Raises:
        ValueError: `rdm` is missing, or is no RDM.

    Examples:
        >>> from similis.rsa.model import ModelFixed
        >>> model = ModelFixed("size", [[0, 1, 2], [1, 0, 3], [2, 3, 0]])
        >>> model.predict().tolist()
        [1.0, 2.0, 3.0]
    """

    def predict(self, theta: Any = None) -> Vector:
        """Give the model's RDM.

        Args:
            theta: Ignored.

        Returns:
            The entries above the diagonal, row after row.
        """
        return np.asarray(self.rdm.mean(axis=0))


class ModelSelect(Model):
    """A model that predicts one of several RDMs, such as the best layer of a network.

    Its one parameter is the position of that RDM, which `fit_select` finds.

    Args:
        name: What tables and figures call the model.
        rdm: The RDMs to choose from, as `RDMs`, vectors or a stack of matrices.

    Raises:
        ValueError: `rdm` is missing, or holds no RDMs.

    Examples:
        >>> from similis.rsa.model import ModelSelect
        >>> model = ModelSelect("layers", [[3, 2, 1], [1, 2, 3]])
        >>> model.predict(model.fit([2, 4, 5])).tolist()
        [1.0, 2.0, 3.0]
        >>> model.default_fitter.__name__
        'fit_select'
    """

    default_fit = _core.Fit.select
    default_fitter = staticmethod(fit_select)

    def predict(self, theta: Any = 0) -> Vector:
        """Give one of the RDMs.

        Args:
            theta: Its position, counted from 0.

        Returns:
            The entries above the diagonal, row after row.

        Raises:
            ValueError: There is no RDM at that position.
        """
        position = np.asarray(0 if theta is None else theta)
        if position.size != 1 or position.item() not in range(self.n_rdm):
            raise ValueError(
                f"theta of {self.name!r} must be the position of one RDM, from 0 to "
                f"{self.n_rdm - 1}, not {theta}"
            )
        return np.asarray(self.rdm[int(position.item())])


class ModelWeighted(Model):
    r"""A model that predicts a weighted sum of RDMs.

    Its parameters are the weights, which `fit_optimize` finds. With the RDMs :math:`D_k`, it
    predicts

    .. math:: D(\theta) = \sum_k \theta_k D_k

    Args:
        name: What tables and figures call the model.
        rdm: The RDMs to add up, as `RDMs`, vectors or a stack of matrices.

    Raises:
        ValueError: `rdm` is missing, or holds no RDMs.

    Examples:
        >>> from similis.rsa.model import ModelWeighted
        >>> model = ModelWeighted("both", [[1, 0, 1], [0, 1, 1]])
        >>> model.predict([3, 4]).tolist()
        [3.0, 4.0, 7.0]
        >>> model.fit([3, 4, 7]).round(3).tolist()  # scaled to unit length
        [0.6, 0.8]
        >>> model.default_fitter.__name__
        'fit_optimize'
    """

    default_fit = _core.Fit.weights
    default_fitter = staticmethod(fit_optimize)

    def predict(self, theta: Any = None) -> Vector:
        """Give the weighted sum.

        Args:
            theta: A weight for each RDM. By default each is 1.

        Returns:
            The entries above the diagonal, row after row.

        Raises:
            ValueError: There are more or fewer weights than RDMs.
        """
        return _weighted_sum(self, np.ones(self.n_rdm) if theta is None else theta)


class ModelInterpolate(Model):
    """A model that predicts a mixture of two neighbours in a sequence of RDMs.

    Use it for a model that you have computed at several values of a setting, when the best value
    may lie between two of them. Its parameters are a weight for each RDM, which `fit_interpolate`
    finds.

    Args:
        name: What tables and figures call the model.
        rdm: The sequence, as `RDMs`, vectors or a stack of matrices.

    Raises:
        ValueError: `rdm` is missing, or holds no RDMs.

    Examples:
        >>> from similis.rsa.model import ModelInterpolate
        >>> model = ModelInterpolate("blur", [[4, 0, 0], [0, 4, 0], [0, 0, 8]])
        >>> model.predict(model.fit([3, 1, 0])).round(3).tolist()
        [3.0, 1.0, 0.0]
        >>> model.default_fitter.__name__
        'fit_interpolate'
    """

    default_fit = _core.Fit.interpolate
    default_fitter = staticmethod(fit_interpolate)

    def predict(self, theta: Any = None) -> Vector:
        """Give the mixture.

        Args:
            theta: A weight for each RDM. By default the first two have one half each.

        Returns:
            The entries above the diagonal, row after row.

        Raises:
            ValueError: There are more or fewer weights than RDMs.
        """
        return (
            np.asarray(self.rdm[:2].mean(axis=0)) if theta is None else _weighted_sum(self, theta)
        )


def _weighted_sum(model: Model, theta: Any) -> Vector:
    weights = as_float64(theta, "theta").ravel()
    if len(weights) != model.n_rdm:
        raise ValueError(
            f"theta needs a weight for each of the {model.n_rdm} RDMs of {model.name!r}, "
            f"but has {len(weights)}"
        )
    return np.asarray(weights @ model.rdm)


_KINDS = {
    kind.__name__: kind for kind in (ModelFixed, ModelSelect, ModelWeighted, ModelInterpolate)
}


def model_from_dict(model_dict: Mapping[str, Any]) -> Model:
    """Make a model of the dictionary that its `to_dict` gave.

    Args:
        model_dict: The entries "name", "type" and "rdm".

    Returns:
        The model. One of an unknown type keeps its name and basis, but predicts nothing.

    Raises:
        KeyError: One of the three entries is missing.
        ValueError: The type needs an RDM, and "rdm" holds none.

    Examples:
        >>> from similis.rsa.model import ModelFixed, model_from_dict
        >>> model_from_dict(ModelFixed("size", [1, 2, 3]).to_dict())
        <ModelFixed 'size': 1 over 3 conditions>
    """
    basis = rdms_from_dict(model_dict["rdm"]) if model_dict["rdm"] else None
    return _KINDS.get(model_dict["type"], Model)(model_dict["name"], basis)
