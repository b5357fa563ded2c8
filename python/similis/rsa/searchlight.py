"""An RDM for the sphere around each voxel. Voxels are flat indices, in C order, into the mask."""

import functools
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.adapter import as_input
from similis.inputs.arrays import as_array
from similis.inputs.groups import in_order_of
from similis.inputs.labels import Labels, Trust, as_column
from similis.inputs.matching import Side, pair
from similis.results.phrases import quote_some
from similis.results.warnings import InputWarning, UndefinedWarning, warn
from similis.rsa._descriptors import group_numbers, sorted_groups
from similis.rsa.inference._evaluate import eval_fixed, predicted_stacks, predictions_of
from similis.rsa.rdm._conditions import ALL_CONDITIONS, as_stack, in_order
from similis.rsa.rdm._rdms import RDMs, rdms_from_dict
from similis.run import cluster
from similis.run.job import Report
from similis.run.options import Progress, RunOptions, make_options, reporter

Indices = NDArray[np.intp]


def _as_mask(mask: Any) -> NDArray[np.bool_]:
    values = as_array(mask, "the mask")
    if values.ndim != 3:
        raise ValueError(f"the mask must have 3 axes, but its shape is {values.shape}")
    return np.ascontiguousarray(np.nan_to_num(values) != 0)


def _design(events: Any, folds: Any, rows: int) -> tuple[_core.Design, list[Any]]:
    given = {"events": list(events), "folds": [] if folds is None else list(folds)}
    for name, labels in given.items():
        if len(labels) != rows and (labels or name == "events"):
            raise ValueError(f"{name} has {len(labels)} labels, but there are {rows} observations")
    a, b = (sorted_groups(given, name) for name in given)
    return _core.Design(group_numbers(a), group_numbers(b), [*map(str, a)], [*map(str, b)]), list(a)


def _observations(data: Any, events: Any, folds: Any) -> tuple[NDArray[Any], list[Any], Any]:
    """The measurements, and the events and any folds in the order of their rows."""
    given = as_input(data, "data")
    if folds is not None:
        folds = list(in_order_of(given.side, folds, "folds"))
    return given.matrix(), list(in_order_of(given.side, events, "events")), folds


def _predictions(models: Any, theta: Any, conditions: list[Any], by: str | bool | None) -> Any:
    """Over the sorted conditions. A model without their names is taken to have that order."""
    labels = Labels(as_column(conditions), Trust.LIKELY, "events")
    wanted, stacks = Side("the list of events", (labels,)), predicted_stacks(models, theta, by)
    is_unnamed = any(pair(wanted, s.conditions, ALL_CONDITIONS).positions is None for s in stacks)
    if is_unnamed and by is not False:
        order = quote_some(labels.texts, 20)
        warn(
            f"a model does not name these conditions, so it is read in the order {order}",
            InputWarning,
        )
    return np.concatenate(in_order(wanted, stacks, ALL_CONDITIONS))


def _warn_of_gaps(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    if count := np.isnan(scores).all(axis=0).sum():
        reason = "their spheres hold NaN or a flat pattern, or give an RDM that cannot be scored"
        warnings.warn(
            f"{count} of {scores.shape[1]} centres are undefined: {reason}",
            UndefinedWarning,
            stacklevel=3,
        )
    return scores


def get_centers(mask: Any, radius: float = 2, threshold: float = 1.0) -> Indices:
    """The voxels of the mask that have at least the share `threshold` of their sphere in it.

    A sphere holds the voxels of the array at a distance strictly below `radius`, in voxels.
    """
    return np.array(
        _core.find_centres(_core.Searchlight(_as_mask(mask), radius, threshold, False)), np.intp
    )


def get_volume_searchlight(
    mask: Any, radius: float = 2, threshold: float = 1.0, truncate_at_boundary: bool = False
) -> tuple[Indices, list[Indices]]:
    """The centres and their spheres. `truncate_at_boundary` drops the voxels outside the mask."""
    searchlight = _core.Searchlight(_as_mask(mask), radius, threshold, truncate_at_boundary)
    centres = _core.find_centres(searchlight)
    return np.array(centres, np.intp), [
        np.array(s, np.intp) for s in _core.find_spheres(searchlight, centres)
    ]


def get_searchlight_RDMs(
    data_2d: Any,
    centers: Any,
    neighbors: Any,
    events: Any,
    method: str = "correlation",
    verbose: bool = False,
    *,
    folds: Any = None,
    threads: int | None = None,
) -> RDMs:
    """`calc_rdm` of each sphere's columns of observations × voxels. `score` needs far less memory.

    Args:
        events, folds: For each observation its condition, and its fold for cross-validation.
    """
    data, events, folds = _observations(data_2d, events, folds)
    design, conditions = _design(events, folds, len(data))
    vectors = _core.sphere_rdms(
        data, [np.asarray(s).tolist() for s in neighbors], method, design, make_options(threads)
    )
    return rdms_from_dict(
        {
            "dissimilarities": vectors,
            "dissimilarity_measure": method,
            "descriptors": {},
            "rdm_descriptors": {"voxel_index": centers},
            "pattern_descriptors": {"events": conditions},
        }
    )


def evaluate_models_searchlight(
    sl_RDM: Any,
    models: Any,
    eval_function: Any = eval_fixed,
    method: str = "corr",
    theta: Any = None,
    n_jobs: int | None = None,
) -> NDArray[np.float64]:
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
    return _warn_of_gaps(scores)


def score(
    data: Any,
    mask: Any,
    events: Any,
    models: Any,
    *,
    radius: float = 2,
    threshold: float = 1.0,
    truncate_at_boundary: bool = False,
    method: str = "correlation",
    compare: str = "corr",
    folds: Any = None,
    theta: Any = None,
    labels: str | bool | None = None,
    threads: int | None = None,
    memory_limit: float | str | None = None,
    progress: Progress = None,
    client: Any = None,
) -> NDArray[np.float64]:
    """Score models at each of `get_centers`, comparing each RDM as it is made and storing none.

    Args:
        data: Observations × voxels, or observations × the shape of the mask.
        events, folds: For each observation its condition, and its fold for cross-validation.
        models: Models, `RDMs` or an array of RDMs. Their conditions are matched to the events by
            name, as `labels` says in `rdm.compare`. Without names they must be in sorted order.
        method, compare: How an RDM is estimated, as in `calc_rdm`, and how it is compared.
        client: A dask.distributed client, whose workers then share the centres.

    Returns:
        Models × centres. A centre that cannot be scored is NaN, and one warning counts those.
    """
    volume = _as_mask(mask)
    if np.ndim(data) > 2 and np.shape(data)[1:] != volume.shape:
        raise ValueError(f"the data must be observations × {volume.shape}, not {np.shape(data)}")
    measurements, events, folds = _observations(data, events, folds)
    centres = get_centers(volume, radius, threshold)
    if not len(centres):
        raise ValueError(f"no sphere of radius {radius} has {threshold:.0%} of it in the mask")
    part = functools.partial(
        _score_centres,
        (radius, threshold, truncate_at_boundary),
        (events, folds),
        method,
        compare,
        RunOptions(threads, memory_limit=memory_limit),
    )
    _, conditions = _design(events, folds, len(measurements))
    shared = measurements, volume, _predictions(models, theta, conditions, labels)
    with reporter(progress) as report:
        if client is None:
            return _warn_of_gaps(part(centres, *shared, report=report))
        shares = np.array_split(centres, min(len(centres), cluster.count_tasks(client)))
        tasks = {
            k: cluster.Task(functools.partial(part, share, remote=True), shared)
            for k, share in enumerate(shares)
        }
        found = dict(cluster.run_tasks(client, tasks))
    return _warn_of_gaps(np.hstack([found[k] for k in tasks]))


def _score_centres(
    sphere: tuple[float, float, bool],
    labels: tuple[Any, Any],
    method: str,
    compare: str,
    running: RunOptions,
    centres: Indices,
    data: Any,
    mask: Any,
    models: Any,
    *,
    report: Report = None,
    remote: bool = False,
) -> NDArray[np.float64]:
    options = (cluster.on_worker(running) if remote else running).for_core()
    design, _ = _design(*labels, len(data))
    return _core.searchlight_scores(
        data,
        _core.Searchlight(mask, *sphere),
        centres.tolist(),
        method,
        design,
        models,
        compare,
        options,
        report,
    )
