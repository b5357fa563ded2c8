"""What the commands on RDMs read."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from similis import _core
from similis.cli.output import tell
from similis.io.arrays import load
from similis.io.files import reading
from similis.io.matrices import read_labelled_matrix
from similis.rsa.rdm import RDMs, load_rdm
from similis.rsa.rdm._rdms import display_names

METHODS = ", ".join(method.name for method in _core.comparison_methods())
ModelsFile = Annotated[str, typer.Argument(help="The model RDMs; FILE:NAME picks a variable.")]
SigmaPath = Annotated[
    Path | None, typer.Option(help="A .npy or .csv of the noise covariance between conditions.")
]
DropMissing = Annotated[
    bool, typer.Option("--drop-missing", help="Leave out the entries that either file misses.")
]


def read_rdms(source: str) -> RDMs:
    path, _, variable = source.rpartition(":")
    if Path(source).exists() or not Path(path).is_file():
        return load_rdm(source)
    return load_rdm(path, variable=variable)


def read_covariance(path: Path) -> np.ndarray:
    if path.suffix.lower() == ".npy":
        return next(iter(load(path).values()))
    with reading(path):
        return read_labelled_matrix(path).values.squeeze()


def note_different_labels(first: RDMs, second: RDMs) -> None:
    a, b = (display_names(rdms.pattern_descriptors) for rdms in (first, second))
    are_labelled = len(first.pattern_descriptors) > 1 and len(second.pattern_descriptors) > 1
    if are_labelled and a != b and sorted(a) == sorted(b):
        tell(
            "caution",
            "conditions are matched by position, but the files order them differently",
        )
