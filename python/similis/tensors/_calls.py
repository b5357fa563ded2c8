"""Scores, losses and grids."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from similis.results.warnings import InputWarning, warn_once
from similis.tensors._algebra.guards import Flag
from similis.tensors._libraries.choice import library_of
from similis.tensors._libraries.library import Array, Library
from similis.tensors._scores import Call, Named, score_of_pair
from similis.tensors._support import Plan, parse_supported, plan_of, supports

_UNDEFINED_LOSS = 1.0


def _plan(lib: Library, name: str) -> Plan:
    if not isinstance(name, str):
        raise ValueError(f"a measure is a name, such as 'cka', not {type(name).__name__}")
    return Plan(lib.on_host(parse_supported, name)) if lib.is_compiling else plan_of(name)


def _reason(name: str) -> str:
    return supports(name).reason


def _plan_for_scores(lib: Library, name: str, arrays: Iterable[Array]) -> Plan:
    plan = _plan(lib, name)
    if not plan.measure.has_gradients and any(map(lib.expects_gradient, arrays)):
        warn_once(f"{_reason(name)}, or detach the inputs", InputWarning)
    return plan


def _where_defined(lib: Library, undefined: Flag, value: Array, otherwise: float) -> Array:
    """Whatever comes back to an undefined cell, even NaN, stops here."""
    return value if undefined is False else lib.xp.where(undefined, otherwise, value)


def compare(x: Array, y: Array, measure: str = "cka", *, mask: Array | None = None) -> Array:
    """Score two representations in PyTorch or JAX, so that the score has gradients.

    The names and numbers are those of `similis.compare`, but the work is done by the arrays' own
    library, on their device. It is written for any device, and has so far run on CPUs only.

    Args:
        x, y: Arrays of PyTorch, JAX or another library of the Array API standard, with a row for
            each sample. Rows are paired by position, and further axes are flattened.
        measure: A name, such as "cka-hsic=song". `supports` says which ones are here.
        mask: Which rows count: those where it is true, or not 0. With several axes, such as
            batch × tokens, those axes of the inputs are the rows.

    Returns:
        The score, with no axes, in float32 unless an input is in float64 or holds integers. An
        undefined one is NaN with a gradient of 0. An input that holds NaN gives NaN.

    Raises:
        ValueError: The name is invalid or not supported; an input is no array, or is empty; or the
            inputs and the mask differ in their rows, library or device.

    Warns:
        InputWarning: Once, if an input asks for gradients and the measure has none.

    Examples:
        >>> import torch
        >>> from similis import tensors
        >>> x = torch.tensor([[1.0, 0], [2, 1], [0, 3], [4, 1]], requires_grad=True)
        >>> score = tensors.compare(x, x.detach() ** 2, "cka")
        >>> round(score.item(), 3), score.requires_grad
        (0.919, True)
    """
    lib = library_of(x, y)
    score = score_of_pair(lib, x, y, _plan_for_scores(lib, measure, (x, y)), mask)
    return _where_defined(lib, score.undefined, score.value, math.nan)


def loss(x: Array, y: Array, measure: str = "cka", *, mask: Array | None = None) -> Array:
    """Turn a measure into a loss to minimise: 0 at the closest, and higher further away.

    For a distance the loss is the distance itself, and for a similarity it is 1 − the score. At 0
    its gradient is finite, also for an angle. Gradients reach both inputs, so detach one that
    should stay as it is.

    Args:
        x, y: Arrays of PyTorch, JAX or another library of the Array API standard, with a row for
            each sample. Rows are paired by position, and further axes are flattened.
        measure: A name with gradients, such as "cka-hsic=song". `supports` says which have them.
        mask: Which rows count: those where it is true, or not 0. With several axes, such as
            batch × tokens, those axes of the inputs are the rows.

    Returns:
        The loss, with no axes. Where the score is undefined, as with too few rows, it is 1 with a
        gradient of 0, and there is no warning. An input that holds NaN gives NaN.

    Raises:
        ValueError: The name is invalid or not supported, or its measure has no gradient or no
            closest value; an input is no array, or is empty; or the inputs and the mask differ in
            their rows, library or device.

    Examples:
        A step against the gradient brings the student closer to the teacher.

        >>> import torch
        >>> from similis import tensors
        >>> student = torch.tensor([[1.0, 0], [2, 1], [0, 3], [4, 1]], requires_grad=True)
        >>> teacher = torch.tensor([[1.0], [2], [0], [4]])
        >>> loss = tensors.loss(student, teacher, "cka")
        >>> loss.backward()
        >>> after = tensors.loss(student - 3 * student.grad, teacher, "cka")
        >>> round(loss.item(), 2), round(after.item(), 2)
        (0.1, 0.02)
    """
    lib = library_of(x, y)
    plan = _plan(lib, measure)
    name, _, lower_is_closer, high, _ = plan.parsed
    if not plan.measure.has_gradients:
        raise ValueError(lib.on_host(_reason, measure))
    if not lower_is_closer and high == math.inf:
        raise ValueError(
            f"{name} grows without bound, so no loss is 0 at its closest; use cka, which is hsic "
            "normalised, or minimise -tensors.compare(x, y, name)"
        )
    score = score_of_pair(lib, x, y, plan, mask)
    value = score.value if lower_is_closer else high - score.value
    return _where_defined(lib, score.undefined, value, _UNDEFINED_LOSS)


def _named(layers: Any, side: str) -> Named:
    if hasattr(layers, "shape"):
        if len(layers.shape) > 2:
            raise ValueError(
                f"{side} is one array of shape {tuple(layers.shape)}; write [array] for one layer, "
                "or list(array) for a layer along each step of its first axis"
            )
        return [(side, layers)]
    if not isinstance(layers, Iterable) or isinstance(layers, str):
        raise ValueError(f"{side} must be a list or a dict of arrays, not {type(layers).__name__}")
    items = list(layers.items() if isinstance(layers, Mapping) else enumerate(layers))
    if not items:
        raise ValueError(f"there is nothing to compare: {side} is empty")
    return [(f"{side}[{key!r}]", array) for key, array in items]


def pairwise(
    layers_a: Any,
    layers_b: Any = None,
    measures: str | Iterable[str] = "cka",
    *,
    mask: Array | None = None,
) -> Array:
    """Score every layer of one set against every layer of another, in PyTorch or JAX.

    This is faster than a loop over `compare`: each layer is prepared once, and measures share
    their work.

    Args:
        layers_a, layers_b: Lists or dicts of arrays of one library, each with a row for each
            sample. Without `layers_b`, all pairs of `layers_a` are scored.
        measures: One name or several. `supports` says which ones are here.
        mask: Which rows count: those where it is true, or not 0. With several axes, such as
            batch × tokens, those axes of the inputs are the rows.

    Returns:
        An array of measures × `layers_a` × `layers_b`, with gradients. An undefined score is NaN
        with a gradient of 0.

    Raises:
        ValueError: A name is invalid or not supported; there is no layer or no measure; or the
            layers and the mask differ in their rows, library or device.

    Warns:
        InputWarning: Once, if an input asks for gradients and the measure has none.

    Examples:
        >>> import torch
        >>> from similis import tensors
        >>> layers = [torch.randn(20, width) for width in (3, 5, 8)]
        >>> tensors.pairwise(layers, layers[:2], ["cka", "procrustes"]).shape
        torch.Size([2, 3, 2])
    """
    names = [measures] if isinstance(measures, str) else list(measures)
    if not names:
        raise ValueError("no measure is given")
    first = _named(layers_a, "layers_a")
    second = first if layers_b is None else _named(layers_b, "layers_b")
    lib = library_of(*[array for _, array in first + second])
    call, grids = Call(lib, first, second, mask), []
    for name in names:
        value, undefined, _ = call.score(_plan_for_scores(lib, name, call.arrays))
        scores = _where_defined(lib, undefined, value, math.nan)
        grids.append(lib.xp.broadcast_to(scores, (len(first), len(second))))
    return lib.xp.stack(grids)
