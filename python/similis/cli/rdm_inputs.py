"""What the commands on RDMs read."""

from pathlib import Path
from typing import Annotated, Any

import typer

from similis import _core
from similis.inputs.labels import LabelledArray
from similis.inputs.squares import in_row_order, split_square
from similis.inputs.table import TableOptions
from similis.io.arrays import load, say_notes
from similis.io.files import TABLE_SUFFIXES, cut_key, reading
from similis.io.tables.headers import above_square
from similis.rsa.rdm import RDMs, load_rdm

METHODS = ", ".join(method.name for method in _core.comparison_methods())
RDM_SOURCE = "An HDF5, MATLAB or NumPy file, or a table. FILE:NAME picks one of its variables."
ModelsFile = Annotated[
    str,
    typer.Argument(metavar="MODELS", help=f"The model RDMs, one for each hypothesis. {RDM_SOURCE}"),
]
SigmaPath = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="The covariance of the noise between conditions, as a table or an array. The methods "
        "`cosine_cov`, `corr_cov` and `neg_riem_dist` use it; the others ignore it.",
    ),
]
DropMissing = Annotated[
    bool,
    typer.Option(
        "--drop-missing",
        help="Leave out the conditions, or the pairs of conditions, that either file lacks.",
    ),
]


def read_rdms(source: str, keywords: dict[str, Any]) -> RDMs:
    path, variable = cut_key(source)
    if Path(source).exists() or not Path(path).is_file():
        return load_rdm(source, **keywords)
    return load_rdm(path, variable=variable, **keywords)


def read_covariance(path: Path) -> Any:
    """A matrix or its diagonal, with any labels."""
    from similis.io.tables.reading import read_table

    if path.suffix.lower() not in TABLE_SUFFIXES:
        return next(iter(load(path).values()))
    with reading(path):
        samples = split_square(read_table(path, TableOptions(), above_square), TableOptions())
        values, labellings = in_row_order(samples, samples.notes)
    say_notes((path, note) for note in samples.notes)
    return LabelledArray.of(values.squeeze(), labellings if len(values) > 1 else (), {})
