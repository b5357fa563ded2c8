"""The columns that say which stimulus a row answers, or to which trial and step it belongs."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.groups import in_order_of
from similis.inputs.headings import ROLES, Heading, kind_of, role_of
from similis.inputs.input import Input
from similis.inputs.labels import Design, are_distinct, as_column
from similis.results.phrases import quote_some


def how_to_name(role: str) -> str:
    """The keyword and the flag that settle which column has this role."""
    return f"design={{{role!r}: COLUMN}} in load or Representation (--design {role}=COLUMN)"


def headings_of(given: Input, role: str) -> list[str]:
    """The columns that may have this role. One that is called just that rules out the others."""
    found = [name for name in (*given.design, *(given.features or ())) if role_of(name) == role]
    return [role] if role in found else list(dict.fromkeys(found))


def take_column(given: Input, name: str) -> tuple[Input, NDArray[Any]]:
    """A column's values, and the input without it among its features."""
    if name in given.design:
        return given, given.design[name]
    if name not in (features := given.features or []):
        known = quote_some([*given.design, *features], 12) or "none"
        raise ValueError(f"{given} has no column {name!r}; it has {known}")
    place = features.index(name)
    values = dataclasses.replace(given, columns=np.array([place])).matrix()[:, 0]
    columns = np.arange(len(features)) if given.columns is None else given.columns
    return dataclasses.replace(given, columns=columns[columns != place]), values


def with_roles(given: Input, design: Mapping[str, Any]) -> Input:
    """`design` has for each role the name of a column, or else a value for each row."""
    if not isinstance(design, Mapping) or not design.keys() <= ROLES.keys():
        keys = list(design) if isinstance(design, Mapping) else type(design).__name__
        raise ValueError(f"design must be a dict with keys among {list(ROLES)}, not {keys}")
    rows = given.source.shape[0]
    for role, values in design.items():
        if isinstance(values, str):
            given, values = take_column(given, values)
        elif np.shape(values := in_order_of(given.side, values, role)) != (rows,):
            raise ValueError(
                f"the {role} of design needs a value for each of {rows} rows, "
                f"but has shape {np.shape(values)}"
            )
        given = dataclasses.replace(given, design={**given.design, role: as_column(values)})
    return given


def layout_vectors(design: Design, named: tuple[str, ...]) -> list[str]:
    """Those that lay the rows out as repeats or trials, and so are no representations."""
    keys = (name for name in design if role_of(name) in ("stimulus", "trial"))
    if design.keys().isdisjoint(named) and all(are_distinct(design[name]) for name in keys):
        return []
    return [k for k in design if k in named or role_of(k) or kind_of(k) == Heading.GROUPS]
