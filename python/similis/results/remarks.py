"""What is said of a result's cells: stored once for each cause, and summarised in one way."""

import collections
import dataclasses
import functools
import operator
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis._core import RemarkKind
from similis.results.phrases import spell_some

MOST_LISTED = 10_000
MOST_LINES = 10
_CELLS_AT_ONCE = 1 << 16
_BIASES = (RemarkKind.biased, RemarkKind.very_biased)

Cells = NDArray[np.unsignedinteger[Any]]


class Remark(NamedTuple):
    """A note on one score: why it is undefined, or why it may mislead.

    Results list these in their `undefined` and `cautions`.

    Attributes:
        measure: The canonical name of the measure.
        row, column: The names of the two inputs.
        reason: The note itself, as a sentence.

    Examples:
        >>> import numpy as np, similis
        >>> X, Y = np.random.default_rng(0).normal(size=(2, 30, 300))
        >>> (remark,) = similis.pairwise({"model": X}, {"brain": Y}, "cka").cautions
        >>> remark.row, remark.column, remark.reason.split(",")[0]
        ('model', 'brain', 'the estimator is biased upwards')
    """

    measure: str
    row: str
    column: str
    reason: str


class Reason(str):
    """A sentence that knows its kind, so that nothing has to read it to find out."""

    kind: RemarkKind

    @classmethod
    def of(cls, text: str, kind: RemarkKind) -> "Reason":
        reason = cls(text)
        reason.kind = kind
        return reason

    def __reduce__(self) -> tuple[Any, ...]:
        return _named_reason, (str(self), self.kind.name)


def _named_reason(text: str, kind: str) -> Reason:
    return Reason.of(text, RemarkKind[kind])


def _remark_kind(reason: str) -> RemarkKind:
    return reason.kind if isinstance(reason, Reason) else RemarkKind.caution


class Cause(NamedTuple):
    """A sentence, and the cells of a measure that it is said of: row · columns + column, sorted."""

    measure: str
    reason: Reason
    cells: Cells


class GridLabels(NamedTuple):
    measures: Sequence[str]
    rows: Sequence[str]
    columns: Sequence[str]

    def remark(self, cause: Cause, cell: int) -> Remark:
        row, column = divmod(cell, len(self.columns))
        return Remark(cause.measure, self.rows[row], self.columns[column], cause.reason)


Labels = GridLabels  # pickles know it by this name


class Remarks(MutableSequence[Remark]):
    """A list of remarks, by measure, row and column, that holds each sentence once.

    A `Remark` is made when it is asked for. Any change but an addition at the end makes them all.
    """

    def __init__(self, causes: Iterable[Cause], labels: GridLabels, added: Iterable[Remark] = ()):
        self.labels = GridLabels(*map(tuple, labels))
        self.causes = sorted(causes, key=lambda cause: labels.measures.index(cause.measure))
        self.added = list(added)
        self._stored = sum(len(cause.cells) for cause in self.causes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Remarks, (self.causes, self.labels, self.added)

    @functools.cached_property
    def _counts_before(self) -> list[tuple[int, str, int]]:
        """For each run of cells with remarks: how many precede it, its measure and its start."""
        counts: collections.Counter[tuple[int, int]] = collections.Counter()
        for measure, _, cells in self.causes:
            place = self.labels.measures.index(measure)
            runs, sizes = np.unique(cells // np.uint32(_CELLS_AT_ONCE), return_counts=True)
            counts.update({(place, int(r)): int(n) for r, n in zip(runs, sizes, strict=True)})
        found, before = [], 0
        for (place, run), count in sorted(counts.items()):
            found.append((before, self.labels.measures[place], run * _CELLS_AT_ONCE))
            before += count
        return found

    def _run(self, measure: str, start: int) -> list[Remark]:
        found: list[tuple[int, Cause]] = []
        for cause in self.causes:
            if cause.measure == measure:
                first, last = np.searchsorted(cause.cells, [start, start + _CELLS_AT_ONCE])
                found += ((cell, cause) for cell in cause.cells[first:last].tolist())
        found.sort(key=operator.itemgetter(0))
        return [self.labels.remark(cause, cell) for cell, cause in found]

    def __len__(self) -> int:
        return self._stored + len(self.added)

    def __iter__(self) -> Iterator[Remark]:
        for _, measure, start in self._counts_before if self._stored else ():
            yield from self._run(measure, start)
        yield from self.added

    _latest: tuple[int, Sequence[Remark]] = (0, ())

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[k] for k in range(len(self))[index]]
        place = range(len(self))[index]
        if place >= self._stored:
            return self.added[place - self._stored]
        before, run = self._latest
        if not before <= place < before + len(run):
            before, measure, start = max(c for c in self._counts_before if c[0] <= place)
            self._latest = before, (run := self._run(measure, start))
        return run[place - before]

    def _listed(self) -> list[Remark]:
        self.added, self.causes, self._stored = list(self), [], 0
        return self.added

    def __setitem__(self, index: Any, value: Any) -> None:
        self._listed()[index] = value

    def __delitem__(self, index: Any) -> None:
        del self._listed()[index]

    def insert(self, index: int, value: Remark) -> None:
        self._listed().insert(index, value)

    def append(self, value: Remark) -> None:
        self.added.append(value)

    def clear(self) -> None:
        self.added, self.causes, self._stored = [], [], 0

    def sort(self, **how: Any) -> None:
        self._listed().sort(**how)

    def copy(self) -> "Remarks":
        return Remarks(self.causes, self.labels, self.added)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | Remarks):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __add__(self, other: Iterable[Remark]) -> "Remarks":
        return Remarks(self.causes, self.labels, [*self.added, *other])

    def __radd__(self, other: Iterable[Remark]) -> MutableSequence[Remark]:
        return [*other, *self] if other else self.copy()

    def __repr__(self) -> str:
        return "\n  ".join([f"<{len(self)} remarks:", *summarise(self)]) + ">"


def as_remarks(causes: Iterable[Cause], labels: GridLabels) -> MutableSequence[Remark]:
    """A plain list, unless it would be long."""
    remarks = Remarks(causes, labels)
    return remarks if len(remarks) > MOST_LISTED else list(remarks)


def causes_of(remarks: Iterable[Remark], labels: GridLabels, kind: RemarkKind) -> list[Cause]:
    """The reverse of `as_remarks`. A sentence that does not know its kind gets this one.

    Remarks on cells that the labels lack, as after a user has cut a grid down, are left out.
    """
    stored = []
    if isinstance(remarks, Remarks) and remarks.labels == tuple(map(tuple, labels)):
        stored, remarks = remarks.causes, remarks.added
    rows, columns = ({label: k for k, label in enumerate(axis)} for axis in labels[1:])
    found = collections.defaultdict(list)
    for measure, row, column, reason in remarks:
        if measure in labels.measures and row in rows and column in columns:
            found[measure, reason].append(rows[row] * len(labels.columns) + columns[column])
    return stored + [
        Cause(
            measure,
            reason if isinstance(reason, Reason) else Reason.of(reason, kind),
            np.sort(np.array(cells, np.uint32)),
        )
        for (measure, reason), cells in found.items()
    ]


def _counted(remarks: Iterable[Remark]) -> Iterator[tuple[Remark, int]]:
    """Each with the number of remarks that it stands for."""
    if isinstance(remarks, Remarks):
        places = {measure: k for k, measure in enumerate(remarks.labels.measures)}
        for cause in sorted(remarks.causes, key=lambda c: (places[c.measure], c.cells[0])):
            yield remarks.labels.remark(cause, int(cause.cells[0])), len(cause.cells)
        remarks = remarks.added
    yield from ((remark, 1) for remark in remarks)


@dataclasses.dataclass
class _Topic:
    first: Remark
    measures: dict[str, None] = dataclasses.field(default_factory=dict)
    count: int = 0

    def line(self) -> str:
        _, row, column, reason = self.first
        place = " against ".join(label for label in (row, column) if label)
        others = f"likewise in {self.count - 1} more" if self.count > 1 else ""
        where = "; ".join(filter(None, [spell_some(self.measures, 3), place, others]))
        return f"{reason} ({where})" if where else str(reason)


def summarise(remarks: Iterable[Remark], most: int = 5) -> list[str]:
    """A line for each cause, with its measures, its first cell and the count of the others."""
    topics: dict[tuple[str, str], _Topic] = {}
    for remark, count in _counted(remarks):
        # The sentence on bias quotes each cell's own numbers, and is one cause all the same.
        key = (
            (remark.measure, "") if _remark_kind(remark.reason) in _BIASES else ("", remark.reason)
        )
        topic = topics.setdefault(key, _Topic(remark))
        topic.measures[remark.measure] = None
        topic.count += count
    # Many causes of one kind and measure must not crowd out the only one of another.
    seen: collections.Counter[tuple[RemarkKind, str]] = collections.Counter()
    turns = []
    for topic in topics.values():
        group = _remark_kind(topic.first.reason), topic.first.measure
        turns.append((seen[group], topic))
        seen[group] += 1
    turns.sort(key=operator.itemgetter(0))
    lines = [topic.line() for _, topic in turns[:most]]
    return lines + [f"and {len(turns) - most} more"] * (len(turns) > most)


def summary_lines(
    undefined: Iterable[Remark], cautions: Iterable[Remark], most: int = MOST_LINES
) -> list[tuple[str, str]]:
    """What the terminal, the report and every repr show: a heading and a line."""
    return [
        (heading, line)
        for heading, remarks in (("undefined", undefined), ("caution", cautions))
        for line in summarise(remarks, most)
    ]


def with_summary(text: str, undefined: Iterable[Remark], cautions: Iterable[Remark]) -> str:
    lines = summary_lines(undefined, cautions, 3)
    return "\n".join([text, *(f"  {heading}: {line}" for heading, line in lines)])


@dataclasses.dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Remarked:
    """A result that carries remarks. The defaults also serve pickles that have none.

    Attributes:
        undefined: The reason for each NaN.
        cautions: Why a number that is right is easy to misread.
    """

    undefined: Sequence[Remark] = dataclasses.field(default=(), repr=False, compare=False)
    cautions: Sequence[Remark] = dataclasses.field(default=(), repr=False, compare=False)

    def __repr__(self) -> str:
        shown = (field.name for field in dataclasses.fields(self) if field.repr)
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in shown)
        return with_summary(f"{type(self).__name__}({fields})", self.undefined, self.cautions)
