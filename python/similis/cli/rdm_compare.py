"""similis rdm compare"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from similis import _core
from similis._scores import Remark, Scores
from similis.cli.options import AsJson, PlotPath, ScoresPath, Threads, check_outputs
from similis.cli.output import tell
from similis.cli.results import deliver
from similis.io.arrays import load
from similis.io.files import reading
from similis.io.matrices import read_labelled_matrix
from similis.rsa.rdm import RDMs, load_rdm
from similis.rsa.rdm._compare import compare_with_faults
from similis.rsa.rdm._rdms import altered, display_names

_METHODS = ", ".join(method.name for method in _core.comparison_methods())


def compare(
    first: Annotated[
        str, typer.Argument(help="HDF5, MATLAB, NumPy or CSV; FILE:NAME picks a variable.")
    ],
    second: Annotated[
        str | None, typer.Argument(help="Another. Default: the first against itself.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option("--method", "-m", help=f"{_METHODS}; repeat for several. Default: cosine."),
    ] = None,
    sigma_k: Annotated[
        Path | None, typer.Option(help="A .npy or .csv of the noise covariance between conditions.")
    ] = None,
    drop_missing: Annotated[
        bool, typer.Option("--drop-missing", help="Leave out the entries that either file misses.")
    ] = False,
    out: ScoresPath = None,
    plot: PlotPath = None,
    plot_rdms: Annotated[Path | None, typer.Option(help="Draw the RDMs themselves.")] = None,
    json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Compare every RDM of one file with every RDM of another. Conditions match by position."""
    names = list(dict.fromkeys(_core.describe_method(m).name for m in methods or ["cosine"]))
    check_outputs(out, plot, plot_rdms)
    sources = [first] if second is None else [first, second]
    stacks = [_read(source) for source in sources]
    _note_different_labels(stacks[0], stacks[-1])
    sigma = None if sigma_k is None else _read_covariance(sigma_k)
    rows, columns = (display_names(rdms.rdm_descriptors) for rdms in (stacks[0], stacks[-1]))
    scores = Scores(np.empty((len(names), len(rows), len(columns))), names, rows, columns)
    for name, table in zip(names, scores.values, strict=True):
        table[:], faults = compare_with_faults(
            stacks[0], stacks[-1], name, sigma, drop_missing, threads
        )
        _add_remarks(scores, name, faults)
    if plot_rdms is not None:
        labels = {"name": rows + columns * (len(stacks) - 1)}
        vectors = np.concatenate([rdms.dissimilarities for rdms in stacks])
        altered(
            stacks[0], dissimilarities=vectors, rdm_descriptors=labels, dissimilarity_measure=None
        ).plot(plot_rdms)
    titles = [
        f"{source} ({rdms.dissimilarity_measure})" if rdms.dissimilarity_measure else source
        for source, rdms in zip(sources, stacks, strict=True)
    ]
    deliver(scores, titles[0], titles[-1], out=out, plot=plot, json=json)


def _read(source: str) -> RDMs:
    path, _, variable = source.rpartition(":")
    if Path(source).exists() or not Path(path).is_file():
        return load_rdm(source)
    return load_rdm(path, variable=variable)


def _read_covariance(path: Path) -> np.ndarray:
    if path.suffix.lower() == ".npy":
        return next(iter(load(path).values()))
    with reading(path):
        return read_labelled_matrix(path).values.squeeze()


def _note_different_labels(first: RDMs, second: RDMs) -> None:
    a, b = (display_names(rdms.pattern_descriptors) for rdms in (first, second))
    are_labelled = len(first.pattern_descriptors) > 1 and len(second.pattern_descriptors) > 1
    if are_labelled and a != b and sorted(a) == sorted(b):
        tell(
            "caution",
            "conditions are matched by position, but the files order them differently",
        )


def _add_remarks(scores: Scores, method: str, faults: list[_core.Degenerate]) -> None:
    reasons = {(fault.stack, fault.index): fault.reason for fault in faults}
    for (i, j), value in np.ndenumerate(scores[method]) if faults else ():
        side, index = (0, i) if (0, i) in reasons else (1, j)
        if (side, index) in reasons:
            text = f"RDM '{(scores.rows, scores.columns)[side][index]}' {reasons[side, index]}"
            remarks = scores.undefined if np.isnan(value) else scores.cautions
            text += "" if np.isnan(value) else ", so its scores are given as 0"
            remarks.append(Remark(method, scores.rows[i], scores.columns[j], text))
