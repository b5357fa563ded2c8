"""What lies behind a score."""

import dataclasses
from typing import Any

from numpy.typing import NDArray

from similis.results.remarks import Remarked, with_summary


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Details(Remarked):
    """What `details` returns: a score, and the arrays that the measure found on the way.

    Each part is also an attribute and an item, so ``found.rotation``, ``found["rotation"]`` and
    ``found.parts["rotation"]`` are the same. Printing the result lists its parts with their
    meanings.

    Attributes:
        measure: The canonical name of the measure.
        score: What `compare` gives.
        parts: Arrays by name, such as "correlations", "rotation", "matching" or "targets". There
            are none if the score is undefined.
        meanings: A sentence about each part, under the same names.
        undefined: A `Remark` with the reason, if a score is NaN.
        cautions: A `Remark` for each reason why the result is easy to misread.

    Examples:
        Y is X with its columns in another order, and the measure finds that order:

        >>> import numpy as np, similis
        >>> X = np.random.default_rng(0).normal(size=(50, 3))
        >>> found = similis.details(X, X[:, [2, 0, 1]], "permutation_metric")
        >>> list(found.parts)
        ['matching']
        >>> found.matching.tolist()
        [1, 2, 0]
    """

    measure: str
    score: float
    parts: dict[str, NDArray[Any]]
    meanings: dict[str, str]

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.parts:
            raise KeyError(
                f"{self.measure} has no {name!r}; it has {list(self.parts) or 'no parts'}"
            )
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
        text = "\n".join([f"{self.measure} = {self.score:.6g}", *lines])
        return with_summary(text, self.undefined, self.cautions)
