"""similis list"""

from json import dumps

import similis
from similis.cli.options import AsJson
from similis.cli.output import print_columns


def list_families(json: AsJson = False) -> None:
    """List the families of measures and their aliases."""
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
