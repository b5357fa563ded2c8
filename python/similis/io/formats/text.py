"""A table of samples × features."""

from pathlib import Path

from similis.io.formats.listing import Found, Listing
from similis.io.matrices import read_sample_table


def list_table(path: Path) -> Listing:
    values, samples, features = read_sample_table(path)
    return {path.stem: Found(values.shape, lambda: values, samples, features)}
