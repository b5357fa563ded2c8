"""An RDM for each time point."""

from typing import Any

import numpy as np

from similis import _core
from similis.rsa._descriptors import groups_of
from similis.rsa._docstrings import filling
from similis.rsa.data._temporal import TemporalDataset, as_any_dataset
from similis.rsa.rdm._calc import ARGUMENTS
from similis.rsa.rdm._estimation import Estimation, Recipe, for_each_dataset
from similis.rsa.rdm._rdms import RDMs, rdms_from_dict
from similis.run.options import Progress, make_options, reporter

_movie = filling(
    ARGUMENTS
    | {
        "dataset": """
dataset: A `TemporalDataset`, or a list of them, whose RDMs then follow one another.""",
        "time_descriptor": """
time_descriptor: The descriptor that tells the time points apart. Those that have the same
    value are averaged.""",
        "bins": """
bins: For each bin, a list of all its values of that descriptor, not its edges. The
    measurements are first averaged within each bin.""",
        "unbalanced": """
unbalanced: Whether to estimate as `calc_rdm_unbalanced` does.""",
        "threads": """
threads: How many threads to use. By default, one for each core that the job may use.""",
        "progress": """
progress: True for a progress bar, or a function that gets the share done.""",
        "outcome": """
Returns:
    `RDMs` with one RDM for each time point or bin, and the time descriptors among their
    `rdm_descriptors`. Their `dissimilarity_measure` is `method`, although "euclidean" and
    "mahalanobis" are squared here too.

Raises:
    ValueError: The dataset has no time axis, a bin is empty, or `calc_rdm` would refuse the
        data of a time point.

Warns:
    UndefinedWarning: A condition's pairs are NaN, because its rows hold NaN or because it has
        no correlation.
    InputWarning: `noise` or `cv_descriptor` was given to a method that ignores it.""",
    }
)


@_movie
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
    """Estimate an RDM at each time point, as `calc_rdm` does for one.

    A precision that is given as `noise` serves all time points. Given the name of a way to estimate
    it, each time point has an estimate of its own.

    Args:
        {dataset, method, descriptor, noise, cv_descriptor, prior_lambda, prior_weight}
        {time_descriptor, bins, unbalanced, threads, progress}

    {outcome}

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
        estimation.warn_of_unused()
        estimation.warn_of_gaps(found.flat_conditions, found.missing_conditions)
        fields = estimation.descriptors(data.n_time)
        fields["rdm_descriptors"] |= data.time_descriptors | {"index": list(range(data.n_time))}
        entries = np.asarray(found.rdms)
        return rdms_from_dict(
            fields | {"dissimilarities": entries, "dissimilarity_measure": method}
        )

    return for_each_dataset(dataset, noise, descriptor, film)
