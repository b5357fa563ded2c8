"""The sections of a docstring that several near-identical functions have in common."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])


def shared_sections(arguments: Mapping[str, str], others: str) -> Callable[[_Function], _Function]:
    """A decorator that puts `Args:`, for the function's own, and `others` before its examples."""

    def complete(function: _Function) -> _Function:
        if function.__doc__:  # `python -OO` removes it
            own, title, examples = inspect.cleandoc(function.__doc__).partition("Examples:\n")
            entries = (
                textwrap.fill(
                    f"{name}: {arguments[name]}",
                    96,
                    initial_indent=" " * 4,
                    subsequent_indent=" " * 8,
                    break_on_hyphens=False,
                )
                for name in inspect.signature(function).parameters
            )
            listed = "\n".join(["Args:", *entries])
            function.__doc__ = f"{own}{listed}\n\n{inspect.cleandoc(others)}\n\n{title}{examples}"
        return function

    return complete
