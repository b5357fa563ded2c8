"""The steps that `preprocessing` and `postprocessing` can name."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.catalog.convert import convert
from similis.inputs.adapter import as_input
from similis.inputs.input import Input
from similis.run.user_functions import as_score


def with_features_last(X: Any, name: str) -> Input:
    """As in similarity-repository, all other axes are samples."""
    return as_input(X, name).with_axes("samples", -1)


def merged_samples(X: Any) -> NDArray[Any]:
    return with_features_last(X, "X").matrix()


def _transform(function: Callable[[NDArray[Any], str], Any], how: str, X: Any) -> Any:
    return function(merged_samples(X), how)


def _zero_padding(X: Any, Y: Any) -> tuple[NDArray[Any], ...]:
    width = max(X.shape[-1], Y.shape[-1])
    return tuple(np.pad(Z, [(0, 0)] * (Z.ndim - 1) + [(0, width - Z.shape[-1])]) for Z in (X, Y))


def _array_to_tensor(X: Any) -> Any:
    import torch

    return torch.as_tensor(X, dtype=torch.float32)


def _arccos(score: float) -> float:
    return 0.0 if abs(score - 1) < 1e-10 else math.acos(score) if abs(score) <= 1 else math.nan


def _law_of_cosines(source: str, target: str, X: Any, Y: Any, score: float) -> float:
    """It does not depend on the family, so the one with the widest range stands in."""
    source, target = (f"cka-hsic=song-distance={scoring}" for scoring in (source, target))
    return convert(score, source, target, X, Y) if math.isfinite(score) else math.nan


_PREPARATIONS = {
    "center_columns": "center",
    "center_rows": "center_rows",
    "center_rows_columns": "center+center_rows",
    "transpose": "transpose",
}
_REDUCTIONS = {"pca-dim10": "dim=10", "pca-var95": "var=0.95", "pca-var99": "var=0.99"}

STEPS: dict[str, Callable[..., Any]] = {
    **{
        f"preprocessing/{key}": functools.partial(_transform, _core.prepared, how)
        for key, how in _PREPARATIONS.items()
    },
    **{
        f"preprocessing/{key}": functools.partial(_transform, _core.principal_components, how)
        for key, how in _REDUCTIONS.items()
    },
    "preprocessing/reshape2d": merged_samples,
    "preprocessing/zero_padding": _zero_padding,
    "preprocessing/array_to_tensor": _array_to_tensor,
    "postprocessing/square": np.square,
    "postprocessing/sqrt": np.sqrt,
    "postprocessing/cos": np.cos,
    "postprocessing/arccos": _arccos,
    "postprocessing/one_minus": lambda score: 1 - score,
    "postprocessing/normalize_pi_half": lambda score: score / (math.pi / 2),
    "postprocessing/angular_to_euclidean_shape_metric": functools.partial(
        _law_of_cosines, "angular", "euclidean"
    ),
    "postprocessing/euclidean_to_angular_shape_metric": functools.partial(
        _law_of_cosines, "euclidean", "angular"
    ),
    "postprocessing/tensor_to_float": as_score,
    "postprocessing/mean_score": np.mean,
}
