"""Maps of how well model RDMs fit. Each RDM is scored as it is made, and none is stored."""

import functools
from typing import Any

import numpy as np

from similis import _core
from similis.inputs.labels import Labels, Trust, as_column
from similis.inputs.matching import Side, pair
from similis.results.phrases import quote_some
from similis.results.warnings import InputWarning, warn
from similis.rsa.inference._evaluate import as_models, predicted_stacks
from similis.rsa.rdm._conditions import ALL_CONDITIONS, Stack, in_order
from similis.rsa.rdm._layout import square_fault
from similis.rsa.searchlight._neighbourhoods import Neighbourhoods
from similis.rsa.searchlight._spheres import Unit, spheres
from similis.rsa.searchlight._study import Array, Noise, Study, warn_of_gaps
from similis.run.options import Progress, RunOptions


def _predictions(stacks: list[Stack], conditions: list[Any], by: str | bool | None) -> Array:
    """Over the sorted conditions. A model without their names is taken to have that order."""
    labels = Labels(as_column(conditions), Trust.LIKELY, "events")
    wanted = Side("the list of events", (labels,))
    is_unnamed = any(pair(wanted, s.conditions, ALL_CONDITIONS).positions is None for s in stacks)
    if is_unnamed and by is not False:
        order = quote_some(labels.texts, 20)
        warn(
            f"a model does not name these conditions, so it is read in the order {order}",
            InputWarning,
        )
    ordered = in_order(wanted, stacks, ALL_CONDITIONS)
    for stack, vectors in zip(stacks, ordered, strict=True):
        if (count := _core.count_conditions(vectors.shape[1])) != len(conditions):
            raise ValueError(
                f"the events have {len(conditions)} conditions, but {stack.conditions.name} "
                f"has {count}"
            )
    return np.concatenate(ordered)


def _as_control(control: Any) -> Any:
    """A square RDM is one control, and no stack of them."""
    is_square = type(control) is np.ndarray and control.ndim == 2 and len(set(control.shape)) == 1
    return control[None] if is_square and square_fault(control) is None else control


def _control_stacks(controls: Any, by: str | bool | None) -> list[Stack]:
    if controls is None:
        return []
    is_list = isinstance(controls, list | tuple) and not any(map(np.isscalar, controls))
    each = map(_as_control, controls if is_list else [controls])
    return [stack for control in each for stack in predicted_stacks(control, None, by)]


def _scores(models: Array, comparison: str, controls: Array | None, *common: Any) -> Array:
    search: Any = _core.neighbourhood_scores
    return np.asarray(search(*common, models, comparison, controls))


def _parts(models: Array, comparison: str, *common: Any) -> Array:
    search: Any = _core.partition_variance
    return np.asarray(search(*common, models, comparison))


def score(
    data: Any,
    mask: Any,
    events: Any,
    models: Any,
    *,
    radius: float = 2,
    unit: Unit = "voxels",
    threshold: float = 1.0,
    truncate_at_boundary: bool = False,
    method: str = "correlation",
    noise: Noise = None,
    residuals: Any = None,
    compare: str = "corr",
    controls: Any = None,
    folds: Any = None,
    theta: Any = None,
    labels: str | bool | None = None,
    threads: int | None = None,
    memory_limit: float | str | None = None,
    progress: Progress = None,
    client: Any = None,
) -> Array:
    """Run a searchlight: estimate an RDM in each neighbourhood, and score model RDMs on it.

    Each RDM is scored as it is made and is not stored, so this needs little memory. The
    neighbourhoods' `to_map` and `to_image` put the scores in their places.

    Args:
        data: One subject's measurements. An array is observations × the shape of one observation,
            or × its columns. Or give a NIfTI or GIFTI image, its path, a list of either, or MNE's
            `Epochs`.
        mask: The `Neighbourhoods` to visit. Or a mask of a volume, to visit its `spheres`.
        events: The condition of each observation. For `Epochs`, text names a column of their
            metadata, and None takes their own events.
        models: Models, `RDMs`, or an array with an RDM in each row. Their conditions are matched
            to the events by label. Without labels they must be in the events' sorted order.
        radius, unit, threshold, truncate_at_boundary: With a mask, these are passed to `spheres`.
        method: How each RDM is estimated: "correlation", "euclidean", "mahalanobis", "crossnobis",
            "poisson" or "poisson_cv".
        noise: For mahalanobis and crossnobis, how the noise is estimated in each neighbourhood:
            "shrinkage_diag", "diag", "shrinkage_eye" or "full". The default is the first. But
            crossnobis without residuals by default estimates none, and warns unless this is False.
        residuals: Rows of noise alone, in any form of `data`. Without them the noise comes from
            the repeats of each condition, for crossnobis from those outside the test fold.
        compare: How a model is scored: a method of `rdm.compare`, such as "corr" or "rho-a". Or a
            name of the families `partial_rsa` and `regression_rsa`, which set each model against
            `controls` or, if there are none, against the other models.
        controls: RDMs to hold constant, in any form of `models` or a list of those. With them,
            corr and spearman give partial correlations.
        folds: For cross-validation, the fold of each observation, such as its run. For `Epochs`,
            text names a column of their metadata.
        theta: The parameters of each model, for models that have any.
        labels: The pattern descriptor of the models to match with the events. By default one is
            found. False takes the models' conditions to be in sorted order.
        threads: How many to use. By default, all usable cores.
        memory_limit: The most memory to use beyond the inputs, in bytes or as text such as "2GB".
        progress: True for a progress bar, or a function that gets the share done.
        client: A dask.distributed client, whose workers then share the neighbourhoods.

    Returns:
        The scores, as models × neighbourhoods.

    Raises:
        ValueError: The data, neighbourhoods, events and models do not fit each other, a method is
            unknown, or there are too few folds or repeats for `method` and `noise`.
        FileNotFoundError: A path leads to no file.
        MemoryLimitError: The work does not fit the memory limit.

    Warns:
        UndefinedWarning: Some neighbourhoods cannot be scored. They get NaN.
        InputWarning: A model has no labels, crossnobis has no estimate of the noise, or the
            channels are of several kinds and their noise is not estimated.

    Examples:
        The first region has the model's distances, and the second does not.

        >>> import numpy as np
        >>> from similis.rsa import searchlight
        >>> data = np.array([[0, 0, 0], [1, 1, 3], [3, 3, 1]])
        >>> where = searchlight.regions([1, 1, 2])
        >>> settings = {"method": "euclidean", "labels": False}
        >>> searchlight.score(data, where, range(3), [1, 9, 4], **settings).round(2).tolist()
        [[1.0, -0.96]]
    """
    if not isinstance(where := mask, Neighbourhoods):
        where = spheres(
            mask, radius, unit=unit, threshold=threshold, truncate_at_boundary=truncate_at_boundary
        )
    elif (radius, unit, threshold, truncate_at_boundary) != (2, "voxels", 1, False):
        raise ValueError(
            "radius, unit, threshold and truncate_at_boundary shape the spheres of a mask, "
            "but these neighbourhoods are already made"
        )
    study = Study(data, where, events, folds, method, noise, residuals)
    stacks, held = predicted_stacks(models, theta, labels), _control_stacks(controls, labels)
    vectors = _predictions(stacks + held, study.conditions, labels)
    count = sum(len(stack.vectors) for stack in stacks)
    search = functools.partial(_scores, vectors[:count], compare, vectors[count:] if held else None)
    scores = study.run(search, RunOptions(threads, memory_limit=memory_limit), progress, client)
    warn_of_gaps(np.isnan(scores.sum(axis=0)), study.has_noise)
    return scores


def partition_variance(
    data: Any,
    neighbourhoods: Neighbourhoods,
    events: Any,
    models: Any,
    *,
    method: str = "correlation",
    noise: Noise = None,
    residuals: Any = None,
    compare: str = "corr",
    folds: Any = None,
    theta: Any = None,
    labels: str | bool | None = None,
    threads: int | None = None,
    memory_limit: float | str | None = None,
    progress: Progress = None,
    client: Any = None,
) -> dict[tuple[str, ...], Array]:
    """Split what several models explain of each neighbourhood's RDM into own and shared parts.

    The RDM is regressed on every set of the models. With two models there are three parts: what
    only the first explains, what only the second explains, and what either could.

    Args:
        data: One subject's measurements, as observations × channels or in any form of `score`'s.
        neighbourhoods: The `Neighbourhoods` to visit.
        events: The condition of each observation.
        models: Up to 12 models with different names, `RDMs`, or an array with an RDM in each row.
        method, noise, residuals, folds: How each RDM is estimated; `score` explains them.
        compare: "corr", or "spearman" to rank every RDM first.
        theta: The parameters of each model, for models that have any.
        labels: The pattern descriptor of the models to match with the events. By default one is
            found. False takes the models' conditions to be in sorted order.
        threads: How many to use. By default, all usable cores.
        memory_limit: The most memory to use beyond the inputs, in bytes or as text such as "2GB".
        progress: True for a progress bar, or a function that gets the share done.
        client: A dask.distributed client, whose workers then share the neighbourhoods.

    Returns:
        A dict from each set of the models' names to a value for each neighbourhood: the share of
        the variance that all of these models explain and no other does. The shares sum to R². A
        shared one can be negative. A single model's never is, so its chance level is above 0.

    Raises:
        ValueError: There are more than 12 models, two have one name, or the data, neighbourhoods,
            events and models do not fit each other or the method.
        MemoryLimitError: The work does not fit the memory limit.

    Warns:
        UndefinedWarning: Some neighbourhoods cannot be scored. They get NaN.
        InputWarning: A model has no labels, or the noise should be estimated and is not.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa import searchlight
        >>> rng = np.random.default_rng(0)
        >>> data, models = rng.normal(size=(6, 8)), rng.random((2, 15))
        >>> where = searchlight.regions([1, 1, 1, 1, 2, 2, 2, 2])
        >>> list(searchlight.partition_variance(data, where, range(6), models, labels=False))
        [('0',), ('1',), ('0', '1')]
    """
    listed = as_models(models)
    names = [str(model.name) for model in listed]
    if len(set(names)) < len(names):
        raise ValueError(f"the models need names that differ, but have {quote_some(names, 12)}")
    study = Study(data, neighbourhoods, events, folds, method, noise, residuals)
    vectors = _predictions(predicted_stacks(listed, theta, labels), study.conditions, labels)
    search = functools.partial(_parts, vectors, compare)
    parts = study.run(search, RunOptions(threads, memory_limit=memory_limit), progress, client)
    warn_of_gaps(np.isnan(parts[0]), study.has_noise)
    sets = [
        tuple(name for k, name in enumerate(names) if bits >> k & 1)
        for bits in range(1, len(parts) + 1)
    ]
    return dict(sorted(zip(sets, parts, strict=True), key=lambda part: len(part[0])))
