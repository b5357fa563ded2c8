"""The one adapter, which turns whatever a user passes into inputs."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs import frames
from similis.inputs.arrays import to_array
from similis.inputs.columns import Samples, split_columns, without_summaries
from similis.inputs.input import ArraySource, Input
from similis.inputs.labels import (
    Design,
    LabelledArray,
    Labellings,
    design_of,
    labels_among,
    ranked,
)
from similis.inputs.names import readable_name
from similis.inputs.pieces import MemoryShare
from similis.inputs.table import TableOptions
from similis.results.warnings import InputWarning, warn


class HoldsInputs:
    """A public object that stands for inputs: a `Representation`, or what `load` returns."""

    def _inputs(self) -> Mapping[str, Input]:
        raise NotImplementedError

    def _only_input(self, name: str) -> Input:
        (given,) = self._inputs().values()
        return given


def _over(data: Any, name: str, labellings: Labellings = (), design: Design | None = None) -> Input:
    if not hasattr(data, "shape"):
        data = to_array(data, f"input '{name}'", MemoryShare())
    return Input(name, ArraySource(data), id(data), labellings, design or {})


def read_frame(data: Any, name: str, options: TableOptions) -> Samples:
    """`name` says in messages which frame is meant."""
    frame = frames.as_pandas(data)
    index = frames.describe_index(frame.index)
    try:
        samples = split_columns(frames.table_of(frame), options, is_frame=True)
    except ValueError as error:
        raise ValueError(f"{name} is no table of samples: {error}") from error
    if len(samples.arrays) > 1:
        raise ValueError(
            f"{name} has vectors in the columns {list(samples.arrays)}, and each is an input; "
            "pass one of those columns"
        )
    samples = without_summaries(
        samples._replace(
            labellings=ranked([*index.labellings, *samples.labellings]),
            design={**index.design, **samples.design},
        )
    )
    for note in samples.notes:
        warn(f"{name}: {note}", InputWarning)
    return samples


def as_input(data: Any, name: str) -> Input:
    """One input. Nothing large is read or copied yet, unless it comes as a list or a frame."""
    if type(data) is np.ndarray:
        return _over(data, name)
    if isinstance(data, Input | HoldsInputs):
        given = data if isinstance(data, Input) else data._only_input(name)
        return dataclasses.replace(given, name=name)
    if isinstance(data, LabelledArray):
        return _over(data, name, data.labellings, data.design)
    if frames.is_frame(data):
        samples = read_frame(data, f"input '{name}'", TableOptions())
        given = _over(samples.arrays[""], name, samples.labellings, samples.design)
        return dataclasses.replace(given, features=samples.features)
    # Views, since two of these may hold one array under different labels.
    if frames.is_xarray(data):
        return _over(data.data[...], name, *frames.describe_coordinates(data))
    if hasattr(data, "measurements") and hasattr(data, "obs_descriptors"):  # a Dataset
        design = design_of(data.obs_descriptors)
        return _over(data.measurements[...], name, labels_among(design), design)
    if hasattr(data, "get_vectors"):
        raise ValueError(f"input '{name}' holds RDMs; pass similis.Precomputed(rdm, 'rdm')")
    return _over(data, name)


def may_have_labels(data: Any) -> bool:
    is_ours = isinstance(data, LabelledArray | HoldsInputs)
    return is_ours or frames.is_frame(data) or frames.is_xarray(data)


def _is_one(data: Any) -> bool:
    if isinstance(data, Input | HoldsInputs) or frames.is_frame(data):
        return True
    return hasattr(data, "measurements") or len(getattr(data, "shape", (0, 0, 0))) < 3


def as_inputs(data: Any) -> list[Input]:
    """A set of inputs: a dict, a list, what `load` returns, or one input alone."""
    if isinstance(data, Mapping):
        named = list((data._inputs() if isinstance(data, HoldsInputs) else data).items())
    elif _is_one(data):
        named = [(0, data)]
    elif isinstance(data, Iterable) and not isinstance(data, str):
        named = list(enumerate(data))
        if hasattr(data, "shape"):
            warn(
                f"an array of shape {tuple(data.shape)} is read as {len(named)} inputs along its "
                "first axis; write [array] for one input, or list(array) to drop this note",
                InputWarning,
            )
    else:
        raise ValueError(
            f"layers must be a list or a dict of arrays, not {type(data).__name__}; "
            "similis.load reads a file"
        )
    if len({str(name) for name, _ in named}) < len(named):
        raise ValueError("two layers have names that print alike, such as 1 and '1'; rename one")
    if not named:
        raise ValueError("there is nothing to compare: the list or dict of layers is empty")
    return [as_input(item, readable_name(str(name))) for name, item in named]


def as_matrix(data: Any, name: str) -> NDArray[Any]:
    """Samples × features, for a use in which labels play no part."""
    return as_input(data, name).matrix()
