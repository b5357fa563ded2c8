"""What lies behind a score."""

import dataclasses
from typing import Any

from numpy.typing import NDArray

from similis.results.remarks import Remarked, with_summary


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Details(Remarked):
    """A score with its parts. Each part is also an attribute and an item.

    Attributes:
        measure: The canonical name.
        parts: Arrays by name, such as "correlations", "rotation", "matching" or "targets". There
            are none if the score is undefined.
        meanings: A sentence about each part.
        undefined, cautions: As in `Scores`.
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
