"""similis explain"""

import dataclasses
import shutil
import textwrap
from typing import Annotated

import typer

import similis
from similis import _core
from similis.cli.options import AsJson
from similis.present.terminal import print_json
from similis.present.wording import spell_properties

_FIELDS = ("name", "family", "summary", "formula", "terms", "direction", "symmetric", "metric")


def explain(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="A measure's name or alias, in any spelling, or an id of the catalog.",
        ),
    ],
    json: AsJson = False,
) -> None:
    """Say exactly which number a measure's name means.

    It prints the full name with every default spelled out, the formula, the range, whether higher
    or lower is closer, the changes of an input that the measure ignores, and the paper that it
    comes from. Then it lists the packages that compute the same number, and the tokens: the parts,
    such as `hsic=song`, that you can add to the name to choose a variant.

    It fails if the name is unknown, and then suggests a near one if there is any.

    Examples:
        # What does plain "cka" stand for?
        similis explain cka

        # A name with parentheses needs quotes
        similis explain "cka-kernel=(rbf-sigma=2)"
    """
    measure = similis.describe(name)
    entry = _core.find_entry(name, {}) if "/" in name else None
    packages = _package_facts(measure.name)
    if json:
        fields = {key: getattr(measure, key) for key in (*_FIELDS, "invariances", "source")}
        fields["range"] = measure.range
        fields["tensors"] = dataclasses.asdict(measure.tensors)
        print_json(fields | {"packages": packages} | (_entry_facts(entry) if entry else {}))
        return
    print(f"{measure.name}\n{measure.summary}\n")
    family = next((f for f in similis.families() if f.name == measure.family), None)
    facts = [
        *(_entry_facts(entry).items() if entry else []),
        ("formula", measure.formula),
        *(("", term) for term in measure.terms),
        *spell_properties(measure).items(),
        ("tensors", measure.tensors.reason or str(measure.tensors)),
        ("notes", family.notes if family else ""),
        ("source", measure.source),
    ]
    _print_entries([fact for fact in facts if fact[1]])
    if packages:
        print("\nPackages that compute it")
        _print_entries([(p["package"], _spell_package(p)) for p in packages])
    if family:
        print(f"\nTokens of {family.name} (* marks a default)")
        tokens = family.tokens + _core.common_tokens()
        _print_entries([(t.spelling + "*" * t.is_default, t.meaning) for t in tokens])


def _spell_chain(entry: _core.Entry) -> str:
    if not entry.derived:
        return ""
    chain = _core.derivation_of(entry.id)
    if chain is None:
        return "from the package's building blocks"
    steps = "; then ".join(step.rule for step in chain.steps) or "the same number"
    return f"from {chain.source.split('/', 2)[-1]}: {steps}"


def _entry_facts(entry: _core.Entry) -> dict[str, str]:
    return {
        "id": entry.id,
        "known as": entry.native,
        "derived": _spell_chain(entry),
        "caution": entry.note,
    }


def _package_facts(name: str) -> list[dict[str, str]]:
    """For each package its own measure, or else a derived one."""
    entries = sorted(_core.implementations(name), key=lambda entry: entry.derived, reverse=True)
    chosen = {entry.package: entry for entry in entries}
    facts = [
        {"package": p.name, "citation": p.citation, "code": p.code, "paper": p.paper}
        | _entry_facts(chosen[p.name])
        for p in _core.packages()
        if p.name in chosen
    ]
    return sorted(facts, key=lambda package: bool(package["derived"]))


def _spell_package(facts: dict[str, str]) -> str:
    how = (
        f"derived {facts['derived']}"
        if facts["derived"]
        else f"as {facts['known as'] or facts['id']}"
    )
    return f"{how} ({', '.join(filter(None, [facts['citation'], facts['code'], facts['paper']]))})"


def _print_entries(entries: list[tuple[str, str]]) -> None:
    indent = 4 + max(len(key) for key, _ in entries)
    width = max(indent + 40, min(shutil.get_terminal_size().columns, 110))
    for key, text in entries:
        first = f"  {key}".ljust(indent)
        print(
            textwrap.fill(
                text,
                width,
                initial_indent=first,
                subsequent_indent=" " * indent,
                break_on_hyphens=False,
                break_long_words=False,
            )
        )
