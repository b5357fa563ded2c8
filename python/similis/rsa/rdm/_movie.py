"""An RDM for each time point."""

from typing import Any

import numpy as np

from similis import _core
from similis.rsa._descriptors import groups_of
from similis.rsa.data._temporal import TemporalDataset, as_any_dataset
from similis.rsa.rdm._estimation import Estimation, Recipe, for_each_dataset
from similis.rsa.rdm._rdms import RDMs, rdms_from_dict
from similis.run.options import Progress, make_options, reporter


def calc_rdm_movie(
    dataset: Any,
    method: str = "euclidean",
    descriptor: str | None = None,
    noise: Any = None,
    cv_descriptor: str | None = None,
    prior_lambda: float = 1.0,
    prior_weight: float = 0.1,
    time_descriptor: str = "time",
    bins: Any = None,
    unbalanced: bool = False,
    *,
    threads: int | None = None,
    progress: Progress = None,
) -> RDMs:
    """`calc_rdm` at each time point.

    Args:
        dataset: A `TemporalDataset`, or a list of them, whose RDMs then follow one another.
        method, descriptor, cv_descriptor, prior_lambda, prior_weight: As in `calc_rdm`.
        noise: As in `calc_rdm`. A precision serves all time points; given the name of a method,
            each time point has an estimate of its own.
        time_descriptor: What tells the time points apart. Those of one value are averaged.
        bins: Lists of its values. The measurements are first averaged within each list.
        unbalanced: Use `calc_rdm_unbalanced`.
        threads, progress: As in `similis.pairwise`.

    Returns:
        RDMs whose `rdm_descriptors` have the time descriptors. Their measure is `method`.

    Raises:
        ValueError: The dataset has no time axis, or `calc_rdm` would refuse it.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> trials = np.array([[[0, 0, 0]], [[1, 2, 3]]])  # 2 trials, 1 sensor, 3 time points
        >>> movie = rsa.rdm.calc_rdm_movie(rsa.data.TemporalDataset(trials))
        >>> movie.dissimilarities.tolist(), movie.rdm_descriptors["time"].tolist()
        ([[1.0], [4.0], [9.0]], [0, 1, 2])
    """
    prior = (prior_lambda, prior_weight)
    recipe = Recipe(method, descriptor, cv_descriptor, prior, unbalanced=bool(unbalanced))

    def film(given: Any, own_noise: Any) -> RDMs:
        data = as_any_dataset(given)
        if not isinstance(data, TemporalDataset):
            raise ValueError("this dataset has no time axis; use calc_rdm, or a TemporalDataset")
        moments = list(groups_of(data.time_descriptors, time_descriptor))
        if bins is not None or len(moments) < data.n_time:
            data = data.bin_time(time_descriptor, moments if bins is None else bins)
        estimation = Estimation(data, own_noise, recipe)
        with reporter(progress) as report:
            found = _core.estimate_movie(
                list(data.measurements), *estimation.arguments, make_options(threads), report
            )
        estimation.warn_of_gaps(found.flat_conditions, found.missing_conditions)
        fields = estimation.descriptors(data.n_time)
        fields["rdm_descriptors"] |= data.time_descriptors | {"index": list(range(data.n_time))}
        entries = np.asarray(found.rdms)
        return rdms_from_dict(
            fields | {"dissimilarities": entries, "dissimilarity_measure": method}
        )

    return for_each_dataset(dataset, noise, descriptor, film)
