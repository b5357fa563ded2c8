"""Writes the files that are derived from the compiled core."""

from pathlib import Path

from nanobind.stubgen import StubGen

import similis
from command_reference import command_reference
from similis import _core
from similis.present.wording import spell_properties

ROOT = Path(__file__).parents[1]

INTRODUCTION = r"""<!-- Generated from the family declarations by `make generated`. -->
# Measures

This page defines every [measure](glossary.md#measure) that similis computes. Measures come in
[families](glossary.md#family). A family has one formula, and [tokens](glossary.md#token) choose
among its variants: `cka-kernel=rbf` is the family `cka` with the token `kernel=rbf`.
[Names](names.md) explains how to write a name. If you do not know which family you need, start
with [Choosing a measure](choosing.md).
"""

GUIDE = r"""## Symbols

A measure compares two [inputs](glossary.md#input), $X$ and $Y$. Each is a matrix with a row for
each of $n$ [samples](glossary.md#sample) and a column for each [feature](glossary.md#feature),
which is also called a unit. $X$ has $p$ columns and $Y$ has $q$.

| symbol | meaning |
|---|---|
| $x_i$, $y_i$ | row $i$ of $X$ and of $Y$ |
| $\bar{X}$ | $X$ after [centring](glossary.md#centring): each column less its mean |
| $H$ | the matrix that centres, so that $HX = \bar{X}$ |
| $K$ | a [kernel](glossary.md#kernel) matrix, which says how alike every two rows are |
| $D$ | an [RDM](glossary.md#rdm), which says how different every two rows are |
| $A^\top$ | the transpose of $A$ |
| $\mathrm{tr}(A)$ | the trace of $A$: the sum of its diagonal |
| $\langle A, B \rangle$ | the sum of the products of matching entries of $A$ and $B$ |
| $\lVert A \rVert$ | the length, or Frobenius norm: the root of the sum of the squared entries |
| $\lVert A \rVert_\ast$ | the nuclear norm: the sum of the singular values of $A$ |
| $\cos(u, v)$ | the cosine of the angle between two vectors |

The singular value decomposition (SVD) splits a matrix into perpendicular directions, its singular
vectors. Each has a singular value, which says how far the matrix extends along it. The rank is the
number of those that are not 0. On this page a rotation may include a reflection.

A cost such as O(n²p) says how the time or memory grows: here, twice the rows take four times as
much.

## Scorings

Some formulas define a number $s$, which is 1 for inputs that match perfectly. A last token, the
[scoring](glossary.md#scoring), says what you get: `score` is $s$ itself, and `distance=angular`
is the angle $\arccos s$. The two Euclidean scorings also use a size of each input, $a$ for $X$ and
$b$ for $Y$. `distance=euclidean` is the distance between two vectors of those lengths, at that
angle:

$$
\sqrt{a^2 + b^2 - 2 a b \cdot s}
$$

## Properties

A measure's properties depend on its tokens, so each family has a table of some example names.
`similis explain NAME` gives the same facts for any name.

| column | meaning |
|---|---|
| range | the bounds of the value |
| direction | whether a higher or a lower value means that the inputs are more alike |
| symmetric | whether swapping $X$ and $Y$ leaves the value as it is |
| metric | whether it obeys the triangle inequality, as a [metric](glossary.md#metric) does |
| ignores | its [invariances](glossary.md#invariance): the changes of $X$ that do not move it |
| tensors | what [`similis.tensors`](tensors.md) gives of it in PyTorch and JAX |

A metric may still put two different inputs 0 apart. With the token `reverse`, "ignores" lists
changes of $Y$. Where the notes call a score [undefined](glossary.md#undefined-score), it is NaN.

## Tokens of every family

`prep` prepares both inputs before they are compared. Join several steps with `+`, as in
`prep=center+unit_norm`; they apply in that order.
"""


def table(header: list[str], lines: list[list[str]]) -> str:
    rows = [header, ["---"] * len(header), *lines]
    return "".join("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |\n" for row in rows)


def token_table(tokens: list[_core.TokenDescription]) -> str:
    lines = [[f"`{t.spelling}`" + " (default)" * t.is_default, t.meaning] for t in tokens]
    return table(["token", "meaning"], lines)


def family_section(family: similis.FamilyDescription) -> list[str]:
    source = f" Source: {family.source}." if family.source else ""
    parts = [f"## {family.name}\n", f"{family.summary}.\n"]
    parts += [f"$$\n{e.latex}\n$$\n\n{e.explanation}\n" for e in family.equations]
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
        GUIDE,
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
