"""Where the maps of a group of subjects lie above chance, corrected for testing every point."""

import dataclasses
import math
import os
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.arrays import as_array
from similis.io.gifti import as_surface, is_gifti
from similis.io.images import Space, is_image, read_maps
from similis.results.warnings import ScoreWarning, UndefinedWarning, warn
from similis.rsa._adjacency import Graph, grid, mesh, of_matrix, unconnected
from similis.rsa.searchlight import Neighbourhoods
from similis.run.options import Progress, check_count, make_options, reporter

__all__ = ["Cluster", "GroupTest", "sign_flip_test"]

Correction = Literal["max", "cluster", "tfce"]
Alternative = Literal["greater", "less", "two-sided"]

_ALTERNATIVES = {
    name.replace("_", "-"): value for name, value in _core.MapAlternative.__members__.items()
}


class Cluster(NamedTuple):
    """Connected points whose t exceeds the threshold.

    Attributes:
        points: Their positions in the flattened map, in ascending order.
        mass: The sum of their t.
        p_value: Corrected. It says that there is an effect, but not which points have it.

    Examples:
        >>> from similis.rsa.group import sign_flip_test
        >>> maps = [[5, 4, 0], [4, 6, 1], [6, 5, -1], [5, 5, 0], [4, 4, 0]]
        >>> (cluster,) = sign_flip_test(maps, correction="cluster").clusters
        >>> cluster.points.tolist(), cluster.p_value
        ([0, 1], 0.03125)
    """

    points: NDArray[np.intp]
    mass: float
    p_value: float


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class GroupTest:
    """The result of `sign_flip_test`. Its maps have the shape of one subject's.

    Attributes:
        means: The mean over the subjects.
        t: The t statistic: the mean less chance, divided by its standard error.
        statistics: What was tested: t, the mass of the point's cluster (0 for none), or its TFCE.
        p_values: Corrected for the whole map. NaN where a point was left out.
        null: The largest statistic of each flip.
        clusters: With the correction "cluster", the heaviest first.
        threshold: The t that formed those clusters; otherwise NaN.
        correction: "max", "cluster" or "tfce".
        exact: Whether all flips that exist were taken.

    Examples:
        >>> from similis.rsa.group import sign_flip_test
        >>> sign_flip_test([[5, 1], [4, -1], [6, 2], [5, -2], [4, 0]])
        <GroupTest: max, all 32 flips; 1 of 2 points have p ≤ 0.05>
    """

    means: NDArray[np.float64]
    t: NDArray[np.float64]
    statistics: NDArray[np.float64]
    p_values: NDArray[np.float64]
    null: NDArray[np.float64]
    clusters: list[Cluster]
    threshold: float
    correction: str
    exact: bool

    def __repr__(self) -> str:
        flips = f"{'all ' * self.exact}{len(self.null)} flips"
        counts = f"{(self.p_values <= 0.05).sum()} of {np.isfinite(self.p_values).sum()} points"
        return f"<GroupTest: {self.correction}, {flips}; {counts} have p ≤ 0.05>"


def _as_maps(maps: Any) -> tuple[NDArray[Any], Space]:
    if is_image(maps):
        return read_maps(maps, "the maps", one_each=True)
    if isinstance(maps, list | tuple) and len(shapes := set(map(np.shape, maps))) > 1:
        raise ValueError(
            f"the subjects' maps differ in shape: {sorted(shapes)}; where their masks differ, "
            "give each as to_map makes it"
        )
    values = as_array(maps, "the maps")
    if values.ndim < 2:
        raise ValueError(f"the maps must be subjects × points, not of shape {values.shape}")
    return values, Space("the maps", values.shape[1:])


def _as_graph(adjacency: Any, space: Space, has_clusters: bool) -> Graph:
    size = math.prod(space.shape)
    if adjacency is None:
        if has_clusters and is_gifti(space.image):
            raise ValueError("clusters on a surface need that surface, as adjacency (--surface)")
        return grid(space.shape) if has_clusters else unconnected(size)
    if isinstance(adjacency, Neighbourhoods):
        graph = adjacency._graph()
    elif isinstance(adjacency, str | os.PathLike | tuple) or (
        is_gifti(adjacency) or hasattr(adjacency, "faces")
    ):
        vertices, triangles, image = as_surface(adjacency)
        Space("the surface", space.shape, image).check_same(space)
        graph = mesh(len(vertices), triangles)
    else:
        graph = adjacency if isinstance(adjacency, Graph) else of_matrix(adjacency)
    if graph.size != size:
        advice = "test one model's scores at a time"
        if isinstance(adjacency, Neighbourhoods) and space.shape == adjacency.map_shape:
            advice = "with neighbourhoods, give the scores themselves, before to_map or to_image"
        raise ValueError(
            f"the adjacency is of {graph.size} points, but a subject's map has the shape "
            f"{space.shape}; {advice}"
        )
    return graph


def _choose(choices: Any, keyword: str, value: str) -> Any:
    if value not in choices:
        raise ValueError(f"{keyword} must be one of {tuple(choices)}, not {value!r}")
    return choices[value]


def _caution(values: NDArray[Any], test: GroupTest, chance: float) -> None:
    is_tested = np.isfinite(test.p_values.ravel())
    gaps = np.isnan(values).sum(axis=0)
    if count := ((gaps > 0) & (gaps < len(values))).sum():
        warn(f"{count} points are left out, since only some subjects have them", UndefinedWarning)
    if count := (~is_tested & (gaps == 0) & (values[0] != 0) & (values[0] != chance)).sum():
        warn(f"{count} points are left out, since all subjects are equal there", UndefinedWarning)
    if (least := 1 / (len(test.null) + (not test.exact))) > 0.05:
        cause = f"{len(values)} subjects" if test.exact else f"{len(test.null)} permutations"
        warn(f"with {cause}, no p-value can be below {least:.3g}", ScoreWarning)
    # Among this many values, even a strong effect leaves some on the other side of a true chance.
    if is_tested.sum() >= 20 and not (values[:, is_tested] < chance).any():
        warn(
            f"no value lies below {chance:g}, so that may not be their chance level: R², unique "
            "variance and accuracies are above 0 even for noise; test a score that has a sign, "
            "or a difference, or set chance",
            ScoreWarning,
        )


def sign_flip_test(
    maps: Any,
    adjacency: Any = None,
    *,
    correction: Correction = "max",
    alternative: Alternative = "greater",
    chance: float = 0.0,
    threshold: float | None = None,
    extent_power: float = 0.5,
    height_power: float = 2.0,
    step: float = 0.0,
    permutations: int = 9999,
    seed: int = 0,
    threads: int | None = None,
    memory_limit: float | str | None = None,
    progress: Progress = None,
) -> GroupTest:
    """Test each point of the subjects' maps against chance, corrected for the whole map.

    The p-values control the family-wise error: the chance of even one false finding in the map.

    If nothing is there, a subject's map less chance is as likely as its negative. So the signs of
    whole subjects are flipped, and each point is set against the largest statistic of each flip.
    To compare two models or conditions, test the differences of their maps.

    Args:
        maps: Subjects × any shape; or a NIfTI or GIFTI image or path for each subject; or one
            image with a map for each.
        adjacency: Which points touch, for clusters and TFCE: the `Neighbourhoods` of the scores,
            a surface as `searchlight.patches` takes it, or a square matrix, dense or sparse, over
            the flattened map. By default points touch along the axes of the map.
        correction: The statistic. "max" is each point's t. "cluster" is the sum of t over the
            connected points above `threshold`. "tfce" takes all thresholds at once.
        alternative: Whether the mean is "greater" or "less" than chance, or "two-sided".
        chance: The value of a point without an effect.
        threshold: For "cluster", the size of t to exceed. By default that of p = 0.05.
        extent_power, height_power: For "tfce", the powers of a cluster's size and of the threshold.
        step: For "tfce", sum over the multiples of this threshold, as MNE does. 0 integrates.
        permutations: How many flips. If no more exist, all are taken.
        seed: Fixes the random flips.
        threads: How many to use. By default, all usable cores.
        memory_limit: The most memory to use beyond the inputs, in bytes or as text such as "2GB".
        progress: True for a progress bar, or a function that gets the share done.

    Returns:
        The maps of the test. A point is left out, and is NaN, if a subject has NaN there or all
        have the same value.

    Raises:
        ValueError: There are fewer than 2 subjects, a value is infinite, the adjacency does not
            fit, or a setting belongs to another correction.
        MemoryLimitError: The work does not fit the memory limit.

    Warns:
        UndefinedWarning: Some points are left out.
        ScoreWarning: There are too few flips for a p-value of 0.05. Or no value lies below
            `chance`, so that it is probably not their chance level.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa.group import sign_flip_test
        >>> maps = np.random.default_rng(0).normal(size=(12, 30))
        >>> maps[:, 10:15] += 2
        >>> np.flatnonzero(sign_flip_test(maps, correction="tfce").p_values <= 0.05).tolist()
        [10, 11, 12, 13, 14]
    """
    settings = _core.FlipSettings(
        _choose(_core.MapCorrection.__members__, "correction", correction),
        _choose(_ALTERNATIVES, "alternative", alternative),
        check_count(permutations, "permutations", 1),
        check_count(seed, "seed"),
        chance,
        threshold,
        extent_power,
        height_power,
        step,
    )
    options = make_options(threads, memory_limit=memory_limit)
    stacked, space = _as_maps(maps)
    edges = np.ascontiguousarray(_as_graph(adjacency, space, correction != "max").edges, np.uint64)
    values = stacked.reshape(len(stacked), math.prod(space.shape))
    with reporter(progress) as report:
        found = _core.sign_flip_test(values, edges, settings, options, report)
    test = GroupTest(
        found.means().reshape(space.shape),
        found.t().reshape(space.shape),
        found.statistics().reshape(space.shape),
        found.p_values().reshape(space.shape),
        found.null(),
        [Cluster(np.array(c.points, np.intp), c.mass, c.p_value) for c in found.clusters],
        found.threshold,
        correction,
        found.exact,
    )
    _caution(values, test, chance)
    return test
