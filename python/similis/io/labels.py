"""A label for each sample, such as its run."""

from pathlib import Path
from typing import Any

import numpy as np

from similis.io.files import reading
from similis.io.tables import read_text


def read_labels(path: Path, count: int) -> list[Any]:
    """A vector in a .npy file, or a line of text each. A title or header above them is skipped."""
    with reading(path):
        if path.suffix.lower() == ".npy":
            labels = list(np.load(path, allow_pickle=False).squeeze().tolist())
        else:
            lines = (line.strip(' \t,;"') for line in read_text(path).splitlines())
            labels = list(filter(None, lines))
        heading, rest = labels[: max(0, len(labels) - count)], labels[-count:]
        # A line that does not recur could also be a group of its own, but not among repeated ones.
        is_heading = len(heading) <= 2 and not set(heading) & set(rest) and len(set(rest)) < count
        if len(labels) < count or (heading and not is_heading):
            raise ValueError(f"it has {len(labels)} labels, but there are {count} samples")
    return rest
