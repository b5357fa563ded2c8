"""similis list"""

from typing import Annotated

import typer

import similis
from similis import _core
from similis.cli.options import AsJson
from similis.present.terminal import print_columns, print_json


def list_families(
    pattern: Annotated[
        str | None,
        typer.Argument(
            metavar="GLOB",
            help="List the ids of the catalog that fit this pattern, such as `'measure/netrep/*'`.",
        ),
    ] = None,
    json: AsJson = False,
) -> None:
    """List the measures that there are.

    Without an argument, it prints each family of measures with a line on what it is. Then come the
    aliases, which are short names for common variants.

    With a glob, it prints ids of the catalog. An id stands for a measure as one research package
    computes it, and beside it is the name of that measure in similis. It fails if no id fits.

    Examples:
        # All families and aliases
        similis list

        # The measures of the package netrep
        similis list "measure/netrep/*"
    """
    if pattern is not None:
        _list_ids(pattern, json)
        return
    families = similis.families()
    if json:
        entries = [
            {
                "name": f.name,
                "summary": f.summary,
                "aliases": dict(f.aliases),
                "examples": f.examples,
            }
            for f in families
        ]
        print_json({"families": entries})
        return
    print("Families")
    print_columns([[family.name, family.summary] for family in families], indent="  ")
    print("\nAliases")
    print_columns([list(alias) for family in families for alias in family.aliases], indent="  ")
    print("\n`similis explain NAME` gives a measure's formula, properties and tokens.")


def _list_ids(pattern: str, json: bool) -> None:
    names = {id: _core.find_entry(id, {}).name for id in _core.match(pattern) or [pattern]}
    if json:
        print_json({"ids": names})
    else:
        print_columns([["id", "computes"], *map(list, names.items())])
