"""similis rdm searchlight"""

import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import similis
from similis.cli.options import Scheduler, Threads, connect
from similis.cli.rdm_inputs import METHODS, ModelsFile, read_rdms
from similis.cli.table_flags import ColumnsFlag, HeaderFlag, LabelsFlag, SheetFlag, table_keywords
from similis.io.labels import CONDITIONS, GROUPS, read_labels
from similis.io.nifti import check_nifti_target, read_volume, write_volume
from similis.present.terminal import print_columns
from similis.rsa.rdm._rdms import display_names
from similis.rsa.searchlight import get_centers, score


def searchlight(
    data: Annotated[Path, typer.Argument(help="A 4-D NIfTI, with a volume for each observation.")],
    mask: Annotated[Path, typer.Argument(help="A 3-D NIfTI.")],
    events: Annotated[
        str, typer.Argument(help="Each volume's condition: a list, BIDS events, or FILE:COLUMN.")
    ],
    models: ModelsFile,
    out: Annotated[Path, typer.Option(help="The NIfTI to write, with a volume for each model.")],
    radius: Annotated[float, typer.Option(help="A sphere holds the voxels nearer than this.")] = 2,
    threshold: Annotated[float, typer.Option(help="The share of a sphere inside the mask.")] = 1.0,
    truncate: Annotated[
        bool, typer.Option("--truncate", help="Use no voxel outside the mask.")
    ] = False,
    method: Annotated[
        str, typer.Option(help="How RDMs are estimated, as in rdm calc.")
    ] = "correlation",
    compare: Annotated[str, typer.Option("--compare", "-m", help=f"{METHODS}.")] = "corr",
    folds: Annotated[
        str | None, typer.Option(help="Each volume's fold, for crossnobis; FILE:COLUMN too.")
    ] = None,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Score model RDMs in a sphere around each voxel. Other voxels are NaN."""
    check_nifti_target(out)
    measured, masked = read_volume(data, 4), read_volume(mask, 3)
    volumes, inside = measured.voxels, masked.voxels
    is_aligned = np.allclose(measured.image.affine, masked.image.affine, atol=1e-3)
    if volumes.shape[:3] != inside.shape or not is_aligned:
        raise ValueError(f"{data} and {mask} differ in shape or affine; resample one to the other")
    rdms = read_rdms(models, *table_keywords(1, labels, header, columns, sheet))
    with connect(scheduler) as client:
        scores = score(
            np.moveaxis(volumes, 3, 0),
            inside,
            read_labels(events, volumes.shape[3], CONDITIONS),
            rdms,
            radius=radius,
            threshold=threshold,
            truncate_at_boundary=truncate,
            method=method,
            compare=compare,
            folds=None if folds is None else read_labels(folds, volumes.shape[3], GROUPS),
            threads=threads,
            client=client,
            progress=sys.stderr.isatty(),
        )
    centres = get_centers(inside, radius, threshold)
    maps = np.full((inside.size, len(scores)), np.nan, np.float32)
    maps[centres] = scores.T
    write_volume(
        out,
        maps.reshape(*inside.shape, -1),
        measured,
        f"similis {similis.__version__}: {compare} of {method} RDMs",
    )
    lines = [["volume", "model", f"highest {compare}", "at voxel"]]
    for k, (name, values) in enumerate(
        zip(display_names(rdms.rdm_descriptors), scores, strict=True)
    ):
        peak = np.nan_to_num(values, nan=-np.inf).argmax()
        lines.append(
            [
                str(k),
                name,
                f"{values[peak]:.4f}",
                ", ".join(map(str, np.unravel_index(centres[peak], inside.shape))),
            ]
        )
    print(f"{len(centres)} centres")
    print_columns(lines)
