"""What a family implements."""

from typing import NamedTuple

from similis.tensors._algebra.guards import Flag
from similis.tensors._algebra.inputs import Grid, Input
from similis.tensors._libraries.library import Array, Library


class Score(NamedTuple):
    """Where it is undefined, the value and its gradient must still be finite.

    Attributes:
        trivial: Whether the inputs' ranks alone decide it.
    """

    value: Array
    undefined: Flag = False
    trivial: Flag = False


class Measure:
    """It is made from the `Tokens` of a name, and overrides `score_pair` or `score_grid`.

    Attributes:
        precise: Whether it computes in the widest type, since float32 would cost the stated
            accuracy or decide a rank or a tie.
        smooth: Whether it is made of sums and products, so that NaN reaches its value and its
            higher derivatives are right.
        splits_rows: Whether `groups=` would change it.
    """

    has_gradients = True
    precise = False
    smooth = False
    splits_rows = False
    least_rows = 2

    def score_quickly(self, lib: Library, x: Array, y: Array) -> Score | None:
        """A short cut for one pair of matrices of the same type and rows, if there is one."""
        return None

    def estimates(self, grid: Grid) -> tuple[Array, ...]:
        """If its estimator is biased, its cosine and an unbiased one, for a caution."""
        return ()

    def score_pair(self, x: Input, y: Input) -> Score:
        raise NotImplementedError

    def score_grid(self, grid: Grid) -> Score:
        return joined(grid, [self.score_pair(x, y) for x, y in grid.pairs()])


def joined(grid: Grid, scores: list[Score]) -> Score:
    """Those of the grid's pairs, as one."""
    return Score(*[grid.cells([score[k] for score in scores]) for k in range(3)])
