"""The one matching of labels: where the rows of one side lie in another."""

import collections
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.headings import plain
from similis.inputs.labels import Labellings, Labels, Trust
from similis.results.phrases import quote_some
from similis.results.warnings import InputWarning, warn

Positions = NDArray[np.intp]


class Side(NamedTuple):
    """`name` is how messages speak of it."""

    name: str
    labellings: Labellings


class Terms(NamedTuple):
    """What is matched, and the options that a message offers."""

    things: str
    to_drop: str
    to_ignore: str


class Pairing(NamedTuple):
    """For each row of the first side its position in the second, or −1 if that lacks it.

    `positions` is None if the labels say nothing, so that rows are paired as they come.
    `unshared` has the labels that only one side has.
    """

    positions: Positions | None = None
    note: str = ""
    unshared: tuple[str, ...] = ()

    @property
    def is_in_order(self) -> bool:
        return self.positions is None or np.array_equal(
            self.positions, np.arange(len(self.positions))
        )

    def keeps(self, count: int) -> bool:
        """Whether the second side, of this many rows, stays as it is."""
        return self.positions is None or (self.is_in_order and len(self.positions) == count)


def say_pairings(pairings: Iterable[Pairing]) -> None:
    """One warning for all."""
    if notes := [pairing.note for pairing in pairings if pairing.note]:
        warn(notes[0] + f" (likewise for {len(notes) - 1} more)" * (len(notes) > 1), InputWarning)


class _RepeatedLabelError(ValueError):
    pass


def _as_typed(label: str) -> str:
    """Without what differs between people and programs: case, accents' encoding, 007 and 7.0."""
    label = unicodedata.normalize("NFC", label).strip().casefold()
    return re.sub(r"^0*(\d+?)(\.0*)?$", r"\1", label)


def _without_suffix(label: str) -> str:
    """The picture stimuli/cat.png is the condition cat."""
    return _as_typed(re.sub(r"^(?:.*[/\\])?([^/\\]+)\.[A-Za-z]\w{1,3}$", r"\1", label))


_SPELLINGS: tuple[Callable[[str], str], ...] = (_as_typed, _without_suffix)


def _keys(first: Labels, second: Labels) -> tuple[list[str], list[str]]:
    """The labels in the spelling under which most agree, and no two of one side become one."""
    best = first.texts, second.texts
    counts = [len(set(side)) for side in best]
    for spell in _SPELLINGS:
        shared = len(set(best[0]) & set(best[1]))
        if shared == min(counts):
            break
        a, b = (list(map(spell, labels.texts)) for labels in (first, second))
        if [len(set(a)), len(set(b))] == counts and len(set(a) & set(b)) > shared:
            best = a, b
    return best


def _only_in(labels: Labels, keys: list[str], others: list[str]) -> list[str]:
    present = set(others)
    return [text for text, key in zip(labels.texts, keys, strict=True) if key not in present]


def _pair(
    sides: tuple[Side, Side], first: Labels, second: Labels, terms: Terms, may_drop: bool
) -> Pairing:
    """By one labelling of each side."""
    trust = min(first.trust, second.trust)
    are_unlike = plain(first.name) != plain(second.name)
    if are_unlike and any(k.trust == Trust.HINT and k.name for k in (first, second)):
        return Pairing()
    if np.array_equal(first.values, second.values):
        return Pairing(np.arange(len(first.values)) if trust > Trust.ROW_NUMBERS else None)
    starts = [labels.counts_from for labels in (first, second)]
    if None not in starts and (starts[0] != starts[1] or trust < Trust.LIKELY):
        return Pairing()  # row numbers, such as pandas' from 0 and R's from 1
    if trust < Trust.LIKELY and len(first.values) != len(second.values):
        return Pairing()
    a, b = _keys(first, second) if trust >= Trust.LIKELY else (first.texts, second.texts)
    if a == b:
        return Pairing(np.arange(len(a)))
    extra = _only_in(first, a, b), _only_in(second, b, a)
    if len(extra[0]) == len(a) or (trust < Trust.LIKELY and any(extra)):
        return Pairing()
    names = sides[0].name, sides[1].name
    if trust == Trust.ROW_NUMBERS:
        return Pairing(
            note=f"{terms.things} are paired by position, although {names[0]} and {names[1]} "
            "number them in different orders; to match by those numbers, name each index, as "
            ".rename_axis('id') does"
        )
    start = f"{terms.things} are matched by label, but"
    for name, labels, keys in zip(names, (first, second), (a, b), strict=True):
        if len(set(keys)) < len(keys):
            repeated = (k for k, count in collections.Counter(labels.texts).items() if count > 1)
            raise _RepeatedLabelError(
                f"{start} {name} repeats {quote_some(repeated)}, in another order than the other "
                f"side; {terms.to_ignore}"
            )
    # Row numbers that overlap only in part are offset, so dropping the rest would pair wrong rows.
    are_offset = starts != [None, None] and all(extra)
    if any(extra) and (are_offset or not may_drop):
        gaps = zip(names[::-1], extra, strict=True)
        lacks = " and ".join(f"{name} lacks {quote_some(gap)}" for name, gap in gaps if gap)
        remedies = [terms.to_drop] * (not are_offset) + [terms.to_ignore]
        raise ValueError(f"{start} {lacks}; {'; '.join(filter(None, remedies))}")
    places = {key: k for k, key in enumerate(b)}
    positions = np.array([places.get(key, -1) for key in a], np.intp)
    is_reordered = bool((np.diff(positions[positions >= 0]) < 0).any())
    note = f"{terms.things} are matched by label: {names[1]} has another order than {names[0]}"
    return Pairing(positions, note if is_reordered else "", (*extra[0], *extra[1]))


def _unrelated(first: Side, second: Side, terms: Terms) -> Pairing:
    a, b = first.labellings[0], second.labellings[0]
    trust = min(a.trust, b.trust)
    if trust < Trust.LIKELY or a.counts_from is not None or b.counts_from is not None:
        return Pairing()
    facts = (
        f"no label is shared: {first.name} has {quote_some(a.texts, 3)}, and {second.name} has "
        f"{quote_some(b.texts, 3)}"
    )
    if trust == Trust.CERTAIN:
        raise ValueError(f"{terms.things} are matched by label, but {facts}; {terms.to_ignore}")
    return Pairing(note=f"{terms.things} are paired by position, since {facts}")


def pair(first: Side, second: Side, terms: Terms, may_drop: bool = False) -> Pairing:
    """By the best labellings that have a label in common.

    Raises:
        ValueError: Labels repeat, or some are on one side only and `may_drop` is not set.
    """
    if not first.labellings or not second.labellings:
        return Pairing()
    repeated: _RepeatedLabelError | None = None
    for a, b in itertools.product(first.labellings, second.labellings):
        try:
            found = _pair((first, second), a, b, terms, may_drop)
        except _RepeatedLabelError as error:
            repeated = repeated or error
            continue
        # Repeated labels in different orders are settled only by others that reorder the rows too.
        if (found.note or found.positions is not None) and not (repeated and found.is_in_order):
            return found
    if repeated:
        raise ValueError(*repeated.args)
    return _unrelated(first, second, terms)
