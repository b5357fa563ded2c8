"""similis identify"""

import dataclasses
from json import dumps
from typing import Annotated, Any

import typer

import similis
from similis.cli.options import AsJson
from similis.cli.user_code import load_function


def identify(
    function: Annotated[
        str, typer.Argument(help="FILE.py:FUNCTION or MODULE:FUNCTION. It is run.")
    ],
    expect: Annotated[
        str | None, typer.Option(help="Only check it against this name; exit with 1 if it departs.")
    ] = None,
    tolerance: Annotated[float, typer.Option(help="The largest error of a match.")] = 1e-4,
    json: AsJson = False,
) -> None:
    """Name the measure that a function really computes."""
    if expect is not None:
        check = similis.validate(load_function(function), expect, tolerance=tolerance)
        print(dumps(_as_dict(check)) if json else check)
        raise typer.Exit(0 if check.ok else 1)
    found = similis.identify(load_function(function), tolerance=tolerance)
    lists = {"matches": list(map(_as_dict, found)), "nearest": list(map(_as_dict, found.nearest))}
    print(dumps(lists | {"failures": found.failures}) if json else found)


def _as_dict(result: "similis.Match | similis.Validation") -> dict[str, Any]:
    return dataclasses.asdict(result) | {"departures": list(map(str, result.departures))}
