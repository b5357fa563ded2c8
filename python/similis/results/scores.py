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
    """What `pairwise` returns: a table of scores for each measure.

    ``scores["cka"]`` is the table of one measure, under any spelling of its name. It has a row for
    each layer of the first set, and a column for each of the second. A notebook shows all tables.

    Attributes:
        values: All scores, with the shape (measures, rows, columns). An undefined one is NaN.
        measures: The canonical names of the measures.
        rows, columns: The names of the layers. Those of a list are "0", "1" and so on.
        undefined: A list with a `Remark` for each NaN, which gives the reason.
        cautions: A list of remarks on scores that are right but easy to misread, such as those
            that are mostly bias. If either list is very long, it makes its items on demand.
        directions: For each measure, which way is closer, "higher" or "lower".
        p_values: Each score's own p-value, shaped as `values`. None without permutations.
        corrected_p_values: The same, corrected for the number of scores in a measure's table.
            Each score is held against the closest score of each shuffled table.
        permutations: How many shuffles those rest on, or 0.
        low, high: The ends of each confidence interval, shaped as `values`. None without resamples.
        standard_errors: Each score's standard error, likewise.
        resamples: How many subsets of the samples those rest on, or 0.
        level: The confidence of the intervals.
        origins: Which model, pooling and stimuli the layers come from, where that is known.

    Examples:
        >>> import numpy as np, similis
        >>> X = np.random.default_rng(0).normal(size=(100, 5))
        >>> layers = {"input": X, "relu": np.maximum(X, 0)}
        >>> scores = similis.pairwise(layers, measures=["cka", "procrustes-distance=angular"])
        >>> scores["cka"].round(2)
        array([[1.  , 0.72],
               [0.72, 1.  ]])
        >>> list(scores.directions.values())
        ['higher', 'lower']

        The result can be drawn, saved, and written up as a page:

        >>> figure = scores.plot()
        >>> scores.save("scores.csv")
        >>> similis.Scores.load("scores.csv").rows
        ['input', 'relu']
        >>> scores.report("report.html")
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
        """Gather the scores and any p-values and intervals.

        Returns:
            Arrays shaped as `values`, under their headings in a saved table. There is always
            "value". Permutations add "p_value" and "corrected_p_value". Resamples add "low",
            "high" and "standard_error".

        Examples:
            >>> import numpy as np, similis
            >>> X, Y = np.random.default_rng(0).normal(size=(2, 50, 3))
            >>> list(similis.pairwise([X], [Y], permutations=99).arrays())
            ['value', 'p_value', 'corrected_p_value']
        """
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
        """Draft a paragraph for the methods section of a paper.

        Returns:
            Text that names the layers, the measures with their sources, and any tests and
            intervals. It also names the models and their pooling, where `origins` has them.

        Examples:
            >>> import numpy as np, similis
            >>> X, Y = np.random.default_rng(0).normal(size=(2, 50, 3))
            >>> similis.pairwise({"fc": X}, {"IT": Y}).methods().split(" (")[0]
            'We compared fc with IT under cka-kernel=linear-hsic=gretton-score'
        """
        return methods_paragraph(self)

    def significant(self, alpha: float = 0.05) -> NDArray[np.bool_]:
        """Tell which scores beat chance, after correction for the size of their table.

        Args:
            alpha: The significance level.

        Returns:
            An array shaped as `values`, which is True where the corrected p-value is at most
            `alpha`. Without `permutations` in `pairwise`, nothing is tested and all is False.

        Examples:
            >>> import numpy as np, similis
            >>> X, noise = np.random.default_rng(0).normal(size=(2, 50, 3))
            >>> similis.pairwise([X], [X + noise, noise], permutations=99).significant().tolist()
            [[[True, False]]]
        """
        return (
            np.zeros(self.values.shape, bool)
            if self.corrected_p_values is None
            else self.corrected_p_values <= alpha
        )

    def to_frame(self) -> pd.DataFrame:
        """Give the scores as a long table, to filter, group or plot with other tools.

        Returns:
            A pandas frame with a line for each score. Its columns are "measure", "row", "column"
            and those of `arrays`.

        Examples:
            >>> import numpy as np, similis
            >>> X = np.random.default_rng(0).normal(size=(50, 3))
            >>> scores = similis.pairwise({"X": X}, {"twice": 2 * X, "sign": np.sign(X)}, "cca")
            >>> scores.to_frame().round(2)
                 measure row column  value
            0  cca-score   X  twice   1.00
            1  cca-score   X   sign   0.83
        """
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
        """Draw a heat map for each measure. Bright is closer, and grey is undefined.

        Scores with a corrected p-value of at most 0.05 are marked. If there are confidence
        intervals, further panels show them.

        Args:
            path: A .png, .pdf, .svg or .jpg file to write. By default none is written.
            row_title, column_title: Titles for the two axes, such as the names of the models.

        Returns:
            The Matplotlib figure.

        Raises:
            ValueError: The file's name has another ending.
            OSError: The file cannot be written, as when its folder does not exist.
        """
        from similis.present.heat_map import plot_scores

        return plot_scores(self, path, row_title, column_title)

    def map(self, measure: str | None = None, dimensions: int = 2) -> Map:
        """Place the inputs as points, so that alike ones lie near each other.

        The method is multidimensional scaling. It needs the scores of one set against itself, as
        ``pairwise(layers)`` gives them, under a distance such as "procrustes-distance=angular".

        Args:
            measure: The distance to use. The default is the first one among the measures.
            dimensions: How many coordinates a point has.

        Returns:
            The `Map`, which can draw itself.

        Raises:
            ValueError: The measure is no distance, the rows and columns are not the same inputs,
                a distance is undefined, or `dimensions` is not from 1 to the number of inputs.
            KeyError: The measure was not computed.

        Examples:
            >>> import numpy as np, similis
            >>> layers = list(np.random.default_rng(0).normal(size=(4, 50, 3)))
            >>> similis.pairwise(layers, measures="cka-distance=angular").map().points.shape
            (4, 2)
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
        """Write the figures, scores and cautions as one HTML page that works offline.

        Args:
            path: The .html file to write.
            row_title, column_title: What to call the two sets of layers.
            shapes: For each of the two sets, a dict from a layer's name to its numbers of samples
                and features, which the page sums up.

        Raises:
            ValueError: The file's name ends in neither .html nor .htm.
            OSError: The file cannot be written, as when its folder does not exist.
        """
        from similis.present.report import write_report

        write_report(self, path, (row_title, column_title), shapes)

    def _repr_html_(self) -> str:
        from similis.present.report import notebook_view

        return notebook_view(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the scores to a file, with any p-values, intervals and remarks.

        The file is written whole or not at all, and replaces any other of that name.

        Args:
            path: A .csv or .tsv file, which gets a line for each score, or a .json file. Only
                JSON keeps `origins`.

        Raises:
            ValueError: The file's name has another ending.
            OSError: The file cannot be written, as when its folder does not exist.
        """
        from similis.io.scores import save_scores

        save_scores(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Scores:
        """Read scores that `save` or ``similis compare --out`` wrote.

        Args:
            path: A .csv, .tsv or .json file.

        Returns:
            The scores, with any p-values, intervals and remarks.

        Raises:
            ValueError: The file holds no scores, is damaged, or is of a newer format.
            OSError: The file cannot be opened.
        """
        from similis.io.scores import load_scores

        return load_scores(path)
