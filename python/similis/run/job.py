"""A grid to be scored, and what scoring it here and now gives."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from similis import _core
from similis.inputs.alignment import DropMissing, align
from similis.inputs.extracted import own_groups
from similis.inputs.groups import group_numbers
from similis.inputs.input import Input, open_inputs
from similis.results.from_core import attach_remarks, convert_causes, convert_scores
from similis.results.remarks import Cause
from similis.results.scores import Scores
from similis.results.warnings import warn_of_entry
from similis.run.options import RunOptions

Report = Callable[[float], object] | None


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
        raise ValueError("no measure is given")
    for name in names:
        if "/" in name:
            warn_of_entry(_core.find_entry(name, {}))
    return [name if name == "all" else _core.describe(name).name for name in names]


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

    @classmethod
    def of(
        cls,
        rows: list[Input],
        columns: list[Input],
        measures: list[str],
        options: RunOptions,
        groups: Any = None,
        drop_missing: DropMissing = None,
    ) -> "Job":
        """With the inputs aligned. Groups follow the rows of the first."""
        inputs = align(
            rows + columns,
            by_label=pairs_rows(measures),
            by_feature=any(given.features for given in rows) and pairs_columns(measures),
            drop_missing=drop_missing,
            memory_limit=options.limit,
        )
        groups = own_groups(inputs) if groups is None else groups
        options = options.with_groups(group_numbers(groups, inputs[0]))
        return cls(inputs[: len(rows)], inputs[len(rows) :], measures, options)

    @property
    def inputs(self) -> list[Input]:
        return self.rows + self.columns

    def open(self) -> list[_core.Input]:
        return open_inputs(self.inputs, self.options.limit)

    def sides(self) -> tuple[list[tuple[str, _core.Input]], list[tuple[str, _core.Input]]]:
        named = list(zip((given.name for given in self.inputs), self.open(), strict=True))
        return named[: len(self.rows)], named[len(self.rows) :]

    def run(self, report: Report = None) -> Outcome:
        sides = self.sides()
        options = self.options.for_core()
        scores, causes = convert_scores(
            _core.pairwise(*sides, self.measures, options, None if self.permutations else report)
        )
        if not self.permutations:
            return Outcome(scores, causes)
        draws = self.permutations, self.seed, self.part
        tally = _core.tally_permutations(
            sides[0], sides[1], scores.measures, scores.values, *draws, options, report
        )
        return Outcome(scores, causes, tally)
