"""What the fitters share: a model as the core takes it, and its conditions beside the data's."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.matching import pair, say_pairings
from similis.rsa._descriptors import Descriptors, as_float64, matching, take
from similis.rsa._estimated import fit_key, note
from similis.rsa.rdm._conditions import PLAIN_CONDITIONS, as_sigma, as_stack, conditions_in
from similis.rsa.rdm._layout import select_conditions

Vector = NDArray[np.float64]
_Theta = TypeVar("_Theta")

_LINEAR = ("ModelFixed", "ModelSelect", "ModelWeighted", "ModelInterpolate")


class CoreModel(NamedTuple):
    """The fields of the core's `Model`."""

    basis: Vector
    fit: _core.Fit = _core.Fit.none
    ridge: float = 0
    allow_dependent: bool = False
    train: Callable[[list[int], list[int]], Vector] | None = None


def built_in_kind(model: Any) -> str | None:
    """The class, ours or rsatoolbox's, whose prediction the model has; None for a user's own."""
    vector, whole = (
        getattr(getattr(model, name, None), "__qualname__", "").partition(".")[0]
        for name in ("predict", "predict_rdm")
    )
    return vector if vector in _LINEAR and whole in (vector, "Model") else None


def check_model(model: Any) -> None:
    if not hasattr(model, "predict"):
        raise ValueError(
            f"a model is needed, but {type(model).__name__} is none; "
            "ModelFixed(name, rdm) makes one of an RDM, and ModelWeighted(name, rdms) of several"
        )


def prediction(model: Any, theta: Any = None) -> Vector:
    rdm = model.predict() if theta is None else model.predict(theta)
    return np.ascontiguousarray(as_float64(rdm, f"the prediction of {model.name!r}").ravel())


def patterns_of(model: Any, count: int) -> Descriptors:
    """The descriptors of its conditions. A model without a basis has `count` unnamed ones."""
    basis = getattr(model, "rdm_obj", None)
    return {"index": list(range(count))} if basis is None else dict(basis.pattern_descriptors)


def over_places(vectors: Vector, places: NDArray[np.intp]) -> Vector:
    """As `select_conditions`, without a copy where all conditions stay in place."""
    count = _core.count_conditions(vectors.shape[1])
    return vectors if np.array_equal(places, range(count)) else select_conditions(vectors, places)


class FitTask:
    """The arguments of a fitter.

    Attributes:
        places: For each condition of the data, its position in the model.
        used: The conditions of the data that count, with repeats; empty if all do.
    """

    def __init__(
        self, model: Any, data: Any, method: str, pattern_idx: Any, by: str | None, sigma_k: Any
    ) -> None:
        if not hasattr(model, "rdm_obj"):
            check_model(model)
        self.model, self.method = model, method
        self.vectors, conditions = as_stack(data, "data")
        count = _core.count_conditions(self.vectors.shape[1])
        listed = [] if pattern_idx is None else np.ravel(pattern_idx).tolist()
        has_basis = getattr(model, "rdm_obj", None) is not None
        size = count if has_basis or not listed else self._count_predicted()
        patterns = patterns_of(model, size)
        self.places = np.arange(len(patterns["index"]))
        chosen = sorted(matching(patterns, by, listed)) if listed else []
        if pattern_idx is not None and not chosen:
            raise ValueError(f"no condition of {model.name!r} has a value of pattern_idx")
        if len(chosen) == count:  # the data are already cut
            self.places, listed = np.array(chosen), []
        own = conditions_in(take(patterns, self.places), f"the model {model.name!r}")
        found = pair(conditions, own, PLAIN_CONDITIONS)
        say_pairings([found])
        if found.positions is not None:
            self.places = self.places[found.positions]
        self.used = matching(take(patterns, self.places), by, listed) if listed else []
        self.sigma = as_sigma(sigma_k, conditions, method)

    def _count_predicted(self) -> int:
        return _core.count_conditions(len(prediction(self.model, np.ones(self.model.n_param))))

    def _basis(self, fit: _core.Fit) -> Vector:
        model = self.model
        if getattr(model, "rdm_obj", None) is None:
            raise ValueError(f"{model.name!r} has no basis of RDMs; fit it with fit_optimize")
        basis = as_float64(model.rdm_obj.dissimilarities, "the basis")
        if built_in_kind(model):
            return basis
        thetas = range(len(basis)) if fit == _core.Fit.select else np.eye(len(basis))
        return np.stack([prediction(model, theta) for theta in thetas])

    def noted(self, theta: _Theta) -> _Theta:
        """So that an evaluation recognises parameters that have seen its data."""
        if getattr(self.model, "rdm_obj", None) is not None:
            note(fit_key(theta, self.model.rdm_obj.dissimilarities, self.vectors))
        return theta

    def weights(
        self,
        fit: _core.Fit,
        ridge: float = 0,
        normalize: bool = False,
        allow_dependent: bool = False,
    ) -> Vector:
        model = CoreModel(over_places(self._basis(fit), self.places), fit, ridge, allow_dependent)
        weights = _core.fit(model, self.vectors, self.method, self.used, self.sigma)
        # Under a distance, the scale is part of the fit.
        if normalize and weights.any() and _core.describe_method(self.method).direction == "higher":
            return np.asarray(weights / np.linalg.norm(weights))
        return weights

    def parameters(self, ridge: float, positive: bool) -> Vector:
        """Those of a model with a prediction of its own."""

        def allowed(point: Any) -> Vector:
            return np.abs(point) if positive else np.asarray(point)

        def predict(point: list[float]) -> Vector:
            return over_places(prediction(self.model, allowed(point))[None], self.places).ravel()

        count = getattr(self.model, "n_param", 0)
        return allowed(
            _core.fit_parameters(
                predict, count, ridge, self.vectors, self.method, self.used, self.sigma
            )
        )
