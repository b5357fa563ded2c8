"""Writes the files that are derived from the compiled core."""

from pathlib import Path

from nanobind.stubgen import StubGen

import similis
from command_reference import command_reference
from similis import _core
from similis.present.wording import spell_properties

ROOT = Path(__file__).parents[1]

INTRODUCTION = """\
<!-- Generated from the family declarations by `make generated`. -->
# Measures

X is n × p and Y is n × q, with rows xᵢ and yᵢ. K is a kernel matrix, H = I − 11ᵀ/n, and ⟨·,·⟩ and
‖·‖ are the Frobenius product and norm. X̄ has centred columns, and ‖·‖_* is the sum of the singular
values. [Names](names.md) has the grammar, and [Choosing a measure](choosing.md) compares the
families. Range, direction and invariances depend on the tokens: `similis explain NAME` gives them
for any name. "Metric" means the triangle inequality; different inputs may be 0 apart. "Ignores"
lists changes of X, or of Y under `reverse`. "Rotation" includes reflection. "Tensors" is what
[`similis.tensors`](tensors.md) gives of the name in PyTorch and JAX.
"""


def table(header: list[str], lines: list[list[str]]) -> str:
    rows = [header, ["---"] * len(header), *lines]
    return "".join("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |\n" for row in rows)


def token_table(tokens: list[_core.TokenDescription]) -> str:
    lines = [[f"`{t.spelling}`" + " (default)" * t.is_default, t.meaning] for t in tokens]
    return table(["token", "meaning"], lines)


def family_section(family: similis.FamilyDescription) -> list[str]:
    source = f" Source: {family.source}." if family.source else ""
    parts = [f"## {family.name}\n", f"{family.summary}.\n", f"    {family.formula}\n"]
    parts.append(family.notes + source + "\n")
    if family.tokens:
        parts.append(token_table(family.tokens))
    properties = {
        measure.name: spell_properties(measure) | {"tensors": str(measure.tensors)}
        for measure in map(similis.describe, family.examples)
    }
    header = ["example", *properties[family.examples[0]]]
    parts.append(table(header, [[f"`{name}`", *p.values()] for name, p in properties.items()]))
    if family.aliases:
        parts.append(table(["alias", "name"], [[f"`{a}`", f"`{b}`"] for a, b in family.aliases]))
    return parts


def measure_reference() -> str:
    families = similis.families()
    parts = [
        INTRODUCTION,
        table(["family", "what it is"], [[f"[{f.name}](#{f.name})", f.summary] for f in families]),
        "Every family takes these tokens. Join steps of `prep` with `+`; they apply in order.\n",
        token_table(_core.common_tokens()),
    ]
    return "\n".join(parts + [part for family in families for part in family_section(family)])


def stubs() -> str:
    generator = StubGen(_core)
    generator.put(_core)
    return str(generator.get())


def generated_files() -> dict[Path, str]:
    return {
        ROOT / "docs/measures.md": measure_reference(),
        ROOT / "docs/commands.md": command_reference(),
        ROOT / "python/similis/_core.pyi": stubs(),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
