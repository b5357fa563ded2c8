"""Ways to show, above a row of bars, which of them differ."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

_MOST_CLIQUES = 500
_ARROW_REACH = 0.3
_MARKS: dict[str, dict[str, Any]] = {
    "dot": {"marker": "o", "ms": 4},
    "ring": {"marker": "o", "ms": 4.5, "mfc": "white"},
    "tick": {"marker": "|", "ms": 4},
    "feather": {"marker": 3, "ms": 3.5},
    "left": {"marker": "<", "ms": 4},
    "right": {"marker": ">", "ms": 4},
}


@dataclasses.dataclass(frozen=True)
class Outcomes:
    """Tables of bars × bars. A pair that could not be tested is in none of them."""

    differ: Mask
    alike: Mask
    beats: Mask


# A line through the bars that it names, each with the kind of its mark, from left to right.
Stroke = dict[int, str]


def _pairs(table: Mask) -> list[tuple[int, int]]:
    """The nearest first."""
    pairs = [(int(a), int(b)) for a, b in np.argwhere(np.triu(table, 1))]
    return sorted(pairs, key=lambda pair: pair[1] - pair[0])


def _arrows(outcomes: Outcomes) -> Iterator[Stroke]:
    """An arrowhead stands for its bar and all beyond it, so one stroke covers many pairs."""
    last = len(outcomes.differ) - 1
    pairs, unsaid = _pairs(outcomes.differ), outcomes.differ.copy()
    for leftward, rightward in itertools.product((True, False), repeat=2):
        for a, b in pairs:
            block = np.s_[0 if leftward else a : a + 1, b : None if rightward else b + 1]
            if outcomes.differ[block].all() and unsaid[block].any():
                unsaid[block] = False
                yield {
                    a: "left" if leftward and a > 0 else "dot",
                    b: "right" if rightward and b < last else "dot",
                }


def _wings(outcomes: Outcomes) -> Iterator[Stroke]:
    for a, row in reversed(list(enumerate(outcomes.beats))):
        if row.any():
            yield {b: "dot" if b == a else "feather" for b in range(len(row)) if b == a or row[b]}


def _maximal_cliques(
    links: list[set[int]], members: set[int], open_to: set[int], done: set[int]
) -> Iterator[set[int]]:
    """Bron and Kerbosch's search, with a pivot."""
    if not open_to | done:
        yield members
        return
    pivot = max(open_to | done, key=lambda k: len(open_to & links[k]))
    for k in sorted(open_to - links[pivot]):
        yield from _maximal_cliques(links, members | {k}, open_to & links[k], done & links[k])
        open_to, done = open_to - {k}, done | {k}


def _cliques(outcomes: Outcomes) -> Iterator[Stroke]:
    links = [set(np.flatnonzero(row).tolist()) - {k} for k, row in enumerate(outcomes.alike)]
    search = _maximal_cliques(links, set(), set(range(len(links))), set())
    found = list(itertools.islice(search, _MOST_CLIQUES + 1))
    if len(found) > _MOST_CLIQUES:
        raise ValueError(
            f"the models form over {_MOST_CLIQUES} cliques; show 'golan' wings instead"
        )
    return (dict.fromkeys(members, "ring") for members in sorted(map(sorted, found)) if members[1:])


@dataclasses.dataclass(frozen=True)
class PairStyle:
    strokes: Callable[[Outcomes], Iterator[Stroke]]
    meaning: str
    sample: str
    colour: str = "0.15"

    def key(self) -> tuple[Line2D, str]:
        return Line2D([], [], color=self.colour, lw=0.9, **_MARKS[self.sample]), self.meaning


PAIR_STYLES = {
    "arrows": PairStyle(_arrows, "the ends differ; an arrow\nincludes all bars beyond", "right"),
    "nili": PairStyle(
        lambda found: (dict.fromkeys(pair, "tick") for pair in _pairs(found.differ)),
        "the ends differ",
        "tick",
    ),
    "nili2": PairStyle(
        lambda found: (dict.fromkeys(pair, "tick") for pair in _pairs(found.alike)),
        "no significant difference",
        "tick",
        "0.55",
    ),
    "golan": PairStyle(_wings, "better than the ticked", "dot"),
    "cliques": PairStyle(_cliques, "no significant difference", "ring"),
}


def pack_rows(strokes: Iterator[Stroke]) -> list[list[Stroke]]:
    """Each goes into the lowest row in which it meets no other."""
    rows: list[tuple[set[int], list[Stroke]]] = []
    for stroke in strokes:
        span = set(range(min(stroke), max(stroke) + 1))
        if (row := next((row for row in rows if row[0].isdisjoint(span)), None)) is None:
            rows.append(row := (set(), []))
        row[0].update(span)
        row[1].append(stroke)
    return [members for _, members in rows]


def draw_rows(axes: Axes, rows: list[list[Stroke]], colour: str, room: float) -> None:
    """`room` is the height of the axes in rows of the usual size. More rows are drawn finer."""
    scale = max(0.4, min(1, room / max(len(rows), 1)))
    pen: dict[str, Any] = {"color": colour, "clip_on": False, "in_layout": False, "scalex": False}
    marks: dict[str, list[tuple[float, int]]] = {}
    for height, row in enumerate(rows):
        for stroke in row:
            reach = {"left": -_ARROW_REACH, "right": _ARROW_REACH}
            places = [bar + reach.get(kind, 0) for bar, kind in stroke.items()]
            axes.plot(places, [height] * len(places), lw=0.9 * scale, gid="pair", **pen)
            for place, kind in zip(places, stroke.values(), strict=True):
                marks.setdefault(kind, []).append((place, height))
    for kind, points in marks.items():
        mark: dict[str, Any] = _MARKS[kind] | {"ms": _MARKS[kind]["ms"] * scale, "mew": 0.9 * scale}
        axes.plot(*np.transpose(points), linestyle="none", gid=kind, **mark, **pen)
    axes.set_ylim(-0.6, max(len(rows), room) - 0.4)
    axes.set_axis_off()
