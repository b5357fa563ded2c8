"""For `torch.compile` alone, since importing the compiler takes seconds."""

from collections.abc import Callable
from typing import Any

import torch
from torch.fx.experimental.symbolic_shapes import guard_scalar

from similis.tensors._libraries.library import Constant


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _call(function: Callable[..., Constant], *arguments: Any) -> Constant:
    return function(*arguments)


def call_outside_graph(function: Callable[..., Constant], *arguments: Any) -> Constant:
    """The result becomes a constant of the graph, which then holds for these sizes only."""
    fixed = [guard_scalar(given) if isinstance(given, int) else given for given in arguments]
    result: Constant = _call(function, *fixed)
    return result
