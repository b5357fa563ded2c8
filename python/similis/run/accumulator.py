"""Exact scores of rows that come in batches."""

import threading
from collections.abc import Iterable
from typing import Any

from similis import _core
from similis.inputs.adapter import as_input
from similis.inputs.alignment import align, with_features
from similis.results.from_core import scores_from_core
from similis.results.scores import Scores
from similis.run.job import checked_names
from similis.run.options import make_options


class Accumulator:
    """Takes batches of rows, and gives the scores of all of them, as if they were one array.

    Its memory is the square of the two widths together, however many rows come. It can be pickled.

    Args:
        measures: Any that follow from the columns' means and covariance, such as linear `cka`,
            `procrustes`, `cca` or regression with a fixed penalty; none with `prep` or `cv`.
    """

    def __init__(
        self,
        measures: str | Iterable[str] = "cka",
        *,
        threads: int | None = None,
        memory_limit: float | str | None = None,
    ) -> None:
        self.__setstate__((_core.Accumulator(checked_names(measures)), threads, memory_limit))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._state, *self._keywords, self._features

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._state: _core.Accumulator = state[0]
        self._keywords = state[1:3]
        # The names of X's and Y's columns in the first batch, which later ones are matched to.
        self._features: list[list[str] | None] = state[3] if state[3:] else [None, None]
        self._options = make_options(state[1], memory_limit=state[2])
        self._lock = threading.Lock()

    @property
    def measures(self) -> list[str]:
        return self._state.measures

    @property
    def rows(self) -> int:
        return self._state.rows

    def __repr__(self) -> str:
        return f"<Accumulator: {self.rows} rows under {', '.join(self.measures)}>"

    def update(self, X_rows: Any, Y_rows: Any) -> "Accumulator":
        """Add a batch of any size; its rows are matched by label. A refused one leaves no trace."""
        inputs = align([as_input(X_rows, "X"), as_input(Y_rows, "Y")])
        with self._lock:
            features = self._features if self.rows else [given.features for given in inputs]
            x, y = (
                with_features(given, names, "the first batch").matrix()
                for given, names in zip(inputs, features, strict=True)
            )
            self._state.update(x, y, self._options)
            self._features = features
        return self

    def merge(self, other: "Accumulator") -> "Accumulator":
        """Add the rows of another, which stays as it is."""
        snapshot = _core.Accumulator(other.measures)
        with other._lock:
            snapshot.merge(other._state, self._options)
        with self._lock:
            for a, b in zip(self._features, other._features, strict=True):
                if a and b and a != b and sorted(a) == sorted(b):
                    raise ValueError("the two accumulators have their columns in different orders")
            features = self._features if self.rows else other._features
            self._state.merge(snapshot, self._options)
            self._features = features
        return self

    def scores(self) -> Scores:
        """One score for each measure, of the rows so far."""
        with self._lock:
            return scores_from_core(self._state.scores("X", "Y", self._options))
