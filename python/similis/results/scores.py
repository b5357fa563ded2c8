"""The result of a grid of comparisons."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping, MutableSequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.map import Map
from similis.results.origin import Origin, methods_paragraph
from similis.results.remarks import Remark as Remark
from similis.results.remarks import summarise as summarise
from similis.results.remarks import with_summary

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


Shapes = Mapping[str, tuple[int, int]]


def _describe(name: str) -> _core.Description | _core.MethodDescription:
    """A table may also hold the methods that compare RDMs."""
    try:
        return _core.describe(name)
    except ValueError as error:
        try:
            return _core.describe_method(name)
        except ValueError:
            raise error from None


def canonical(name: str) -> str:
    return _describe(name).name


def direction_of(name: str) -> str:
    return _describe(name).direction


def require_distance(name: str) -> None:
    if direction_of(name) != "lower":
        raise ValueError(
            f"a map needs a distance, but {name} is a similarity; "
            "use one such as procrustes-distance=angular"
        )


def has_zero_diagonal(table: NDArray[np.float64]) -> bool:
    return bool(np.nanmax(np.diag(table), initial=0) <= 1e-3 * np.nanmax(table, initial=0))


@dataclasses.dataclass(eq=False, repr=False)
class Scores:
    """Scores by measure, row and column.

    Attributes:
        values: Shape (measures, rows, columns), with NaN where a score is undefined.
        measures: Canonical names.
        rows, columns: Labels.
        undefined: The reason for each NaN.
        cautions: Scores that are right but easy to misread, such as those that are mostly bias.
            Both are lists; a very long one holds each sentence once, and makes its items on demand.
        directions: For each measure, which way is closer: "higher" or "lower".
        p_values: Shaped as `values`, or None if no permutations were asked for.
        corrected_p_values: The same, corrected over each measure's grid by the maximum statistic.
        permutations: How many were taken.
        low, high, standard_errors: Shaped as `values`, or None if no resamples were asked for.
        resamples, level: How many subsets those confidence intervals rest on, and their level.
        origins: How the layers were recorded, where that is known.
    """

    values: NDArray[np.float64]
    measures: list[str]
    rows: list[str]
    columns: list[str]
    undefined: MutableSequence[Remark] = dataclasses.field(default_factory=list)
    cautions: MutableSequence[Remark] = dataclasses.field(default_factory=list)
    directions: dict[str, str] = dataclasses.field(default_factory=dict)
    p_values: NDArray[np.float64] | None = None
    corrected_p_values: NDArray[np.float64] | None = None
    permutations: int = 0
    low: NDArray[np.float64] | None = None
    high: NDArray[np.float64] | None = None
    standard_errors: NDArray[np.float64] | None = None
    resamples: int = 0
    level: float = 0.95
    origins: tuple[Origin, ...] = ()

    def __post_init__(self) -> None:
        # A saved file supplies them, since a registered function may be unknown where it is read.
        self.directions = {m: self.directions.get(m) or direction_of(m) for m in self.measures}

    def __getitem__(self, measure: str) -> NDArray[np.float64]:
        """The rows × columns of one measure, under any spelling of its name."""
        if not isinstance(measure, str):
            raise TypeError(
                f"scores are looked up by a measure's name, as in scores['cka'], not by "
                f"{measure!r:.80}; .values is the whole array, and .measures lists the names"
            )
        name = measure if measure in self.measures else canonical(measure)
        if name not in self.measures:
            raise KeyError(f"{name} was not computed; there are {', '.join(self.measures)}")
        table: NDArray[np.float64] = self.values[self.measures.index(name)]
        return table

    def __repr__(self) -> str:
        text = f"<Scores: {len(self.rows)} × {len(self.columns)} under {', '.join(self.measures)}>"
        return with_summary(text, self.undefined, self.cautions)

    def arrays(self) -> dict[str, NDArray[np.float64]]:
        """The values, and any p-values and intervals, under their headings in a table."""
        arrays = {
            "value": self.values,
            "p_value": self.p_values,
            "corrected_p_value": self.corrected_p_values,
            "low": self.low,
            "high": self.high,
            "standard_error": self.standard_errors,
        }
        return {name: array for name, array in arrays.items() if array is not None}

    def methods(self) -> str:
        """A paragraph for a paper, which names the models, layers, pooling and measures.

        Examples:
            >>> import numpy as np, similis
            >>> similis.pairwise({"fc": np.eye(4)}).methods()[:37]
            'We compared fc with each other under '
        """
        return methods_paragraph(self)

    def significant(self, alpha: float = 0.05) -> NDArray[np.bool_]:
        """Which scores have a corrected p-value of at most alpha; none without permutations."""
        return (
            np.zeros(self.values.shape, bool)
            if self.corrected_p_values is None
            else self.corrected_p_values <= alpha
        )

    def to_frame(self) -> pd.DataFrame:
        """A line for each score, with the columns measure, row, column and those of `arrays`."""
        import pandas as pd

        labels = [self.measures, self.rows, self.columns]
        index = pd.MultiIndex.from_product(labels, names=["measure", "row", "column"])
        return pd.DataFrame(
            {k: array.ravel() for k, array in self.arrays().items()}, index
        ).reset_index()

    def plot(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        row_title: str = "",
        column_title: str = "",
    ) -> Figure:
        """A heat map for each measure, written to `path` if one is given."""
        from similis.present.heat_map import plot_scores

        return plot_scores(self, path, row_title, column_title)

    def map(self, measure: str | None = None, dimensions: int = 2) -> Map:
        """Place the inputs by multidimensional scaling of a distance; by default the first one.

        The scores must be those of one set of inputs against itself.
        """
        distances = (name for name in self.measures if self.directions[name] == "lower")
        name = next(distances, self.measures[0]) if measure is None else canonical(measure)
        require_distance(name)
        table = self[name]
        if self.rows != self.columns or not has_zero_diagonal(table):
            raise ValueError(
                "a map needs the scores of one set against itself, pairwise(layers), "
                "under a distance that is 0 from an input to itself"
            )
        if reasons := summarise(r for r in self.undefined if r.measure == name):
            raise ValueError(f"a map needs every distance, but some are undefined: {reasons[0]}")
        found = _core.embed(table, max(0, dimensions))
        return Map(name, self.rows, found.points, found.stress)

    def report(
        self,
        path: str | os.PathLike[str],
        *,
        row_title: str = "rows",
        column_title: str = "columns",
        shapes: tuple[Shapes, Shapes] = ({}, {}),
    ) -> None:
        """Write one HTML page that works offline. `shapes` has those of each side's layers."""
        from similis.present.report import write_report

        write_report(self, path, (row_title, column_title), shapes)

    def _repr_html_(self) -> str:
        from similis.present.report import notebook_view

        return notebook_view(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .csv, .tsv or .json file, whole or not at all."""
        from similis.io.scores import save_scores

        save_scores(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Scores:
        """Read what `save` wrote."""
        from similis.io.scores import load_scores

        return load_scores(path)
