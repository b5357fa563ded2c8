"""Trials of MEG and EEG, as MNE's `Epochs`."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.io.files import extra, reading
from similis.results.phrases import quote_some

EVENT_NAMES = "event_id"
_QUIET = "error"  # MNE logs to standard output


class Sensors(NamedTuple):
    """Positions are in millimetres, and NaN where unknown."""

    names: list[str]
    positions: NDArray[np.float64]
    kinds: list[str]


def is_epochs(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source).lower().endswith((".fif", ".fif.gz"))
    return hasattr(source, "event_id") and hasattr(source, "get_data")


def as_epochs(source: Any) -> Any:
    """`Epochs` as they are, or those of a file."""
    if not isinstance(source, str | os.PathLike):
        return source
    mne = extra("mne", "mne", f"reading {source}")
    with reading(Path(source)):
        return mne.read_epochs(source, verbose=_QUIET)


def sensors_of(epochs: Any, picks: Any) -> Sensors:
    """By default those that measure the brain and are not marked as bad."""
    mne = extra("mne", "mne", "reading Epochs")
    # MNE resolves picks only on data, and the trials need not be loaded for that.
    blank = mne.EvokedArray(np.zeros((len(epochs.ch_names), 1)), epochs.info, verbose=_QUIET)
    info = blank.pick("data" if picks is None else picks, exclude="bads", verbose=_QUIET).info
    positions = np.array([channel["loc"][:3] for channel in info["chs"]], np.float64)
    positions[~positions.any(axis=1)] = np.nan
    kinds = np.array(info.get_channel_types())
    if info["dev_head_t"] is not None:  # EEG is placed on the head, and MEG in its helmet
        is_meg = np.isin(kinds, ["mag", "grad"])
        positions[is_meg] = mne.transforms.apply_trans(info["dev_head_t"], positions[is_meg])
    kept = (kinds != "ref_meg") | (picks is not None)
    names = np.array(info["ch_names"])
    return Sensors(names[kept].tolist(), 1000 * positions[kept], kinds[kept].tolist())


def read_trials(epochs: Any, names: list[str] | None) -> NDArray[Any]:
    """Trials × these channels × times; by default the channels of `sensors_of`."""
    names = sensors_of(epochs, None).names if names is None else names
    if lacking := [name for name in names if name not in epochs.ch_names]:
        raise ValueError(f"the Epochs lack the channels {quote_some(lacking)}")
    if bad := [name for name in names if name in epochs.info["bads"]]:
        raise ValueError(f"the Epochs mark {quote_some(bad)} as bad; interpolate or leave them out")
    positions = [epochs.ch_names.index(name) for name in names]
    return np.asarray(epochs.get_data(positions, verbose=_QUIET))


def describe_trials(epochs: Any) -> dict[str, Any]:
    """The name of each trial's event, and the columns of the metadata. Bad trials are dropped."""
    epochs.drop_bad(verbose=_QUIET)
    names = {code: name for name, code in epochs.event_id.items()}
    metadata = {} if epochs.metadata is None else epochs.metadata
    columns = {str(name): np.asarray(values) for name, values in metadata.items()}
    return columns | {EVENT_NAMES: [names[code] for code in epochs.events[:, 2]]}
