"""similis rdm calc"""

import warnings
from json import dumps
from pathlib import Path
from typing import Annotated

import typer

import similis
from similis.cli.options import AsJson, PlotPath, check_outputs
from similis.cli.output import print_table, tell
from similis.io.arrays import read_with_text
from similis.io.files import check_target, reading, suffix_among
from similis.io.matrices import read_labelled_matrix
from similis.io.scores import json_numbers
from similis.rsa.data import Dataset, load_dataset, prec_from_measurements
from similis.rsa.rdm import RDMs, calc_rdm, calc_rdm_unbalanced
from similis.rsa.rdm._rdms import display_names

_HDF5 = (".hdf5", ".h5")
_TEXT = (".csv", ".tsv", ".txt")
_MOST_PRINTED = 24


def calc(
    files: Annotated[
        list[Path],
        typer.Argument(help="Observations × channels: a Dataset's HDF5, .npy, .npz or .csv."),
    ],
    method: Annotated[
        str,
        typer.Option(
            "--method",
            "-m",
            help="euclidean (squared, per channel), correlation, mahalanobis, crossnobis, poisson "
            "or poisson_cv.",
        ),
    ] = "euclidean",
    descriptor: Annotated[
        str | None, typer.Option(help="What names the conditions. Default: each row is one.")
    ] = None,
    cv_descriptor: Annotated[str | None, typer.Option(help="What names the folds.")] = None,
    noise: Annotated[
        str | None,
        typer.Option(help="Estimate the precision: diag, shrinkage_diag, shrinkage_eye or full."),
    ] = None,
    unbalanced: Annotated[
        bool, typer.Option("--unbalanced", help="Allow empty cells and NaN.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="Save as .hdf5, which rsatoolbox opens too.")
    ] = None,
    plot: PlotPath = None,
    json: AsJson = False,
) -> None:
    """Estimate an RDM from each dataset."""
    check_outputs(None, plot)
    if out is not None:
        check_target(out, _HDF5)
    if noise is not None and (descriptor is None or method not in ("mahalanobis", "crossnobis")):
        raise ValueError("--noise needs --descriptor, and the method mahalanobis or crossnobis")
    datasets = [dataset for path in files for dataset in _read_datasets(path)]
    precisions = None
    if noise is not None and descriptor is not None:
        precisions = prec_from_measurements(
            datasets, descriptor, None, noise, as_vector=noise == "diag"
        )
    with warnings.catch_warnings(record=True, action="always") as caught:
        estimate = calc_rdm_unbalanced if unbalanced else calc_rdm
        rdms = estimate(datasets, method, descriptor, precisions, cv_descriptor)
    if out is not None:
        rdms.save(out, overwrite=True)
    if plot is not None:
        rdms.plot(plot)
    _print(rdms, json)
    for warning in caught or []:
        tell("undefined", str(warning.message))


def _read_datasets(path: Path) -> list[Dataset]:
    suffix = suffix_among(path, (*_HDF5, ".npy", ".npz", *_TEXT))
    if suffix in _HDF5:
        dataset = load_dataset(path)
        dataset.descriptors = {"name": path.stem} | dataset.descriptors
        return [dataset]
    with reading(path):
        if suffix in _TEXT:
            values, rows, _ = read_labelled_matrix(path)
            return [Dataset(values, {"name": path.stem}, {"label": rows} if rows else {})]
        arrays = read_with_text(path)
        labels = {name: array for name, array in arrays.items() if array.ndim == 1}
        matrices = {name: array for name, array in arrays.items() if array.ndim > 1}
        if not matrices:
            raise ValueError("it holds no matrix of observations × channels")
        return [
            Dataset(
                matrix,
                {"name": name if len(matrices) > 1 else path.stem},
                {key: values for key, values in labels.items() if len(values) == len(matrix)},
            )
            for name, matrix in matrices.items()
        ]


def _print(rdms: RDMs, json: bool) -> None:
    names, conditions = display_names(rdms.rdm_descriptors), display_names(rdms.pattern_descriptors)
    measure = f"{rdms.dissimilarity_measure}" + ", per channel" * (
        rdms.dissimilarity_measure != "correlation"
    )
    if json:
        labels = {"rdms": names, "rows": conditions, "columns": conditions}
        values = json_numbers(rdms.get_matrices())
        print(
            dumps({"version": similis.__version__, "measure": measure, **labels, "values": values})
        )
    elif rdms.n_cond > _MOST_PRINTED:
        print(
            f"{rdms.n_rdm} RDM(s) of {rdms.n_cond} conditions ({measure}): "
            "too large to print; use --out, --plot or --json"
        )
    else:
        for k, (name, matrix) in enumerate(zip(names, rdms.get_matrices(), strict=True)):
            print(end="\n" if k else "")
            print_table(f"{name}: {measure} (lower is closer)", matrix, conditions, conditions)
