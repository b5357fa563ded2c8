"""The fitters. Each finds the parameters with the best mean score on the data, under any method.

A user's own takes `(model, data, method=, pattern_idx=, pattern_descriptor=)`, and `sigma_k=` if
the evaluation has one, and returns what the model's `predict` takes.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from similis import _core
from similis.rsa.model._fit import CoreModel, FitTask, Vector, built_in_kind, prediction

__all__ = [
    "Fitter",
    "fit_interpolate",
    "fit_mock",
    "fit_optimize",
    "fit_optimize_positive",
    "fit_regress",
    "fit_regress_nn",
    "fit_select",
]


class Fitter:
    """A fitter with some of its keywords set.

    Args:
        fit_fun: A fitter.
        kwargs: What it gets in every call.

    Examples:
        >>> from similis.rsa.model import Fitter, ModelWeighted, fit_regress
        >>> model = ModelWeighted("two", [[1, 0, 0], [0, 1, 0]])
        >>> Fitter(fit_regress, ridge_weight=1)(model, [3, 4, 0]).round(3).tolist()
        [0.6, 0.8]
    """

    def __init__(self, fit_fun: Callable[..., Any], **kwargs: Any) -> None:
        self.fit_fun, self.kwargs = fit_fun, kwargs

    def __call__(self, model: Any, data: Any, *args: Any, **more_args: Any) -> Any:
        return self.fit_fun(model, data, *args, **self.kwargs | more_args)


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
    """The weights of a model's basis that have the best score.

    They are exact for cosine, corr, cosine_cov and corr_cov, which refuse a linearly dependent
    basis. For other methods, a search from least squares finds a local optimum.

    Args:
        pattern_idx, pattern_descriptor: Fit only on the conditions with these values.
        ridge_weight: The penalty on the squared weights.
        normalize: Scale the weights to unit length, unless the method is a distance, which
            depends on their scale.
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return task.noted(task.weights(_core.Fit.weights, ridge_weight, normalize))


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
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return task.noted(task.weights(_core.Fit.nonnegative, ridge_weight, normalize))


def _optimize(task: FitTask, fit: _core.Fit, ridge: float, normalize: bool) -> Vector:
    if built_in_kind(task.model):
        return task.noted(task.weights(fit, ridge, normalize, allow_dependent=True))
    return task.noted(task.parameters(ridge, positive=fit == _core.Fit.nonnegative))


def fit_optimize(
    model: Any,
    data: Any,
    method: str = "cosine",
    pattern_idx: Any = None,
    pattern_descriptor: str | None = None,
    sigma_k: Any = None,
    ridge_weight: float = 0,
    normalize: bool = True,
) -> Vector:
    """The parameters of any model that have the best score.

    For a weighted model it is `fit_regress`, but takes a linearly dependent basis too. For a model
    with a `predict` of its own it searches the `n_param` parameters from five fixed starts, and
    never normalises them.

    Args:
        model, data, method, pattern_idx, pattern_descriptor, sigma_k, ridge_weight, normalize: As
            in `fit_regress`.

    Returns:
        The parameters.

    Raises:
        ValueError: The model has no parameters, or its conditions are not the data's.

    Examples:
        >>> from similis.rsa.model import ModelWeighted, fit_optimize
        >>> model = ModelWeighted("two", [[1, 0, 0], [0, 1, 0]])
        >>> fit_optimize(model, [3, -4, 0]).round(3).tolist()
        [0.6, -0.8]
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return _optimize(task, _core.Fit.weights, ridge_weight, normalize)


def fit_optimize_positive(
    model: Any,
    data: Any,
    method: str = "cosine",
    pattern_idx: Any = None,
    pattern_descriptor: str | None = None,
    sigma_k: Any = None,
    ridge_weight: float = 0,
    normalize: bool = True,
) -> Vector:
    """As `fit_optimize`, with no negative parameter.

    Examples:
        >>> from similis.rsa.model import ModelWeighted, fit_optimize_positive
        >>> model = ModelWeighted("two", [[1, 0, 0], [0, 1, 0]])
        >>> fit_optimize_positive(model, [3, -4, 0]).tolist()
        [1.0, 0.0]
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return _optimize(task, _core.Fit.nonnegative, ridge_weight, normalize)


def fit_interpolate(
    model: Any,
    data: Any,
    method: str = "cosine",
    pattern_idx: Any = None,
    pattern_descriptor: str | None = None,
    sigma_k: Any = None,
) -> Vector:
    """The best mixture of two RDMs that are neighbours in the model's basis.

    Args:
        model, data, method, pattern_idx, pattern_descriptor, sigma_k: As in `fit_regress`.

    Returns:
        A weight for each RDM. They sum to 1, and at most two are not 0.

    Raises:
        ValueError: The model's conditions are not the data's.

    Examples:
        >>> from similis.rsa.model import ModelInterpolate, fit_interpolate
        >>> model = ModelInterpolate("path", [[1, 0, 0], [0, 1, 0], [0, 0, 2]])
        >>> fit_interpolate(model, [0, 1, 2]).round(3).tolist()
        [0.0, 0.5, 0.5]
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return task.noted(task.weights(_core.Fit.interpolate))


def fit_select(
    model: Any,
    data: Any,
    method: str = "cosine",
    pattern_idx: Any = None,
    pattern_descriptor: str | None = None,
    sigma_k: Any = None,
) -> int:
    """The position of the first RDM with the best score."""
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return task.noted(int(task.weights(_core.Fit.select).argmax()))


def fit_mock(
    model: Any, data: Any, method: str = "cosine", *unused: Any, **settings: Any
) -> Vector:
    """Fits nothing, and gives 0 for each parameter. A fixed model has none."""
    return np.zeros(getattr(model, "n_param", 0))


# How the core runs each fitter by itself, and whether it then takes a dependent basis.
_IN_CORE = {
    "fit_mock": (_core.Fit.none, False),
    "fit_select": (_core.Fit.select, False),
    "fit_interpolate": (_core.Fit.interpolate, False),
    "fit_regress": (_core.Fit.weights, False),
    "fit_regress_nn": (_core.Fit.nonnegative, False),
    "fit_optimize": (_core.Fit.weights, True),
    "fit_optimize_positive": (_core.Fit.nonnegative, True),
}


def _ours(fitter: Any) -> Any:
    """Ours in place of rsatoolbox's function of the same name."""
    is_theirs = getattr(fitter, "__module__", None) == "rsatoolbox.model.fitter"
    name = getattr(fitter, "__name__", "")
    return globals()[name] if is_theirs and name in _IN_CORE else fitter


def fitter_for(model: Any, fitter: Any) -> Any:
    """The one that is given, or else the model's own. A fixed model has none."""
    if built_in_kind(model) == "ModelFixed":
        return fit_mock
    chosen = _ours(getattr(model, "default_fitter", fit_mock) if fitter is None else fitter)
    if not callable(chosen):
        raise ValueError(f"the fitter of {model.name!r} must be a function, not {chosen!r}")
    return chosen


def fixed_at(model: Any, theta: Any = None) -> CoreModel:
    """A model, ours or rsatoolbox's, as the one RDM that it predicts."""
    return CoreModel(prediction(model, theta)[None])


def fitted_in_core(model: Any, fitter: Any) -> CoreModel | None:
    """None if the fitter, or the prediction, is a user's own and has to be called."""
    keywords: dict[str, Any] = {}
    if isinstance(fitter, Fitter):
        fitter, keywords = _ours(fitter.fit_fun), fitter.kwargs
    elif isinstance(fitter, functools.partial) and not fitter.args:
        fitter, keywords = _ours(fitter.func), fitter.keywords
    if fitter is fit_mock:
        return fixed_at(model)
    is_ours = getattr(fitter, "__module__", None) == __name__ and built_in_kind(model)
    name = getattr(fitter, "__name__", "")
    if not is_ours or name not in _IN_CORE or keywords.keys() - {"ridge_weight", "normalize"}:
        return None
    fit, allow_dependent = _IN_CORE[name]
    ridge = keywords.get("ridge_weight", 0)
    return CoreModel(model.rdm_obj.dissimilarities, fit, ridge, allow_dependent)
