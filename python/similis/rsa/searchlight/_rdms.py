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
    """Estimate the RDM of each neighbourhood, and keep them all.

    If you only need the scores of models, `score` needs far less memory.

    Args:
        data: One subject's measurements, as observations × channels or in any form of `score`'s.
        neighbourhoods: The `Neighbourhoods` to visit.
        events: The condition of each observation. For `Epochs`, text names a column of their
            metadata, and None takes their own events.
        method: "correlation", "euclidean", "mahalanobis", "crossnobis", "poisson" or "poisson_cv".
        noise, residuals: How the noise of each neighbourhood is estimated for mahalanobis and
            crossnobis, and from what; `score` explains them.
        folds: For cross-validation, the fold of each observation, such as its run.
        threads: How many to use. By default, all usable cores.
        memory_limit: The most memory to use beyond the inputs, in bytes or as text such as "2GB".
        progress: True for a progress bar, or a function that gets the share done.

    Returns:
        The `RDMs`, with the neighbourhoods' `places` as RDM descriptors. The conditions are
        sorted, and the pattern descriptor "events" names them.

    Raises:
        ValueError: The data, neighbourhoods and events do not fit each other or the method.
        MemoryLimitError: The RDMs do not fit the memory limit.

    Warns:
        UndefinedWarning: Some RDMs cannot be estimated, and hold NaN.
        InputWarning: The noise should be estimated and is not.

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
    """Estimate the RDM of each sphere from a list of its voxels, with rsatoolbox's arguments.

    `calc_rdms` does the same for any `Neighbourhoods`.

    Args:
        data_2d: Observations × voxels, or a NIfTI image or its path.
        centers: The centre of each sphere, as `get_volume_searchlight` gives them.
        neighbors: For each sphere, the columns of the data that it holds.
        events: The condition of each observation.
        method: "correlation", "euclidean", "mahalanobis", "crossnobis", "poisson" or "poisson_cv".
        verbose: It has no effect.
        folds: For cross-validation, the fold of each observation, such as its run.
        noise, residuals: How the noise of each sphere is estimated for mahalanobis and crossnobis,
            and from what; `score` explains them.
        threads: How many to use. By default, all usable cores.

    Returns:
        The `RDMs`, with the centres as the RDM descriptor "voxel_index". The conditions are
        sorted. An RDM that cannot be estimated holds NaN.

    Raises:
        ValueError: The data, centres, spheres and events do not fit each other or the method.
        MemoryLimitError: The RDMs do not fit in memory.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa import searchlight
        >>> centres, spheres = searchlight.get_volume_searchlight(np.ones((3, 3, 3)))
        >>> data = np.random.default_rng(0).normal(size=(4, 27))
        >>> searchlight.get_searchlight_RDMs(data, centres, spheres, range(4)).dissimilarities.shape
        (27, 6)
    """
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
    """Score models on the stored RDMs of a searchlight.

    Args:
        sl_RDM: The RDMs, as `calc_rdms` or `get_searchlight_RDMs` returned them.
        models: One model or a list.
        eval_function: With `inference.eval_fixed`, all RDMs are scored at once. Any other gets the
            models, one RDM, `method` and `theta`, and the means of its result are kept.
        method: How a model is scored: a method of `rdm.compare`, such as "corr" or "rho-a".
        theta: The parameters of each model, for models that have any.
        n_jobs: The threads for `eval_fixed`. None, or a number below 1, takes all usable cores.

    Returns:
        The scores, as models × centres.

    Raises:
        ValueError: The method is unknown, or the models have other conditions than the RDMs.

    Warns:
        UndefinedWarning: Some RDMs hold NaN or cannot be scored. They get NaN.

    Examples:
        >>> from similis import rsa
        >>> rdms = rsa.rdm.RDMs([[1, 2, 3], [3, 2, 1]])
        >>> model = rsa.model.ModelFixed("rising", [1, 2, 3])
        >>> rsa.searchlight.evaluate_models_searchlight(rdms, model).round(2).tolist()
        [[1.0, -1.0]]
    """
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
