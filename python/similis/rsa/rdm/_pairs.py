"""RDMs from a long table, which has a line for each pair of conditions."""

import itertools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.headings import Heading, kind_of, plain
from similis.inputs.labels import Labels, are_whole, is_text, near_twins
from similis.inputs.table import Content, Table, TableOptions
from similis.results.phrases import option
from similis.rsa.rdm._layout import place_of_pair
from similis.rsa.rdm._rdms import RDMs
from similis.rsa.rdm._stored_arrays import build

_MOST_COLUMNS = 40  # a wider table is no list of pairs
_SIDES = r"\d+|a|b|i|j|x|y|row|col|column|first|second|left|right|from|to|source|target"
_SIDE = re.compile(rf"\b({_SIDES})\b|(?<=[a-z])\d+$")
_DISTANCE = re.compile(r"(.* )?(distance|dist|dissimilarity|dissim|rdm)s?|value|d")
_SIMILARITY = re.compile(r"(.* )?(similarity|sim|correlation|corr|relatedness)s?|r")


def _texts(table: Table, column: int) -> list[str]:
    return Labels(table.as_typed(column)).texts


def _stem(heading: str) -> str | None:
    """What item1 and item2, or `from` and `to`, have in common."""
    stem, count = _SIDE.subn("", plain(heading))
    return stem.strip() if count else None


def _is_matrix(table: Table) -> bool:
    """Its conditions may be called a and b, and its entries be whole numbers."""
    rows, numeric = len(table.cells), table.holding(Content.NUMBERS)
    is_square = len(numeric) - rows in (0, 1)
    return is_square and not np.nan_to_num(table.numbers(numeric[-rows:]).diagonal()).any()


def _are_sides(table: Table, columns: tuple[int, int], stems: list[str | None]) -> bool:
    """Columns of numbers could be RDMs' entries, so their headings or all pairs must vouch."""
    a, b = (_texts(table, k) for k in columns)
    items, first, second = {*a, *b}, *(stems[k] for k in columns)
    if first is not None and first == second and stems.count(first) == 2:
        return True
    pairs = {frozenset(pair) for pair in zip(a, b, strict=True) if pair[0] != pair[1]}
    if all(is_text(table.values(k)) for k in columns):
        return 2 * len(set(a) & set(b)) >= len(items) - 2 and len(pairs) >= len(items) > 2
    return len(items) > 3 and 2 * len(pairs) == len(items) * (len(items) - 1)


def find_sides(table: Table, options: TableOptions) -> tuple[int, int] | None:
    """The two columns that name each pair, if the table is a list of pairs."""
    if options.label_columns:
        named = [table.find(name) for name in options.label_columns]
        return (named[0], named[1]) if len(named) == 2 else None
    if not 3 <= len(table.headings) <= _MOST_COLUMNS or _is_matrix(table):
        return None
    stems = [_stem(heading) for heading in table.headings]
    texts = [k for k in table.holding(Content.TEXT) if k not in table.faults]
    whole = [k for k in table.holding(Content.NUMBERS) if are_whole(table.values(k))]
    candidates = itertools.chain(*(itertools.combinations(k, 2) for k in (texts, whole)))
    return next((columns for columns in candidates if _are_sides(table, columns, stems)), None)


def _value_columns(table: Table, sides: tuple[int, int], options: TableOptions) -> list[int]:
    if options.columns is not None:
        return table.select(options.columns)
    rest = [k for k in sorted([*table.holding(Content.NUMBERS), *table.faults]) if k not in sides]
    found = [k for k in rest if _DISTANCE.fullmatch(plain(table.headings[k]))] or [
        k
        for k in rest
        if len(rest) == 1
        or (kind_of(table.headings[k]) == Heading.OTHER and (k or table.headings[k]))
    ]
    if len(found) != 1:
        choice = option("columns", table.name((found or rest or sides)[0]))
        raise ValueError(f"it lists pairs; say which column has their distances, as in {choice}")
    if _SIMILARITY.fullmatch(plain(table.headings[found[0]])):
        raise ValueError(
            f"{table.spell(found)} looks like similarities; convert them to dissimilarities, such "
            f"as 1 − r, or insist with {option('columns', table.name(found[0]))}"
        )
    return found


def _check_names(pairs: list[tuple[str, str]]) -> None:
    if half := next((pair for pair in pairs if "" in pair), None):
        raise ValueError(f"each line must name two conditions, but one has only {''.join(half)!r}")
    listed = set(map(frozenset, pairs))
    for a, b in near_twins(itertools.chain(*pairs)):
        if frozenset((a, b)) not in listed:
            raise ValueError(f"it has both {a!r} and {b!r}, but not their pair; spell them alike")


def _conditions(a: list[str], b: list[str]) -> list[str]:
    """In the order of the matrix, whichever triangle was listed."""
    return list(dict.fromkeys(a + b if a.count(a[0]) >= b.count(b[0]) else b + a))


def _rdm_of_each_line(
    table: Table, pairs: list[Any], used: list[int]
) -> tuple[int | None, list[str]]:
    """The column, such as the subject's, that tells apart the lines of one pair."""
    if len(set(pairs)) < len(pairs):
        columns = [k for k in range(len(table.headings)) if k not in used]
        for column in sorted(columns, key=lambda k: table.content(k) != Content.TEXT):
            names = _texts(table, column)
            is_grouping = 2 * len(set(names)) <= len(names)
            if is_grouping and len(set(zip(names, pairs, strict=True))) == len(pairs):
                return column, names
    return None, [""] * len(pairs)


def _fill(places: NDArray[np.intp], values: NDArray[Any], size: int, pairs: list[Any]) -> Any:
    """`places` is −1 for a condition paired with itself."""
    tolerance = 1e-5 * np.abs(values[np.isfinite(values)]).max(initial=0)
    entries = np.full(size + 1, np.nan)
    present = ~np.isnan(values)
    entries[places[present]] = values[present]
    entries[-1] = 0
    if (differs := np.abs(entries[places] - values) > tolerance).any():
        row = int(differs.argmax())
        raise ValueError(
            f"it gives the pair {pairs[row]} both {values[row]:g} and {entries[places[row]]:g}"
            if places[row] >= 0
            else f"it gives {pairs[row][0]!r} a distance of {values[row]:g} from itself"
        )
    return entries[:-1]


def from_pairs(
    table: Table, sides: tuple[int, int], options: TableOptions, name: str, notes: list[str]
) -> RDMs:
    """A pair may be listed in either order or in both. One that is not listed is missing."""
    a, b = (_texts(table, column) for column in sides)
    pairs = list(zip(a, b, strict=True))
    _check_names(pairs)
    columns, conditions = _value_columns(table, sides, options), _conditions(a, b)
    n = len(conditions)
    grouping, owners = _rdm_of_each_line(table, pairs, [*sides, *columns])
    groups = {owner: k for k, owner in enumerate(dict.fromkeys(owners))}
    positions = {condition: k for k, condition in enumerate(conditions)}
    i, j = np.sort([[positions[label] for label in side] for side in (a, b)], axis=0)
    count = n * (n - 1) // 2
    places = np.array([groups[k] for k in owners]) * count + place_of_pair(i, j, n)
    stacks = [
        _fill(
            np.where(i == j, -1, places), table.numbers([k])[:, 0] * 1.0, len(groups) * count, pairs
        )
        for k in columns
    ]
    vectors = np.concatenate(stacks).reshape(-1, count)
    if not options.label_columns or options.columns is None:
        each = (
            "" if grouping is None else f", with an RDM for each value of {table.spell([grouping])}"
        )
        roles = f"{table.spell(sides)} name the pairs, and {table.spell(columns)} has distances"
        notes.append(roles + each)
    if missing := int(np.isnan(vectors).sum()):
        notes.append(f"{missing} of its {vectors.size} pairs are missing")
    headings = [table.headings[k] for k in columns] if len(columns) > 1 else [""]
    names = [" ".join(filter(None, parts)) or name for parts in itertools.product(headings, groups)]
    return build(vectors, names, None if options.labels is False else conditions)
