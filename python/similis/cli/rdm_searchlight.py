"""similis rdm searchlight"""

import sys
from json import dumps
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
from similis.present.terminal import print_columns
from similis.rsa.rdm._rdms import display_names
from similis.rsa.searchlight import partition_variance, score


def searchlight(
    context: typer.Context,
    data: Annotated[
        Path,
        typer.Argument(help="The observations: a 4-D NIfTI, a GIFTI file, or MNE Epochs (.fif)."),
    ],
    where: Annotated[
        str,
        typer.Argument(
            help="For NIfTI a mask, and for GIFTI a surface; or an atlas, with --atlas. For Epochs "
            "the word 'sensors', or 'time' for all sensors together."
        ),
    ],
    events: Annotated[
        str,
        typer.Argument(
            help="Each observation's condition: a list, BIDS events, or FILE:COLUMN. For Epochs "
            "also 'event_id', or a column of their metadata."
        ),
    ],
    models: ModelsFile,
    out: Annotated[
        Path,
        typer.Option(
            help="A map for each model, in the format of the data; for Epochs a .csv or .tsv, "
            "which regions may be too."
        ),
    ],
    radius: Annotated[
        float,
        typer.Option(
            help="A neighbourhood holds what is nearer than this. Surfaces and sensors need one, "
            "in millimetres."
        ),
    ] = 2,
    unit: Annotated[Literal["voxels", "mm"], typer.Option(help="Of a sphere's radius.")] = "voxels",
    threshold: Annotated[float, typer.Option(help="The share of a sphere inside the mask.")] = 1.0,
    truncate: Annotated[
        bool, typer.Option("--truncate", help="Use no voxel outside the mask.")
    ] = False,
    atlas: Annotated[
        bool, typer.Option("--atlas", help="WHERE labels regions, and each gets one score.")
    ] = False,
    within: Annotated[
        Path | None, typer.Option(help="A mask for a surface or an atlas; the rest is left out.")
    ] = None,
    window: Annotated[
        float,
        typer.Option(help="Its width in seconds; for sensors, inf takes the whole epoch at once."),
    ] = 0.0,
    picks: Annotated[
        str | None, typer.Option(help="Kinds or names of channels, such as grad or Cz,Pz.")
    ] = None,
    method: Annotated[
        str, typer.Option(help="How RDMs are estimated, as in rdm calc.")
    ] = "correlation",
    noise: Annotated[
        str | None,
        typer.Option(
            help="Estimate it in each neighbourhood, for crossnobis or mahalanobis: shrinkage_diag "
            "(the default of mahalanobis), diag, shrinkage_eye, full or none."
        ),
    ] = None,
    residuals: Annotated[
        Path | None, typer.Option(help="Noise alone, in the format of the data, to estimate it.")
    ] = None,
    folds: Annotated[
        str | None,
        typer.Option(help="Each observation's fold, for crossnobis; given as EVENTS is."),
    ] = None,
    compare: Annotated[
        str,
        typer.Option(
            "--compare",
            "-m",
            help=f"{METHODS}; or partial_rsa or regression_rsa, which hold --controls constant, "
            "or else the other models.",
        ),
    ] = "corr",
    controls: Annotated[
        str | None, typer.Option(help="RDMs to hold constant, as a file like MODELS.")
    ] = None,
    partition: Annotated[
        bool,
        typer.Option("--partition", help="Map the variance that each set of the models explains."),
    ] = False,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    json: AsJson = False,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Score model RDMs around each voxel, vertex, sensor or time, or in each region."""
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
        print(dumps(about | counts | {"maps": peaks}))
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
