"""An entry of the catalog as a function."""

import dataclasses
from typing import Any

from similis import _core
from similis.catalog.steps import merged_samples, with_features_last
from similis.inputs.representation import Precomputed, Representation
from similis.results.warnings import warn_of_entry
from similis.run.compare import compare

_MATRIX_MAKERS = {"kernel": _core.kernel_matrix, "rdm": _core.dissimilarity_matrix}


@dataclasses.dataclass(frozen=True)
class CatalogFunction:
    """Call it with X and Y, or with X alone if it makes a matrix. Keywords fill placeholders."""

    id: str
    parameters: dict[str, float] = dataclasses.field(default_factory=dict)

    @property
    def name(self) -> str:
        """What it computes."""
        return _core.find_entry(self.id, self.parameters).name

    def __call__(self, X: Any, Y: Any = None, **parameters: float) -> Any:
        entry = _core.find_entry(self.id, self.parameters | parameters)
        if maker := _MATRIX_MAKERS.get(entry.id.split("/")[0]):
            return maker(merged_samples(X), entry.name)
        if Y is None:
            raise TypeError(f"{self.id} needs two inputs, X and Y, but got one")
        warn_of_entry(entry)
        x, y = (_as_input(data, label, entry.takes) for data, label in ((X, "X"), (Y, "Y")))
        return compare(x, y, entry.id if entry.registered else entry.name)


def _as_input(data: Any, label: str, kind: _core.Kind) -> Any:
    if isinstance(data, Representation):
        return data
    if kind == _core.Kind.features:
        return with_features_last(data, label)
    return Precomputed(data, "kernel" if kind == _core.Kind.kernel else "rdm", borrow=True)
