"""What lies behind a score."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis._compare import pair_job
from similis._options import Precision, Settings
from similis._warnings import scores_from_core


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Details:
    """A score with its parts. Each part is also an attribute and an item.

    Attributes:
        measure: The canonical name.
        parts: Arrays by name, such as "correlations", "rotation", "matching" or "targets". There
            are none if the score is undefined.
        meanings: A sentence about each part.
    """

    measure: str
    score: float
    parts: dict[str, NDArray[Any]]
    meanings: dict[str, str]

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.parts:
            raise KeyError(f"{self.measure} has no {name!r}; it has {list(self.parts)}")
        return self.parts[name]

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __repr__(self) -> str:
        lines = [f"  {k} {self.parts[k].shape}: {text}" for k, text in self.meanings.items()]
        return "\n".join([f"{self.measure} = {self.score:.6g}", *lines])


def details(
    X: Any,
    Y: Any,
    measure: str,
    *,
    groups: Any = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
) -> Details:
    """Score a pair as `compare` does, and keep what the measure found on the way.

    Under a name with `reverse`, the parts speak of X and Y after the swap.
    """
    job = pair_job(X, Y, measure, Settings(threads, precision, memory_limit), groups)
    x, y = job.open()
    result = _core.details(x, y, job.measures[0], job.settings.for_core())
    scores = scores_from_core(result.scores)
    parts = result.parts
    return Details(
        scores.measures[0],
        scores.values.item(),
        {
            part.name: part.values().astype(np.intp) if part.integers else part.values()
            for part in parts
        },
        {part.name: part.meaning for part in parts},
    )
