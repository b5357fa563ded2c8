"""similis rdm calc"""

import dataclasses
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
from similis.io.labels import CONDITIONS, Columns, read_columns
from similis.io.scores import json_numbers
from similis.present.terminal import print_table
from similis.rsa.data import Dataset, TemporalDataset
from similis.rsa.data._load import load_datasets
from similis.rsa.rdm import RDMs, calc_rdm, calc_rdm_movie, calc_rdm_unbalanced
from similis.rsa.rdm._rdms import display_names

_MOST_PRINTED = 24


def calc(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILES",
            help="The measurements, with a row for each observation and a column for each "
            "channel: tables, files of arrays, or saved Datasets. Each matrix in them is one "
            "dataset.",
        ),
    ],
    method: Annotated[
        str,
        typer.Option(
            "--method",
            "-m",
            metavar="NAME",
            help="How to measure dissimilarity: euclidean (squared, and divided by the number of "
            "channels), correlation, mahalanobis or poisson. crossnobis and poisson_cv are "
            "cross-validated, which keeps noise from inflating them.",
        ),
    ] = "euclidean",
    descriptor: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="The column or vector that names each row's condition. The rows of one condition "
            "are averaged. By default each row is a condition.",
        ),
    ] = None,
    cv_descriptor: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="For a cross-validated method: the column or vector that names each row's fold, "
            "such as its run. By default the first row of each condition forms one fold, the "
            "second the next, and so on.",
        ),
    ] = None,
    events: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A table with a line for each observation, such as BIDS events. --descriptor and "
            "--cv-descriptor can then name its columns.",
        ),
    ] = None,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    noise: Annotated[
        str | None,
        typer.Option(
            metavar="HOW",
            help="For mahalanobis and crossnobis: estimate the noise of the channels from the "
            "repeats of each condition, and weigh the channels by it. The ways are diag, "
            "shrinkage_diag, shrinkage_eye and full. For crossnobis, each test fold is left out "
            "of its own estimate.",
        ),
    ] = None,
    unbalanced: Annotated[
        bool,
        typer.Option(
            "--unbalanced",
            help="Allow folds that lack some conditions, and measurements that hold NaN.",
        ),
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save the RDMs in an .hdf5 or .h5 file, which rsatoolbox opens too.",
        ),
    ] = None,
    plot: PlotPath = None,
    json: AsJson = False,
) -> None:
    r"""Estimate an RDM from each dataset of measurements.

    A dataset has a row for each observation, such as a trial, and a column for each channel, such
    as a voxel. Its RDM says how different the responses to each two conditions are. A saved
    TemporalDataset gives an RDM for each time point.

    It prints each RDM as a table, if it has at most 24 conditions. --out saves the RDMs for
    `similis rdm compare` and `similis rdm evaluate`.

    It fails if a file cannot be read, a descriptor is not in it, or a cross-validated method lacks
    the folds that it needs.

    Examples:
        # Average the rows of each stimulus, and take their squared Euclidean distances
        similis rdm calc responses.npz --descriptor stimulus

        # Cross-validate over runs, and save the RDM
        similis rdm calc responses.npz -m crossnobis --descriptor stimulus \
            --cv-descriptor run --out brain.h5
    """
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
        # Whether a first line is a header can depend on how many rows are expected.
        counts = dict.fromkeys(dataset.n_obs for dataset in datasets)
        tables = {count: read_columns(events, count, CONDITIONS) for count in counts}
        for dataset in datasets:
            _add_events(dataset, tables[dataset.n_obs], events)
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


def _add_events(dataset: Dataset, columns: Columns, path: Path) -> None:
    rows = as_input(dataset, dataset.descriptors["name"]).side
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
