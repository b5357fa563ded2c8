"""MNE's epochs as a `TemporalDataset`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from similis.io.files import PathLike, extra, reading
from similis.rsa.data._temporal import TemporalDataset

__all__ = ["dataset_from_epochs", "descriptors_from_bids_filename", "read_epochs"]


def dataset_from_epochs(
    epochs: Any, descriptors: Mapping[str, Any] | None = None
) -> TemporalDataset:
    """Turn MNE's epochs into a `TemporalDataset`.

    All channels are taken, so choose among them first, as with `epochs.pick("eeg")`.

    Args:
        epochs: MNE's `Epochs`.
        descriptors: Values that describe the whole, such as the subject.

    Returns:
        A dataset whose observations have the descriptor "event", and any columns of the epochs'
        metadata. Its channels have "name", and its time points "time", in seconds.

    Raises:
        ValueError: `epochs` is something else.

    Examples:
        >>> import mne, numpy as np
        >>> from similis.rsa.io.mne import dataset_from_epochs
        >>> info = mne.create_info(["Cz", "Pz"], 100, "eeg")
        >>> dataset_from_epochs(mne.EpochsArray(np.ones((4, 2, 5)), info, verbose=False))
        <TemporalDataset: 4 observations × 2 channels × 5 time points>
    """
    if not hasattr(epochs, "events"):
        raise ValueError(f"expected MNE's Epochs, not {type(epochs).__name__}")
    measurements = epochs.get_data()  # first, since loading drops the bad epochs from the events
    metadata = {} if epochs.metadata is None else epochs.metadata
    observations = {key: column.to_numpy() for key, column in metadata.items()}
    return TemporalDataset(
        measurements,
        descriptors,
        observations | {"event": epochs.events[:, 2]},
        {"name": epochs.ch_names},
        {"time": epochs.times},
    )


def descriptors_from_bids_filename(fname: PathLike) -> dict[str, str]:
    """The subject, session, task and run that a BIDS file's name gives.

    Args:
        fname: Its name or path.

    Returns:
        Those of "sub", "ses", "task" and "run" that it has.

    Examples:
        >>> from similis.rsa.io.mne import descriptors_from_bids_filename
        >>> descriptors_from_bids_filename("sub-07_task-faces_epo.fif")
        {'sub': '07', 'task': 'faces'}
    """
    return dict(re.findall(r"(?:^|_)(sub|ses|task|run)-([^\W_]+)", Path(fname).name))


def read_epochs(fpath: PathLike) -> TemporalDataset:
    """Read a FIF file of epochs. It needs MNE.

    Args:
        fpath: The file.

    Returns:
        The dataset that `dataset_from_epochs` makes. Its `descriptors` are "filename", and what
        `descriptors_from_bids_filename` finds in that name.

    Raises:
        FileNotFoundError: There is no such file.
        ValueError: The file is damaged, or holds no epochs.

    Examples:
        >>> import mne, numpy as np
        >>> from similis.rsa.io.mne import read_epochs
        >>> epochs = mne.EpochsArray(np.ones((4, 2, 5)), mne.create_info(2, 100), verbose=False)
        >>> _ = epochs.save("sub-07_epo.fif", verbose=False)
        >>> read_epochs("sub-07_epo.fif").descriptors
        {'filename': 'sub-07_epo.fif', 'sub': '07'}
    """
    mne, path = extra("mne", "mne", "reading epochs"), Path(fpath)
    with reading(path):
        epochs = mne.read_epochs(path, preload=True, verbose="error")
    return dataset_from_epochs(
        epochs, {"filename": path.name} | descriptors_from_bids_filename(path)
    )
