"""similis identify"""

import dataclasses
from typing import Annotated, Any

import typer

import similis
from similis.cli.options import AsJson
from similis.cli.user_code import load_function
from similis.present.terminal import print_json


def identify(
    function: Annotated[
        str,
        typer.Argument(
            metavar="FUNCTION",
            help="A Python function that takes two matrices and returns a number, as "
            "`FILE.py:NAME` or `MODULE:NAME`.",
        ),
    ],
    expect: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Do not search. Only check the function against this measure, and exit with "
            "status 1 if they differ.",
        ),
    ] = None,
    tolerance: Annotated[
        float, typer.Option(metavar="ERROR", help="The largest error that still counts as a match.")
    ] = 1e-4,
    json: AsJson = False,
) -> None:
    """Find out which measure a Python function computes.

    It calls the function on test matrices, and searches for the measures that give the same
    numbers. This runs the file's code, so use it only on code that you trust.

    It prints the names that match, best first, and any kind of input on which the function departs
    from them. If none matches, it prints the nearest names.

    It fails if the file cannot be run, or has no such function.

    Examples:
        # What does the function "similarity" in paper.py compute?
        similis identify paper.py:similarity

        # Check that it is linear CKA
        similis identify paper.py:similarity --expect cka
    """
    if expect is not None:
        check = similis.validate(load_function(function), expect, tolerance=tolerance)
        if json:
            print_json(_as_dict(check))
        else:
            print(check)
        raise typer.Exit(0 if check.ok else 1)
    found = similis.identify(load_function(function), tolerance=tolerance)
    lists = {"matches": list(map(_as_dict, found)), "nearest": list(map(_as_dict, found.nearest))}
    if json:
        print_json(lists | {"failures": found.failures})
    else:
        print(found)


def _as_dict(result: "similis.Match | similis.Validation") -> dict[str, Any]:
    return dataclasses.asdict(result) | {"departures": list(map(str, result.departures))}
