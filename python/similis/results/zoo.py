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
from similis.results.remarks import GridLabels, as_remarks, causes_of, with_summary
from similis.results.scores import Scores, canonical

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class LayerMatch(NamedTuple):
    """A layer, and the closest layer of another model. `Zoo.matches` gives a list of these.

    Attributes:
        measure: The canonical name of the measure.
        model, layer: The names of a model and of one of its layers.
        other: The name of the other model.
        closest: The layer of `other` that is closest to `layer`.
        score: The score of those two layers.

    Examples:
        >>> import numpy as np, similis
        >>> x, y = np.random.default_rng(0).normal(size=(2, 50, 4))
        >>> found = similis.models.zoo({"a": {"fc": x}, "b": {"early": y, "late": 2 * x}})
        >>> match = found.matches()[0]
        >>> match.layer, match.other, match.closest, round(match.score, 2)
        ('fc', 'b', 'late', 1.0)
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
    """Many models, each compared with every other. `similis.models.zoo` gives it.

    Attributes:
        models: For each model's name, the names of its layers.
        layers: The `Scores` of every layer against every layer, labelled "model/layer". Any
            p-values and intervals are here.

    Examples:
        Model b is a noisy copy of a, and c is unrelated.

        >>> import numpy as np, similis
        >>> x, noise, z = np.random.default_rng(0).normal(size=(3, 200, 4))
        >>> found = similis.models.zoo({"a": [x], "b": [x + noise / 2], "c": [z]})
        >>> found.scores["cka"][0].round(1)
        array([1. , 0.8, 0. ])
        >>> [(match.model, match.other) for match in found.matches() if match.score > 0.5]
        [('a', 'b'), ('b', 'a')]
        >>> found.distances()[0].round(1)
        array([0. , 0.2, 1. ])
        >>> found.map().points.shape
        (3, 2)
        >>> sorted(found.linkage()[0, :2].tolist())  # a and b join first
        [0.0, 1.0]
        >>> "multidimensional scaling" in found.methods()
        True
        >>> figure = found.plot()
        >>> found.report("zoo.html")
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
        """The `Scores` of models × models.

        Each layer is matched with the closest layer of the other model. The scores of those matches
        are averaged over the layers, and then over both directions. Undefined scores are left out.
        """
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
        labels = GridLabels(layers.measures, layers.rows, layers.columns)
        undefined, cautions = [], []
        for remarks in (layers.undefined, layers.cautions):
            for cause in causes_of(remarks, labels, _core.RemarkKind.caution):
                down, across = np.divmod(cause.cells, len(owner))
                pairs = np.unique(owner[down] * len(names) + owner[across]).astype(np.uint32)
                is_nan = np.isnan(found[cause.measure].ravel()[pairs])
                undefined.append(cause._replace(cells=pairs[is_nan]))
                cautions.append(cause._replace(cells=pairs[~is_nan]))
        found.undefined, found.cautions = (
            as_remarks(
                (c for c in causes if c.cells.size), GridLabels(layers.measures, names, names)
            )
            for causes in (undefined, cautions)
        )
        return found

    def matches(self, measure: str | None = None) -> list[LayerMatch]:
        """For each layer, find the closest layer of each other model.

        Args:
            measure: One of the measures that were computed. The default is the first.

        Returns:
            A `LayerMatch` for each layer and other model, unless all their scores are undefined.

        Raises:
            KeyError: That measure was not computed.
        """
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
        """Turn the models' `scores` into distances, as the map and the tree need them.

        A distance is how far a score falls short of the closest score of all, which is usually a
        model's with itself. That gives 1 − CKA for CKA, and leaves a distance as it is.

        Args:
            measure: One of the measures that were computed. The default is the first.

        Returns:
            A symmetric array of models × models, with 0 on its diagonal.

        Raises:
            ValueError: Some pair of models has no score.
            KeyError: That measure was not computed.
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
        """Place the models as points, so that close models lie near each other.

        This is multidimensional scaling of their `distances`.

        Args:
            measure: One of the measures that were computed. The default is the first.
            dimensions: How many coordinates each point has, from 1 to 3.

        Returns:
            A `Map`, with a point for each model.

        Raises:
            ValueError: Some pair of models has no score, or `dimensions` is out of range.
            KeyError: That measure was not computed.
        """
        found = _core.embed(self.distances(measure), max(0, dimensions))
        return Map(self._name(measure), list(self.models), found.points, found.stress)

    def linkage(self, measure: str | None = None) -> NDArray[np.float64]:
        """Join the models into a tree, the closest first, by average linkage of their `distances`.

        Args:
            measure: One of the measures that were computed. The default is the first.

        Returns:
            A linkage matrix, as `scipy.cluster.hierarchy.dendrogram` takes it. Each row has the two
            groups that join, their distance, and the number of their models.

        Raises:
            ValueError: Some pair of models has no score.
            KeyError: That measure was not computed.
        """
        from scipy.cluster.hierarchy import linkage

        upper = self.distances(measure)[np.triu_indices(len(self.models), 1)]
        return np.asarray(linkage(upper, "average", optimal_ordering=True), np.float64)

    def methods(self) -> str:
        """Describe the comparison for the methods section of a paper.

        Returns:
            A paragraph that names the models, layers, pooling and measures.
        """
        return (
            f"{methods_paragraph(self.layers)} The score of two models is the mean score of each "
            "layer with the closest layer of the other model, averaged over both directions. The "
            "map (metric multidimensional scaling) and the dendrogram (average linkage) take as "
            "distances how far these scores fall short of the closest one."
        )

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """Draw a heat map of the models, their map and their tree, for each measure.

        Args:
            path: A .png, .pdf, .svg or .jpg file to write, if any.

        Returns:
            The Matplotlib figure.

        Raises:
            ValueError: The file's name has another ending.
            OSError: The file cannot be written.
        """
        from similis.present.zoo import plot_zoo

        return plot_zoo(self, path)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that works offline, with the figures, scores and matches.

        Args:
            path: The .html file to write.

        Raises:
            ValueError: The file's name has another ending.
            OSError: The file cannot be written.
        """
        from similis.present.zoo import write_zoo_report

        write_zoo_report(self, path)
