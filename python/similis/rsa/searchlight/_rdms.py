"""The RDMs of neighbourhoods, stored."""

from typing import Any

import numpy as np

from similis import _core
from similis.inputs.adapter import as_input
from similis.io.images import is_image, read_observations
from similis.rsa.inference._evaluate import eval_fixed, predictions_of
from similis.rsa.rdm._conditions import as_stack
from similis.rsa.rdm._rdms import RDMs, rdms_from_dict
from similis.rsa.searchlight._neighbourhoods import Neighbourhoods
from similis.rsa.searchlight._study import Array, Noise, Study, warn_of_gaps
from similis.run.options import Progress, RunOptions, make_options, reporter


def _estimate(study: Study, places: Any, running: RunOptions, progress: Progress) -> RDMs:
    with reporter(progress) as report:
        vectors = study.search(_core.neighbourhood_rdms, study.where._all, running, report)
    return rdms_from_dict(
        {
            "dissimilarities": vectors,
            "dissimilarity_measure": study.method,
            "descriptors": {},
            "rdm_descriptors": places,
            "pattern_descriptors": {"events": study.conditions},
        }
    )


def calc_rdms(
    data: Any,
    neighbourhoods: Neighbourhoods,
    events: Any = None,
    *,
    method: str = "correlation",
    noise: Noise = None,
    residuals: Any = None,
    folds: Any = None,
    threads: int | None = None,
    memory_limit: float | str | None = None,
    progress: Progress = None,
) -> RDMs:
    """The RDM of each neighbourhood. The arguments are those of `score`, which needs less memory.

    Returns:
        The RDMs, with the neighbourhoods' `places` as their descriptors, and their conditions
        sorted. One that has no value holds NaN, and one warning counts those.

    Raises:
        ValueError: As `score`.
        MemoryError: The RDMs do not fit the memory limit.

    Examples:
        >>> from similis.rsa import searchlight
        >>> data = [[0, 0, 0], [1, 1, 3], [3, 3, 1]]
        >>> where = searchlight.regions([1, 1, 2])
        >>> rdms = searchlight.calc_rdms(data, where, ["a", "b", "c"], method="euclidean")
        >>> rdms.dissimilarities.tolist()
        [[1.0, 9.0, 4.0], [9.0, 1.0, 4.0]]
    """
    study = Study(data, neighbourhoods, events, folds, method, noise, residuals)
    running = RunOptions(threads, memory_limit=memory_limit)
    rdms = _estimate(study, neighbourhoods.places, running, progress)
    warn_of_gaps(np.isnan(rdms.dissimilarities.sum(axis=1)), study.has_noise)
    return rdms


def get_searchlight_RDMs(
    data_2d: Any,
    centers: Any,
    neighbors: Any,
    events: Any,
    method: str = "correlation",
    verbose: bool = False,
    *,
    folds: Any = None,
    noise: Noise = None,
    residuals: Any = None,
    threads: int | None = None,
) -> RDMs:
    """`calc_rdms` for a list of each sphere's voxels, with `centers` as "voxel_index"."""
    data = read_observations(data_2d, "the data")[0] if is_image(data_2d) else data_2d
    given = as_input(data, "the data")
    where = Neighbourhoods(neighbors, given.source.shape[1:] or 1)
    study = Study(given, where, events, folds, method, noise, residuals)
    return _estimate(study, {"voxel_index": centers}, RunOptions(threads), None)


def evaluate_models_searchlight(
    sl_RDM: Any,
    models: Any,
    eval_function: Any = eval_fixed,
    method: str = "corr",
    theta: Any = None,
    n_jobs: int | None = None,
) -> Array:
    """Models × centres. A centre whose RDM cannot be scored is NaN."""
    if getattr(eval_function, "__name__", None) != "eval_fixed":
        results = (eval_function(models, rdm, method=method, theta=theta) for rdm in sl_RDM)
        return np.array([result.get_means() for result in results]).T
    vectors, conditions = as_stack(sl_RDM, "sl_RDM")
    predictions = predictions_of(models, theta, conditions)
    usable = np.flatnonzero(np.isfinite(vectors).all(axis=1))
    scores = np.full((len(predictions), len(vectors)), np.nan)
    if len(usable):
        found = _core.compare_rdms(
            predictions,
            vectors[usable],
            method,
            None,
            True,
            make_options(n_jobs if n_jobs and n_jobs > 0 else None),
        )
        scores[:, usable] = found.scores
        scores[:, usable[[fault.index for fault in found.degenerate if fault.stack == 1]]] = np.nan
    warn_of_gaps(np.isnan(scores).all(axis=0))
    return scores
