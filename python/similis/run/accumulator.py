"""Exact scores of rows that come in batches."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.adapter import as_input, as_inputs
from similis.inputs.alignment import align, with_features
from similis.inputs.input import Input
from similis.inputs.pieces import LARGEST_PIECE
from similis.results.from_core import attach_remarks, convert_scores, scores_from_core
from similis.results.remarks import Cause
from similis.results.scores import Scores
from similis.results.warnings import InputWarning, warn
from similis.run.diverged import Diverged, check_diverged, diverged_causes, is_finite
from similis.run.job import checked_names
from similis.run.options import RunOptions, make_options

# A layer is known by its side, 0 or 1, and its name.
Layer = tuple[int, str]
_PAIR = (0, "X"), (1, "Y")


def _side(given: Any, name: str) -> list[Input]:
    is_dict = type(given) is not np.ndarray and isinstance(given, Mapping)
    if isinstance(given, list | tuple) and given and len(getattr(given[0], "shape", ())) > 1:
        warn(
            f"a list of {len(given)} arrays is read as one batch of {len(given)} rows; give a dict "
            "if they are layers, or stack them to drop this note",
            InputWarning,
        )
    return as_inputs(given) if is_dict else [as_input(given, name)]


class Accumulator:
    """Scores data that come in batches, without keeping the batches.

    Give it each batch with `update`, and then ask for the `scores`. They are those of all rows as
    one array, and not a mean over batches. For a pair of layers with p and q columns, its memory
    grows with (p + q)², however many rows come. It can be pickled, and merged with another.

    Args:
        measures: One name or several. They must follow from the columns' means and covariance, as
            linear `cka`, `procrustes`, `cca` and regression with a fixed penalty do. Names with
            `prep`, `cv` or `batch` do not.
        threads: The most threads to use. The default is as in `compare`.
        memory_limit: The most memory to use, in bytes or as a size such as "2GB". The default is
            half of what is available.
        diverged: What to do if a layer of a batch holds NaN or infinity. "error" refuses the
            batch. "nan" gives that layer NaN for its scores, and goes on with the others.

    Raises:
        ValueError: A name or a keyword is wrong, or a measure needs the rows themselves.

    Examples:
        >>> import numpy as np, similis
        >>> X, noise = np.random.default_rng(0).normal(size=(2, 300, 4))
        >>> Y = X + noise
        >>> accumulator = similis.Accumulator("cka")
        >>> for start in range(0, 300, 100):
        ...     _ = accumulator.update(X[start : start + 100], Y[start : start + 100])
        >>> round(accumulator.scores()["cka"].item(), 4), round(similis.compare(X, Y), 4)
        (0.4708, 0.4708)
    """

    def __init__(
        self,
        measures: str | Iterable[str] = "cka",
        *,
        threads: int | None = None,
        memory_limit: float | str | None = None,
        diverged: Diverged = "error",
    ) -> None:
        check_diverged(diverged)
        names = checked_names(measures)
        if "all" in names:
            raise ValueError(
                "an accumulator cannot take 'all', since many measures need the rows themselves; "
                "name some, such as 'cka', 'procrustes' or 'cca'"
            )
        self._measures = _core.Accumulator(names).measures
        self._keywords, self._spares = (threads, memory_limit), diverged == "nan"
        self._cells: dict[tuple[Layer, Layer], _core.Accumulator] = {}
        # The first batch's widths and columns' names, which later ones are matched to.
        self._widths: dict[Layer, int | None] = {}
        self._features: dict[Layer, list[str] | None] = {}
        self._diverged: set[Layer] = set()
        self._rows = 0
        self._options = make_options(threads, memory_limit=memory_limit)
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_options", "_lock")}

    def __setstate__(self, state: dict[str, Any] | tuple[Any, ...]) -> None:
        if isinstance(state, tuple):  # of one pair, as earlier versions kept it
            pair, threads, memory_limit, *features = state
            Accumulator.__init__(self, pair.measures, threads=threads, memory_limit=memory_limit)
            if pair.rows:
                self._cells, self._rows, self._widths = (
                    {_PAIR: pair},
                    pair.rows,
                    dict.fromkeys(_PAIR),
                )
                self._features = dict(zip(_PAIR, next(iter(features), [None] * 2), strict=True))
            return
        vars(self).update(state)
        self._options = make_options(self._keywords[0], memory_limit=self._keywords[1])
        self._lock = threading.Lock()

    @property
    def measures(self) -> list[str]:
        """The canonical names of the measures."""
        return list(self._measures)

    @property
    def rows(self) -> int:
        """How many rows have been added."""
        return self._rows

    def __repr__(self) -> str:
        return f"<Accumulator: {self.rows} rows under {', '.join(self.measures)}>"

    def _check_layers(self, widths: Mapping[Layer, int | None]) -> None:
        if self._rows and widths.keys() != self._widths.keys():
            odd = sorted({name for _, name in widths.keys() ^ self._widths.keys()})
            raise ValueError(f"every batch needs the same layers, but only some have {odd}")
        if len(widths) == 2:
            return  # the core checks one pair by itself
        for layer, width in widths.items():
            if self._widths.get(layer, width) != width:
                raise ValueError(
                    f"layer {layer[1]!r} has {width} columns, but had {self._widths[layer]} before"
                )

    def _start(self, widths: Mapping[Layer, int | None]) -> None:
        pairs = [(x, y) for x in widths for y in widths if x[0] < y[0]]
        if len(pairs) > 1:
            size = sum(_core.Accumulator.bytes(widths[x] or 0, widths[y] or 0) for x, y in pairs)
            limit = RunOptions(memory_limit=self._keywords[1]).limit or _core.default_memory_limit()
            if size > limit:
                raise _core.MemoryLimitError(
                    f"accumulating {len(pairs)} pairs of layers needs {size / 1e6:,.0f} MB, but "
                    f"the limit is {limit / 1e6:,.0f} MB; take fewer layers, or keep the rows"
                )
        self._cells = {pair: _core.Accumulator(self._measures) for pair in pairs}

    def _faulty(self, matrices: Mapping[Layer, NDArray[Any]]) -> set[Layer]:
        """A batch must be refused before any pair has taken it."""
        if len(matrices) == 2 and not self._spares:
            return set()
        counts = {len(rows): name for (_, name), rows in matrices.items()}
        if len(counts) > 1:
            told = " and ".join(f"{name!r} has {count}" for count, name in counts.items())
            raise ValueError(f"a batch needs the same rows in every layer, but {told}")
        faulty = {layer for layer, rows in matrices.items() if not is_finite(rows, LARGEST_PIECE)}
        if faulty and not self._spares:
            raise ValueError(
                f"layer {min(faulty)[1]!r} of this batch holds NaN or infinity; diverged='nan' "
                "scores the other layers"
            )
        return faulty

    def update(self, X_rows: Any, Y_rows: Any = None) -> "Accumulator":
        """Add a batch of any size. A batch that is refused leaves no trace.

        Args:
            X_rows, Y_rows: The same samples on both sides. Each is one array, or a dict of
                layers. Rows that have labels are matched by them. Without `Y_rows`, the layers
                of `X_rows` are scored against each other.

        Returns:
            This accumulator.

        Raises:
            ValueError: The layers or their widths are not those of the first batch, the layers
                differ in their numbers of rows, or one holds NaN or infinity.
            MemoryLimitError: The layers are too wide or too many for `memory_limit`.

        Warns:
            InputWarning: A side is a list of matrices, which is one array and not several layers.

        Examples:
            >>> import numpy as np, similis
            >>> accumulator = similis.Accumulator("cka")
            >>> for x, y in np.random.default_rng(0).normal(size=(3, 2, 20, 4)):
            ...     _ = accumulator.update({"early": x, "late": x + y}, {"target": y})
            >>> accumulator.rows, accumulator.scores().rows
            (60, ['early', 'late'])
        """
        first = _side(X_rows, "X")
        inputs = align(first + (first if Y_rows is None else _side(Y_rows, "Y")))
        layers = {(int(k >= len(first)), given.name): given for k, given in enumerate(inputs)}
        with self._lock:
            features = self._features if self._rows else {k: v.features for k, v in layers.items()}
            matrices = {
                layer: with_features(given, features.get(layer), "the first batch").matrix()
                for layer, given in layers.items()
            }
            widths: dict[Layer, int | None] = {k: rows.shape[1] for k, rows in matrices.items()}
            self._check_layers(widths)
            diverged = self._diverged | self._faulty(matrices)
            if not self._rows:
                self._start(widths)
            count = len(next(iter(matrices.values())))
            for (x, y), cell in self._cells.items():
                if x not in diverged and y not in diverged:
                    cell.update(matrices[x], matrices[y], self._options)
            if count:
                self._widths, self._features = self._widths or widths, features
                self._diverged, self._rows = diverged, self._rows + count
        return self

    def merge(self, other: "Accumulator") -> "Accumulator":
        """Add the rows that another accumulator has seen, as from another process.

        Args:
            other: One with the same measures and layers. It stays as it is.

        Returns:
            This accumulator.

        Raises:
            ValueError: The two differ in their measures, their layers or their columns.

        Examples:
            >>> import numpy as np, similis
            >>> X, Y = np.random.default_rng(0).normal(size=(2, 50, 4))
            >>> first = similis.Accumulator().update(X[:20], Y[:20])
            >>> first.merge(similis.Accumulator().update(X[20:], Y[20:])).rows
            50
        """
        if other.measures != self.measures:
            raise ValueError(
                "accumulators of different measures cannot be merged: one has "
                f"{', '.join(self.measures)}, and the other {', '.join(other.measures)}"
            )
        with other._lock:
            theirs = other.__getstate__()
            cells = {pair: _core.Accumulator(other.measures) for pair in other._cells}
            for pair, cell in cells.items():
                cell.merge(other._cells[pair], self._options)
        if not theirs["_rows"]:
            return self
        with self._lock:
            self._check_layers(theirs["_widths"])
            for layer, a in self._features.items():
                if a and (b := theirs["_features"][layer]) and a != b and sorted(a) == sorted(b):
                    raise ValueError(
                        "the two accumulators have their columns in different orders; give both "
                        "their batches with the columns in one order"
                    )
            if not self._rows:
                self._start(theirs["_widths"])
                self._widths, self._features = theirs["_widths"], theirs["_features"]
            for pair, cell in self._cells.items():
                cell.merge(cells[pair], self._options)
            self._diverged = self._diverged | theirs["_diverged"]
            self._rows += theirs["_rows"]
        return self

    def scores(self) -> Scores:
        """Score the rows so far. More may be added afterwards.

        Returns:
            The `Scores` of each measure and pair of layers. Plain arrays are called "X" and "Y".

        Raises:
            ValueError: No rows have been added, or an update was interrupted halfway.

        Warns:
            UndefinedWarning: Some scores are NaN.
            TrivialScoreWarning: There are so few rows that any data would give some of the scores.
        """
        with self._lock:
            if not self._rows:
                raise ValueError("there is nothing to score: no rows have been added")
            if len(self._cells) == 1 and not self._diverged:
                (((x, y), cell),) = self._cells.items()
                return scores_from_core(cell.scores(x[1], y[1], self._options))
            rows, columns = (
                {name: (k, name) in self._diverged for k, name in self._widths if k == side}
                for side in (0, 1)
            )
            values = np.full((len(self._measures), len(rows) * len(columns)), np.nan)
            cells: dict[tuple[str, Any], list[int]] = {}
            for number, ((x, y), cell) in enumerate(self._cells.items()):
                if {x, y} & self._diverged:
                    continue
                if cell.rows != self._rows:
                    raise ValueError(
                        "an update was interrupted, so the layers differ in their rows; "
                        "start again with a new accumulator"
                    )
                one, causes = convert_scores(cell.scores(x[1], y[1], self._options))
                values[:, number] = one.values.ravel()
                for measure, reason, _ in causes:
                    cells.setdefault((measure, reason), []).append(number)
        grid = values.reshape(-1, len(rows), len(columns))
        return attach_remarks(
            Scores(grid, self.measures, list(rows), list(columns)),
            [Cause(*key, np.array(own, np.uint32)) for key, own in cells.items()]
            + diverged_causes(self._measures, rows, columns),
        )
