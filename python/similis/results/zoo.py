"""Many models, each compared with every other."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import os
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.map import Map
from similis.results.origin import methods_paragraph
from similis.results.remarks import Labels, as_remarks, causes_of, with_summary
from similis.results.scores import Scores, canonical

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class LayerMatch(NamedTuple):
    """A layer, and the closest layer of another model.

    Examples:
        >>> from similis.models import LayerMatch
        >>> LayerMatch("cka", "gpt2", "h.0", "bert", "encoder.layer.1", 0.6).closest
        'encoder.layer.1'
    """

    measure: str
    model: str
    layer: str
    other: str
    closest: str
    score: float


def _mean_of_best(closeness: NDArray[np.float64], starts: list[int]) -> NDArray[np.float64]:
    """For each block, the mean over its rows of their greatest values. NaN is left out."""
    best = np.fmax.reduceat(closeness, starts, axis=1)
    sums = np.add.reduceat(np.nan_to_num(best), starts)
    counts = np.add.reduceat(~np.isnan(best), starts, dtype=int)
    return np.asarray(sums / np.where(counts, counts, np.nan))


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Zoo:
    """What `similis.models.zoo` gives.

    Attributes:
        models: The names of each model's layers.
        layers: The scores of every layer against every layer, labelled "model/layer".

    Examples:
        >>> import numpy as np, similis
        >>> x, y, z = np.random.default_rng(0).normal(size=(3, 50, 4))
        >>> found = similis.models.zoo({"a": [x, y], "b": [y, x], "c": [z]})
        >>> found.matches()[0][1:5]
        ('a', '0', 'b', '1')
        >>> found.map().points.shape
        (3, 2)
    """

    models: dict[str, list[str]]
    layers: Scores

    def __repr__(self) -> str:
        text = f"<Zoo: {len(self.models)} models under {', '.join(self.layers.measures)}>"
        return with_summary(text, self.layers.undefined, self.layers.cautions)

    @functools.cached_property
    def _spans(self) -> dict[str, slice]:
        ends = itertools.pairwise([0, *itertools.accumulate(map(len, self.models.values()))])
        return dict(zip(self.models, itertools.starmap(slice, ends), strict=True))

    def _name(self, measure: str | None) -> str:
        known = self.layers.measures
        return known[0] if measure is None else measure if measure in known else canonical(measure)

    def _sign(self, measure: str) -> int:
        return 1 if self.layers.directions[measure] == "higher" else -1

    @functools.cached_property
    def scores(self) -> Scores:
        """For each pair of models, the mean score of their layers with their closest matches."""
        layers, names = self.layers, list(self.models)
        starts = [span.start for span in self._spans.values()]
        values = [
            sign
            * (_mean_of_best(sign * table, starts) + _mean_of_best(sign * table.T, starts).T)
            / 2
            for table, sign in zip(layers.values, map(self._sign, layers.measures), strict=True)
        ]
        found = Scores(
            np.array(values), layers.measures, names, names, directions=layers.directions
        )
        found.origins = layers.origins
        owner = np.repeat(np.arange(len(names)), list(map(len, self.models.values())))
        labels = Labels(layers.measures, layers.rows, layers.columns)
        undefined, cautions = [], []
        for remarks in (layers.undefined, layers.cautions):
            for cause in causes_of(remarks, labels, _core.RemarkKind.caution):
                down, across = np.divmod(cause.cells, len(owner))
                pairs = np.unique(owner[down] * len(names) + owner[across]).astype(np.uint32)
                is_nan = np.isnan(found[cause.measure].ravel()[pairs])
                undefined.append(cause._replace(cells=pairs[is_nan]))
                cautions.append(cause._replace(cells=pairs[~is_nan]))
        found.undefined, found.cautions = (
            as_remarks((c for c in causes if c.cells.size), Labels(layers.measures, names, names))
            for causes in (undefined, cautions)
        )
        return found

    def matches(self, measure: str | None = None) -> list[LayerMatch]:
        """For each layer, the closest layer of each other model; by default the first measure's."""
        name, found = self._name(measure), []
        for model, other in itertools.permutations(self.models, 2):
            block = self.layers[name][self._spans[model], self._spans[other]]
            for layer, row in zip(self.models[model], block, strict=True):
                if not np.isnan(row).all():
                    best = int(np.nanargmax(self._sign(name) * row))
                    closest = self.models[other][best], float(row[best])
                    found.append(LayerMatch(name, model, layer, other, *closest))
        return found

    def distances(self, measure: str | None = None) -> NDArray[np.float64]:
        """Models × models: how far each score falls short of the closest that any pair has.

        That is a model's score with itself, so these are 1 − CKA for CKA, and a distance itself.

        Raises:
            ValueError: Some pair of models has no score.
        """
        name = self._name(measure)
        closeness = self._sign(name) * self.scores[name]
        if np.isnan(closeness).any():
            worst = list(self.models)[np.isnan(closeness).sum(axis=1).argmax()]
            raise ValueError(f"a map or a tree needs every score, but {worst} lacks some of {name}")
        table: NDArray[np.float64] = closeness.max() - (closeness + closeness.T) / 2
        np.fill_diagonal(table, 0)
        return table

    def map(self, measure: str | None = None, dimensions: int = 2) -> Map:
        """The models, placed by multidimensional scaling of their `distances`."""
        found = _core.embed(self.distances(measure), max(0, dimensions))
        return Map(self._name(measure), list(self.models), found.points, found.stress)

    def linkage(self, measure: str | None = None) -> NDArray[np.float64]:
        """The tree of their `distances` by average linkage, as SciPy's `dendrogram` takes it."""
        from scipy.cluster.hierarchy import linkage

        upper = self.distances(measure)[np.triu_indices(len(self.models), 1)]
        return np.asarray(linkage(upper, "average", optimal_ordering=True), np.float64)

    def methods(self) -> str:
        """A paragraph for a paper, which names the models, layers, pooling and measures."""
        return (
            f"{methods_paragraph(self.layers)} The score of two models is the mean score of each "
            "layer with the closest layer of the other model, averaged over both directions. The "
            "map (metric multidimensional scaling) and the dendrogram (average linkage) take as "
            "distances how far these scores fall short of the closest one."
        )

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """For each measure a heat map, the map and the dendrogram, written to any `path`."""
        from similis.present.zoo import plot_zoo

        return plot_zoo(self, path)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that works offline."""
        from similis.present.zoo import write_zoo_report

        write_zoo_report(self, path)
