"""similis rdm searchlight"""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer
from numpy.typing import NDArray

import similis
from similis.cli.map_files import Places, place_keys, place_of, save_image, spell_place
from similis.cli.options import AsJson, Scheduler, Threads, connect
from similis.cli.rdm_inputs import METHODS, ModelsFile, read_rdms
from similis.cli.searchlight_inputs import SHAPING_FLAGS, Shaping, read_recording
from similis.cli.table_flags import ColumnsFlag, HeaderFlag, LabelsFlag, SheetFlag, table_keywords
from similis.io.epochs import is_epochs
from similis.io.files import check_target
from similis.io.gifti import is_gifti
from similis.io.images import check_image_target
from similis.io.labels import CONDITIONS, GROUPS
from similis.io.map_tables import MAP_TABLE_SUFFIXES, write_map_table
from similis.present.terminal import print_columns, print_json
from similis.rsa.rdm._rdms import display_names
from similis.rsa.searchlight import partition_variance, score


def searchlight(
    context: typer.Context,
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA",
            help="One subject's observations: a NIfTI file with a volume for each, a GIFTI file, "
            "or MNE Epochs in a .fif file.",
        ),
    ],
    where: Annotated[
        str,
        typer.Argument(
            metavar="WHERE",
            help="Where to look. For NIfTI data it is a mask, and for GIFTI data a surface; with "
            "--atlas it is an atlas. For Epochs it is the word `sensors`, or the word `time` to "
            "take all sensors together.",
        ),
    ],
    events: Annotated[
        str,
        typer.Argument(
            metavar="EVENTS",
            help="Each observation's condition: a file with a label on each line, BIDS events, or "
            "FILE:COLUMN. For Epochs it may also be `event_id`, or a column of their metadata.",
        ),
    ],
    models: ModelsFile,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE",
            help="The file for the maps, in the format of DATA. For Epochs it is a .csv or .tsv "
            "table, and with --atlas it may be one.",
        ),
    ],
    radius: Annotated[
        float,
        typer.Option(
            metavar="SIZE",
            help="A neighbourhood holds everything that is nearer to its centre than this. For "
            "surfaces and sensors it must be given, and is in millimetres.",
        ),
    ] = 2,
    unit: Annotated[
        Literal["voxels", "mm"],
        typer.Option(metavar="voxels|mm", help="The unit of a sphere's radius."),
    ] = "voxels",
    threshold: Annotated[
        float,
        typer.Option(
            metavar="SHARE",
            help="A voxel gets a score only if at least this share of its sphere lies in the mask.",
        ),
    ] = 1.0,
    truncate: Annotated[
        bool,
        typer.Option("--truncate", help="Leave the voxels outside the mask out of the spheres."),
    ] = False,
    atlas: Annotated[
        bool,
        typer.Option(
            "--atlas",
            help="WHERE is an atlas, which gives each voxel or vertex the number of its region. "
            "Each region gets one score.",
        ),
    ] = False,
    within: Annotated[
        Path | None,
        typer.Option(
            metavar="MASK", help="For a surface or an atlas: use only what lies in this mask."
        ),
    ] = None,
    window: Annotated[
        float,
        typer.Option(
            metavar="SECONDS",
            help="For Epochs: the whole width of the window of time around each time point. 0 "
            "takes that point alone. For sensors, inf takes the whole epoch at once.",
        ),
    ] = 0.0,
    picks: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="For Epochs: the kinds or the names of the channels to use, such as `grad` or "
            "`Cz,Pz`.",
        ),
    ] = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="How to estimate each RDM, such as correlation, euclidean or crossnobis. "
            "`similis rdm calc --help` has the methods.",
        ),
    ] = "correlation",
    noise: Annotated[
        str | None,
        typer.Option(
            metavar="HOW",
            help="For crossnobis and mahalanobis: how to estimate the noise in each "
            "neighbourhood. The ways are shrinkage_diag, diag, shrinkage_eye, full and none. "
            "Default: shrinkage_diag for mahalanobis or with --residuals, and otherwise none.",
        ),
    ] = None,
    residuals: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Estimate the noise from this file, which holds noise alone in the format of "
            "DATA, such as the residuals of a first-level model.",
        ),
    ] = None,
    folds: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="For crossnobis: each observation's fold, such as its run. Give it in the same "
            "way as EVENTS.",
        ),
    ] = None,
    compare: Annotated[
        str,
        typer.Option(
            "--compare",
            "-m",
            metavar="NAME",
            help=f"How to compare each RDM with a model: {METHODS}. partial_rsa and "
            "regression_rsa first remove what --controls explain or, without those, what the "
            "other models do.",
        ),
    ] = "corr",
    controls: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="RDMs whose share is removed from each score, in a file like MODELS.",
        ),
    ] = None,
    partition: Annotated[
        bool,
        typer.Option(
            "--partition",
            help="Split the variance that the models explain. This gives a map for the part of "
            "each model alone, and for the part that each set of them shares.",
        ),
    ] = False,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    json: AsJson = False,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Map where in the brain, or when, model RDMs fit a recording.

    A searchlight visits many small neighbourhoods: spheres of voxels, patches of a surface,
    regions, or nearby sensors and times. In each it estimates an RDM, and compares that with every
    model. NIfTI and GIFTI files need `pip install 'similis[nifti]'`, and Epochs need
    `similis[mne]`. The flags for tables, such as --labels, apply to MODELS and --controls.

    It writes a map of scores for each model, and prints each map's highest score and its place.
    `similis rdm group` then tests the maps of several subjects.

    It fails if DATA and WHERE lie in different spaces, EVENTS does not have a label for each
    observation, the models are about other conditions, or a flag does not suit the neighbourhoods.

    Examples:
        # Score two models in a small sphere around each voxel
        similis rdm searchlight betas.nii mask.nii events.txt models.h5 --radius 2 --out maps.nii
    """
    sources: Any = {flag: context.get_parameter_source(flag) for flag in SHAPING_FLAGS}
    typed = [flag for flag, source in sources.items() if source.name != "DEFAULT"]
    shaping = Shaping(typed, radius, unit, threshold, truncate, within, window, picks)
    kind = shaping.kind(data, where)
    as_table = is_epochs(data) or (atlas and out.suffix.lower() in MAP_TABLE_SUFFIXES)
    if as_table:
        check_target(out, MAP_TABLE_SUFFIXES)
    else:
        check_image_target(out, is_gifti(data))
    if partition and controls is not None:
        raise ValueError("--partition takes no --controls; put them among the models")
    files = [models] if controls is None else [models, controls]
    keywords = table_keywords(len(files), labels, header, columns, sheet)
    rdms, *held = map(read_rdms, files, keywords)
    recording = read_recording(data)
    neighbourhoods = shaping.neighbourhoods(kind, where, recording)
    arguments = recording.data, neighbourhoods, recording.labels(events, CONDITIONS), rdms
    settings: dict[str, Any] = {
        "method": method,
        "noise": False if noise == "none" else noise,
        "residuals": residuals,
        "folds": None if folds is None else recording.labels(folds, GROUPS),
        "compare": compare,
        "threads": threads,
        "progress": sys.stderr.isatty(),
    }
    with connect(scheduler) as client:
        if partition:
            parts = partition_variance(*arguments, client=client, **settings)
            names, scores = list(map(" & ".join, parts)), np.array(list(parts.values()))
        else:
            scores = score(*arguments, controls=held, client=client, **settings)
            names = display_names(rdms.rdm_descriptors)
    measure = "share of variance" if partition else compare + " with controls" * bool(held)
    if as_table or recording.space is None:
        write_map_table(out, neighbourhoods.places, names, scores)
    else:
        maps = neighbourhoods.to_map(scores)
        save_image(out, recording.space, maps, names, f"{measure} of {method} RDMs")
    about = {"neighbourhoods": kind, "method": method, "measure": measure}
    _print_peaks(about, neighbourhoods.places, names, scores, json)


def _print_peaks(
    about: dict[str, str], places: Places, names: list[str], scores: NDArray[Any], json: bool
) -> None:
    peaks: list[dict[str, Any]] = []
    for name, values in zip(names, scores, strict=True):
        gaps = int(np.isnan(values).sum())
        peak = None if gaps == len(values) else int(np.nanargmax(values))
        highest, at = (None, None) if peak is None else (values[peak], place_of(places, peak))
        peaks.append({"model": name, "highest": highest, "at": at, "undefined": gaps})
    if json:
        counts = {"centres": scores.shape[1], "version": similis.__version__}
        print_json(about | counts | {"maps": peaks})
        return
    position = "volume" if "voxel" in places else "map"
    lines = [
        [position, "model", f"highest {about['measure']}", f"at {', '.join(place_keys(places))}"]
    ]
    for k, found in enumerate(peaks):
        value = "undefined" if found["highest"] is None else f"{found['highest']:.4f}"
        lines.append([str(k), found["model"], value, spell_place(found["at"])])
    print(f"{scores.shape[1]} {'regions' if 'region' in places else 'centres'}")
    print_columns(lines)
