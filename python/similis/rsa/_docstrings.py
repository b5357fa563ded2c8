"""Putting text that many docstrings share into each of them."""

import re
import textwrap
from collections.abc import Callable, Mapping
from typing import TypeVar

_Function = TypeVar("_Function", bound=Callable[..., object])

_PLACEHOLDER = re.compile(r"^( *)\{([\w, ]+)\}$", re.MULTILINE)


def filling(texts: Mapping[str, str]) -> Callable[[_Function], _Function]:
    """A decorator that puts the texts of a and b in place of a docstring's line `{a, b}`."""

    def expand(line: re.Match[str]) -> str:
        entries = (texts[key].strip() for key in line[2].split(", "))
        return textwrap.indent("\n".join(entries), line[1])

    def fill(function: _Function) -> _Function:
        function.__doc__ = function.__doc__ and _PLACEHOLDER.sub(expand, function.__doc__)
        return function

    return fill
