"""A grid to be scored, and what scoring it here and now gives."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from similis import _core
from similis.inputs.alignment import DropMissing, align
from similis.inputs.arrangement import arrange
from similis.inputs.controls import warn_of_plain_rdms
from similis.inputs.extracted import own_groups
from similis.inputs.groups import group_numbers
from similis.inputs.input import Input, RowDesign, open_inputs, open_matrix
from similis.results.from_core import attach_remarks, convert_causes, convert_scores
from similis.results.remarks import Cause
from similis.results.scores import Scores
from similis.results.warnings import warn_of_entry
from similis.run.options import RunOptions

Report = Callable[[float], object] | None
Sides = tuple[list[tuple[str, _core.Input]], list[tuple[str, _core.Input]]]


class Outcome(NamedTuple):
    """The scores get their remarks, from `causes`, when they are delivered."""

    scores: Scores
    causes: list[Cause]
    tally: _core.NullTally | None = None

    def conclude(self) -> "Outcome":
        """With any tally turned into the scores' p-values."""
        scores, causes = self.scores, self.causes
        if self.tally is not None:
            test = _core.conclude_grid(scores.measures, scores.values, self.tally)
            scores.p_values, scores.corrected_p_values = test.p_values, test.corrected_p_values
            scores.permutations = test.permutations
            causes = causes + convert_causes(test.causes, scores.measures)
        return Outcome(scores, causes)

    def deliver(self) -> Scores:
        """The scores with any p-values, and the warnings that they call for."""
        scores, causes, _ = self.conclude()
        return attach_remarks(scores, causes)


def checked_names(measures: str | Iterable[str]) -> list[str]:
    names = [measures] if isinstance(measures, str) else list(measures)
    if not names:
        raise ValueError("no measure is given; name at least one, such as 'cka'")
    for name in names:
        if "/" in name:
            warn_of_entry(_core.find_entry(name, {}))
    return [name if name == "all" else _core.describe(name).name for name in names]


def checked_name(measure: str) -> str:
    names = checked_names(measure) if isinstance(measure, Iterable) else []
    if len(names) != 1:
        raise ValueError(
            f"measure must be one name, such as 'cka', not {measure!r:.80}; pairwise takes several"
        )
    return _core.describe(names[0]).name  # which refuses "all"


@functools.lru_cache(maxsize=256)
def design_of(measure: str) -> RowDesign | None:
    """How a measure reads the rows, unless as samples."""
    needs = "" if measure == "all" else _core.describe(measure).needs
    return "repeats" if needs == "repeats" else "time" if needs == "time" else None


def pairs_rows(measures: Iterable[str]) -> bool:
    return any(name == "all" or _core.describe(name).pairs_rows for name in measures)


def pairs_columns(measures: Iterable[str]) -> bool:
    return any(
        name == "all" or "column order" not in _core.describe(name).invariances for name in measures
    )


@dataclasses.dataclass(frozen=True)
class Job:
    """Every row against every column. `part` is a share of the permutations, and of how many."""

    rows: list[Input]
    columns: list[Input]
    measures: list[str]
    options: RunOptions
    permutations: int = 0
    seed: int = 0
    part: tuple[int, int] = (0, 1)
    controls: Sequence[Input] = ()

    @classmethod
    def of(
        cls,
        rows: list[Input],
        columns: list[Input],
        measures: list[str],
        options: RunOptions,
        groups: Any = None,
        drop_missing: DropMissing = None,
        controls: Sequence[Input] = (),
    ) -> "Job":
        """With the inputs aligned for measures of one design. Groups follow the first's rows."""
        if design := design_of(measures[0]):
            inputs, numbers = arrange(
                rows + columns,
                design,
                groups=groups,
                drop_missing=drop_missing,
                memory_limit=options.limit,
            )
            inputs += controls  # for the core to refuse
        else:
            warn_of_plain_rdms(controls)
            inputs = align(
                [*rows, *columns, *controls],
                by_label=pairs_rows(measures),
                by_feature=any(given.features for given in rows) and pairs_columns(measures),
                drop_missing=drop_missing,
                memory_limit=options.limit,
            )
            numbers = group_numbers(own_groups(inputs) if groups is None else groups, inputs[0])
        split, end = len(rows), len(rows) + len(columns)
        options = options.with_groups(numbers)
        return cls(inputs[:split], inputs[split:end], measures, options, controls=inputs[end:])

    @property
    def inputs(self) -> list[Input]:
        return self.rows + self.columns

    def open(self) -> list[_core.Input]:
        return open_inputs(self.inputs, self.options.limit)

    def core_options(self) -> _core.Options:
        """With the controls, which it reads."""
        if not self.controls:
            return self.options.for_core()
        opened = open_inputs(self.controls, self.options.limit)
        named = zip((given.name for given in self.controls), opened, strict=True)
        return self.options.for_core().with_controls(list(named))

    def plan(self) -> list[_core.Plan]:
        """From the shapes alone, so each control is a stand-in without entries."""
        rows, columns = ([given.shape for given in side] for side in (self.rows, self.columns))
        if [k.identity for k in self.rows] == [k.identity for k in self.columns]:
            columns = []  # a grid of inputs with themselves
        empty = [(k.name, open_matrix(np.empty((0, 0)), "features", False)) for k in self.controls]
        return _core.plan(
            rows, columns, self.measures, self.options.for_core().with_controls(empty)
        )

    def sides(self) -> Sides:
        named = list(zip((given.name for given in self.inputs), self.open(), strict=True))
        return named[: len(self.rows)], named[len(self.rows) :]

    def run(self, report: Report = None) -> Outcome:
        sides, options = self.sides(), self.core_options()
        found = _core.pairwise(
            *sides, self.measures, options, None if self.permutations else report
        )
        return self.finish(found, sides, options, report)

    def finish(
        self, found: _core.Scores, sides: Sides, options: _core.Options, report: Report
    ) -> Outcome:
        """Runs any permutations, given the scores of the unshuffled grid."""
        scores, causes = convert_scores(found)
        if not self.permutations:
            return Outcome(scores, causes)
        draws = self.permutations, self.seed, self.part
        tally = _core.tally_permutations(
            sides[0], sides[1], scores.measures, scores.values, *draws, options, report
        )
        return Outcome(scores, causes, tally)
