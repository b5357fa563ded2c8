"""similis list"""

from json import dumps
from typing import Annotated

import typer

import similis
from similis import _core
from similis.cli.options import AsJson
from similis.present.terminal import print_columns


def list_families(
    pattern: Annotated[
        str | None, typer.Argument(help="A glob of ids, such as 'measure/netrep/*'.")
    ] = None,
    json: AsJson = False,
) -> None:
    """List the families and aliases, or ids of the catalog."""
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
        print(dumps({"families": entries}))
        return
    print("Families")
    print_columns([[family.name, family.summary] for family in families], indent="  ")
    print("\nAliases")
    print_columns([list(alias) for family in families for alias in family.aliases], indent="  ")
    print("\n`similis explain NAME` gives a measure's formula, properties and tokens.")


def _list_ids(pattern: str, json: bool) -> None:
    names = {id: _core.find_entry(id, {}).name for id in _core.match(pattern) or [pattern]}
    if json:
        print(dumps({"ids": names}))
    else:
        print_columns([["id", "computes"], *map(list, names.items())])
