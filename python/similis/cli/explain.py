"""similis explain"""

import math
import shutil
import textwrap
from json import dumps
from typing import Annotated

import typer

import similis
from similis import _core
from similis._wording import spell_properties
from similis.cli.options import AsJson

_FIELDS = ("name", "family", "summary", "formula", "terms", "direction", "symmetric", "metric")


def explain(
    name: Annotated[str, typer.Argument(help="A measure's name or alias, in any spelling.")],
    json: AsJson = False,
) -> None:
    """Say exactly which number a name means."""
    measure = similis.describe(name)
    if json:
        fields = {key: getattr(measure, key) for key in (*_FIELDS, "invariances", "source")}
        print(dumps(fields | {"range": [b if math.isfinite(b) else None for b in measure.range]}))
        return
    family = next(family for family in similis.families() if family.name == measure.family)
    print(f"{measure.name}\n{measure.summary}\n")
    facts = [
        ("formula", measure.formula),
        *(("", term) for term in measure.terms),
        *spell_properties(measure).items(),
        ("notes", family.notes),
    ]
    _print_entries(facts + ([("source", measure.source)] if measure.source else []))
    print(f"\nTokens of {family.name} (* marks a default)")
    tokens = family.tokens + _core.common_tokens()
    _print_entries([(t.spelling + "*" * t.is_default, t.meaning) for t in tokens])


def _print_entries(entries: list[tuple[str, str]]) -> None:
    indent = 4 + max(len(key) for key, _ in entries)
    width = max(indent + 40, min(shutil.get_terminal_size().columns, 110))
    for key, text in entries:
        first = f"  {key}".ljust(indent)
        print(textwrap.TextWrapper(width, first, " " * indent, break_on_hyphens=False).fill(text))
