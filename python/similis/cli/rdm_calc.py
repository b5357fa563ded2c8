"""similis rdm calc"""

import dataclasses
import warnings
from json import dumps
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import similis
from similis.cli.options import AsJson, PlotPath, check_outputs
from similis.cli.table_flags import ColumnsFlag, HeaderFlag, LabelsFlag, SheetFlag, table_keywords
from similis.inputs.adapter import as_input
from similis.inputs.groups import in_order_of
from similis.inputs.labels import LabelledArray, labels_among
from similis.inputs.table import TableOptions
from similis.io.files import HDF5_SUFFIXES, check_target
from similis.io.labels import CONDITIONS, read_columns
from similis.io.scores import json_numbers
from similis.present.terminal import print_table, tell
from similis.rsa.data import Dataset, TemporalDataset
from similis.rsa.data._load import load_datasets
from similis.rsa.rdm import RDMs, calc_rdm, calc_rdm_movie, calc_rdm_unbalanced
from similis.rsa.rdm._rdms import display_names

_MOST_PRINTED = 24


def calc(
    files: Annotated[
        list[str],
        typer.Argument(
            help="Observations × channels: a Dataset's HDF5, a table, or any file of arrays."
        ),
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
    events: Annotated[
        Path | None,
        typer.Option(help="A table, such as BIDS events, whose columns describe the observations."),
    ] = None,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    noise: Annotated[
        str | None,
        typer.Option(
            help="Estimate the precision: diag, shrinkage_diag, shrinkage_eye or full. "
            "For crossnobis, each test fold is left out of its estimate."
        ),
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
    """Estimate an RDM from each dataset, or from each time point of a saved TemporalDataset."""
    check_outputs(None, plot)
    if out is not None:
        check_target(out, HDF5_SUFFIXES)
    if noise is not None and (descriptor is None or method not in ("mahalanobis", "crossnobis")):
        raise ValueError("--noise needs --descriptor, and the method mahalanobis or crossnobis")
    design = tuple(filter(None, (descriptor, cv_descriptor)))
    keywords = table_keywords(len(files), labels, header, columns, sheet)
    datasets = [
        dataset
        for source, own in zip(files, keywords, strict=True)
        for dataset in load_datasets(
            source, dataclasses.replace(TableOptions.of(**own), design=design)
        )
    ]
    if events is not None:
        for dataset in datasets:
            _add_events(dataset, events)
    with warnings.catch_warnings(record=True, action="always") as caught:
        arguments = (datasets, method, descriptor, noise, cv_descriptor)
        if isinstance(datasets[0], TemporalDataset):
            rdms = calc_rdm_movie(*arguments, unbalanced=unbalanced)
        else:
            rdms = calc_rdm_unbalanced(*arguments) if unbalanced else calc_rdm(*arguments)
    if out is not None:
        rdms.save(out, overwrite=True)
    if plot is not None:
        rdms.plot(plot)
    _print(rdms, json)
    for warning in caught or []:
        is_note = issubclass(warning.category, similis.InputWarning)
        tell("note" if is_note else "undefined", str(warning.message))


def _add_events(dataset: Dataset, path: Path) -> None:
    rows = as_input(dataset, dataset.descriptors["name"]).side
    columns = read_columns(path, dataset.n_obs, CONDITIONS)
    lines = np.arange(len(next(iter(columns.values()), [])))
    order = in_order_of(
        rows, LabelledArray.of(lines, labels_among(columns, hints=False), {}), path.name
    )
    if len(order) != dataset.n_obs:
        raise ValueError(
            f"{path} has {len(order)} rows, but there are {dataset.n_obs} observations"
        )
    dataset.obs_descriptors |= {name: values[order].tolist() for name, values in columns.items()}


def _print(rdms: RDMs, json: bool) -> None:
    names, conditions = display_names(rdms.rdm_descriptors), display_names(rdms.pattern_descriptors)
    measure = f"{rdms.dissimilarity_measure}" + ", per channel" * (
        rdms.dissimilarity_measure != "correlation"
    )
    if rdms.dissimilarity_measure in ("euclidean", "mahalanobis"):  # as a movie names them
        measure = f"squared {measure}"
    if json:
        labels = {"rdms": names, "rows": conditions, "columns": conditions}
        values = json_numbers(rdms.get_matrices())
        print(
            dumps({"version": similis.__version__, "measure": measure, **labels, "values": values})
        )
    elif rdms.n_cond > _MOST_PRINTED or (
        rdms.n_rdm > _MOST_PRINTED and "time" in rdms.rdm_descriptors
    ):
        print(
            f"{rdms.n_rdm} RDM(s) of {rdms.n_cond} conditions ({measure}): "
            "too large to print; use --out, --plot or --json"
        )
    else:
        for k, (name, matrix) in enumerate(zip(names, rdms.get_matrices(), strict=True)):
            print(end="\n" if k else "")
            print_table(f"{name}: {measure} (lower is closer)", matrix, conditions, conditions)
