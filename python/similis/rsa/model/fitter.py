"""The fitters. Each finds the parameters with the best mean score on the data, under any method.

A user's own takes `(model, data, method=, pattern_idx=, pattern_descriptor=)`, and `sigma_k=` if
the evaluation has one, and returns what the model's `predict` takes.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from similis import _core
from similis.rsa.model._docstrings import fitter_doc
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

    An evaluation calls its `fitter` with the model and the data alone. Wrap the fitter in this to
    give it more, such as a ridge penalty. The result is called like the fitter itself.

    Args:
        fit_fun: A fitter, such as `fit_regress`.
        kwargs: The keywords that it gets in every call.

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


@fitter_doc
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
    """Find the weights at which a weighted sum of RDMs scores best on the data.

    The weights are exact for cosine, corr, cosine_cov and corr_cov. For the other methods, a search
    starts from least squares. It takes far longer, and finds a local optimum.

    Args:
        model: A model with a basis of RDMs, such as a `ModelWeighted`.
        {data, method, patterns, ridge_weight, sigma_k, normalize}

    Returns:
        A weight for each RDM of the basis. Some may be negative.

    Raises:
        {invalid}
        ValueError: Under the four exact methods, one RDM of the basis is a weighted sum of the
            others. Give a `ridge_weight`, or use `fit_optimize`.

    Examples:
        >>> from similis.rsa.model import ModelWeighted, fit_regress
        >>> model = ModelWeighted("two", [[1, 0, 0], [0, 1, 0]])
        >>> fit_regress(model, [3, -4, 0]).round(3).tolist()
        [0.6, -0.8]
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return task.noted(task.weights(_core.Fit.weights, ridge_weight, normalize))


@fitter_doc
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
    """Find the best weights of a sum of RDMs, with no weight below 0.

    This is `fit_regress` for a model in which each RDM can only add to the distances.

    Args:
        model: A model with a basis of RDMs, such as a `ModelWeighted`.
        {data, method, patterns, ridge_weight, sigma_k, normalize}

    Returns:
        A weight for each RDM of the basis.

    Raises:
        {invalid}
        ValueError: The RDMs of the basis are linearly dependent, and the weights cannot be told
            apart. Give a `ridge_weight`, or use `fit_optimize_positive`.

    Examples:
        >>> from similis.rsa.model import ModelWeighted, fit_regress_nn
        >>> model = ModelWeighted("two", [[1, 0, 0], [0, 1, 0]])
        >>> fit_regress_nn(model, [3, -4, 0]).round(3).tolist()
        [1.0, 0.0]
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return task.noted(task.weights(_core.Fit.nonnegative, ridge_weight, normalize))


def _optimize(task: FitTask, fit: _core.Fit, ridge: float, normalize: bool) -> Vector:
    if built_in_kind(task.model):
        return task.noted(task.weights(fit, ridge, normalize, allow_dependent=True))
    return task.noted(task.parameters(ridge, positive=fit == _core.Fit.nonnegative))


@fitter_doc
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
    """Find the parameters at which any model scores best on the data.

    For a weighted model this is `fit_regress`, but it also takes a basis in which one RDM is a
    weighted sum of the others. For a model with a `predict` of its own, it searches the `n_param`
    parameters from five fixed starts, and never normalises them.

    Args:
        model: A `ModelWeighted`, or your own subclass of `Model`.
        {data, method, patterns, sigma_k, ridge_weight, normalize}

    Returns:
        The parameters, as the model's `predict` takes them.

    Raises:
        {invalid}
        ValueError: Your own model has no parameters, or no score at any that were tried.

    Examples:
        >>> from similis.rsa.model import ModelWeighted, fit_optimize
        >>> model = ModelWeighted("two", [[1, 0, 0], [0, 1, 0]])
        >>> fit_optimize(model, [3, -4, 0]).round(3).tolist()
        [0.6, -0.8]
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return _optimize(task, _core.Fit.weights, ridge_weight, normalize)


@fitter_doc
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
    """Find the best parameters of any model, with no parameter below 0.

    In all else this is `fit_optimize`.

    Args:
        model: A `ModelWeighted`, or your own subclass of `Model`.
        {data, method, patterns, sigma_k, ridge_weight, normalize}

    Returns:
        The parameters, as the model's `predict` takes them.

    Raises:
        {invalid}
        ValueError: Your own model has no parameters, or no score at any that were tried.

    Examples:
        >>> from similis.rsa.model import ModelWeighted, fit_optimize_positive
        >>> model = ModelWeighted("two", [[1, 0, 0], [0, 1, 0]])
        >>> fit_optimize_positive(model, [3, -4, 0]).round(3).tolist()
        [1.0, 0.0]
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return _optimize(task, _core.Fit.nonnegative, ridge_weight, normalize)


@fitter_doc
def fit_interpolate(
    model: Any,
    data: Any,
    method: str = "cosine",
    pattern_idx: Any = None,
    pattern_descriptor: str | None = None,
    sigma_k: Any = None,
) -> Vector:
    """Find the best mixture of two RDMs that are neighbours in the model's basis.

    Args:
        model: A model with a sequence of RDMs, such as a `ModelInterpolate`.
        {data, method, patterns, sigma_k}

    Returns:
        A weight for each RDM. They sum to 1, and at most two are not 0.

    Raises:
        {invalid}

    Examples:
        >>> from similis.rsa.model import ModelInterpolate, fit_interpolate
        >>> model = ModelInterpolate("path", [[1, 0, 0], [0, 1, 0], [0, 0, 2]])
        >>> fit_interpolate(model, [0, 1, 2]).round(3).tolist()
        [0.0, 0.5, 0.5]
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return task.noted(task.weights(_core.Fit.interpolate))


@fitter_doc
def fit_select(
    model: Any,
    data: Any,
    method: str = "cosine",
    pattern_idx: Any = None,
    pattern_descriptor: str | None = None,
    sigma_k: Any = None,
) -> int:
    """Find the one RDM of the model's basis that scores best on the data.

    Args:
        model: A model with several RDMs to choose from, such as a `ModelSelect`.
        {data, method, patterns, sigma_k}

    Returns:
        The position of that RDM, counted from 0. Of several that tie, it is the first.

    Raises:
        {invalid}

    Examples:
        >>> from similis.rsa.model import ModelSelect, fit_select
        >>> model = ModelSelect("layers", [[3, 2, 1], [1, 2, 3]])
        >>> fit_select(model, [2, 4, 5], "corr")
        1
    """
    task = FitTask(model, data, method, pattern_idx, pattern_descriptor, sigma_k)
    return task.noted(int(task.weights(_core.Fit.select).argmax()))


def fit_mock(
    model: Any, data: Any, method: str = "cosine", *unused: Any, **settings: Any
) -> Vector:
    """Fit nothing. This is the fitter of a model without parameters.

    An evaluation that is given this fitter scores the model at the default of its `predict`.

    Args:
        model: Any model.
        data, method, unused, settings: Ignored, so that it can be called like any fitter.

    Returns:
        A 0 for each parameter of the model. A fixed model has none.

    Examples:
        >>> from similis.rsa.model import ModelFixed, fit_mock
        >>> fit_mock(ModelFixed("size", [1, 2, 3]), [2, 4, 5]).tolist()
        []
    """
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
