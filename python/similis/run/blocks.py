"""Cutting a grid into blocks, and putting their outcomes together again."""

import dataclasses
import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from similis import _core
from similis.results.remarks import Cause, Cells, Reason
from similis.results.scores import Scores
from similis.run.job import Job, Outcome

# An input is reduced once for each block that it is in, so blocks are square and large. Each
# memory-mapped input holds a file open, which sets the limit.
LARGEST_SIDE = 128
_LEAST_PERMUTATIONS = 20


class Block(NamedTuple):
    row: int
    column: int
    part: int


@dataclasses.dataclass(frozen=True)
class Cutting:
    """Blocks of `side` × `side` inputs, whose permutations are shared among `parts` tasks."""

    side: int
    parts: int

    @classmethod
    def into(cls, job: Job, tasks: int) -> "Cutting":
        """The coarsest that gives at least this many tasks, if the grid has them."""
        longest = max(len(job.rows), len(job.columns))
        sides = (
            math.ceil(longest / strips)
            for strips in range(math.ceil(longest / LARGEST_SIDE), longest + 1)
        )
        if job.permutations:  # splitting the draws repeats less than splitting the grid
            side = next(sides)
            parts = math.ceil(tasks / len(cls(side, 1).blocks(job)))
            return cls(side, max(1, min(parts, job.permutations // _LEAST_PERMUTATIONS)))
        return cls(next((side for side in sides if len(cls(side, 1).blocks(job)) >= tasks), 1), 1)

    def blocks(self, job: Job) -> list[Block]:
        """Mirror images are left out, and the halves on the diagonal then come last."""
        starts = (range(0, len(side), self.side) for side in (job.rows, job.columns))
        found = itertools.starmap(Block, itertools.product(*starts, range(self.parts)))
        if not _is_mirrored(job):
            return list(found)
        return sorted((b for b in found if b.row <= b.column), key=lambda b: b.row == b.column)

    def job_of(self, job: Job, block: Block) -> Job:
        return dataclasses.replace(
            job,
            rows=job.rows[block.row : block.row + self.side],
            columns=job.columns[block.column : block.column + self.side],
            part=(block.part, self.parts),
        )


def _is_mirrored(job: Job) -> bool:
    same = [(a.identity, a.name) for a in job.rows] == [(b.identity, b.name) for b in job.columns]
    return (
        same
        and not job.permutations
        and all(name != "all" and _core.describe(name).symmetric for name in job.measures)
    )


def assemble(job: Job, outcomes: Iterable[tuple[Block, Outcome]], mirror: bool = True) -> Outcome:
    """The outcomes may come in any order. With `mirror`, they are those of `Cutting.blocks`."""
    rows, columns = ([given.name for given in side] for side in (job.rows, job.columns))
    mirrored = mirror and _is_mirrored(job)
    dtype = np.promote_types(np.uint32, np.min_scalar_type(len(rows) * len(columns)))
    whole: Scores | None = None
    cells: dict[tuple[str, Reason], list[Cells]] = {}
    tally: _core.NullTally | None = None
    for block, (scores, own_causes, own_tally) in outcomes:
        if whole is None:
            whole = Scores(
                np.empty((len(scores.measures), len(rows), len(columns))),
                scores.measures,
                rows,
                columns,
            )
        if scores.measures != whole.measures:
            raise ValueError(
                "these inputs are of several kinds, so name the measures in place of 'all'"
            )
        down, across = (
            slice(block.row, block.row + len(scores.rows)),
            slice(block.column, block.column + len(scores.columns)),
        )
        whole.values[:, down, across] = scores.values
        has_image = mirrored and block.row != block.column
        if has_image:
            whole.values[:, across, down] = scores.values.transpose(0, 2, 1)
        for measure, reason, own in own_causes if block.part == 0 else ():
            i, j = np.divmod(own.astype(np.int64), len(scores.columns))
            i, j = i + block.row, j + block.column
            places = [i * len(columns) + j, j * len(columns) + i][: 1 + has_image]
            cells.setdefault((measure, reason), []).append(np.concatenate(places).astype(dtype))
        if own_tally is not None:
            tally = tally or _core.NullTally()
            grid, piece = whole.values.shape[1:], scores.values.shape[1:]
            tally.join(own_tally, whole.measures, grid, piece, (block.row, block.column))
    assert whole is not None
    # In the core's order, so that the result does not depend on how the grid was cut.
    keys = sorted(cells, key=lambda key: (key[1].kind.value, key[1]))
    causes = [Cause(*key, np.sort(np.concatenate(cells.pop(key)))) for key in keys]
    return Outcome(whole, causes, tally)
