"""similis zoo"""

import sys
import warnings
from json import loads
from pathlib import Path
from typing import Annotated, Any

import typer

from similis.cli import stimulus_flags as flags
from similis.cli.options import (
    AsJson,
    Diverged,
    DropMissing,
    Measures,
    MemoryLimit,
    PlotPath,
    ReportPath,
    ScoresPath,
    ShowProgress,
    Threads,
    check_outputs,
)
from similis.io.files import check_target
from similis.present.terminal import print_columns, print_json, print_table


def zoo(
    models: Annotated[
        list[str],
        typer.Argument(
            metavar="MODELS",
            help="A file of layers for each model, or one folder of such files. With --texts, "
            "--images or --audio, they are models to run, named as for `similis extract`.",
        ),
    ],
    measures: Measures = None,
    out: ScoresPath = None,
    plot: PlotPath = None,
    report: ReportPath = None,
    json: AsJson = False,
    diverged: Diverged = "error",
    drop_missing: DropMissing = None,
    architecture: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="MODELS are files of weights, such as checkpoints, for this model, as in "
            "`timm/resnet18`.",
        ),
    ] = None,
    texts: flags.Texts = None,
    images: flags.Images = None,
    audio: flags.Audio = None,
    text_column: flags.TextColumn = None,
    label_column: flags.LabelColumn = None,
    layers: flags.LayerNames = None,
    pool: Annotated[
        flags.PoolName | None, typer.Option(metavar="HOW", help=f"{flags.POOLING} Default: mean.")
    ] = None,
    special_tokens: flags.SpecialTokens = True,
    batch_size: flags.BatchSize = 16,
    device: flags.Device = "cpu",
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    progress: ShowProgress = True,
) -> None:
    """Compare many models or checkpoints, each with every other.

    Each layer is matched with the closest layer of each other model. The score of two models is the
    mean score of those matches, taken in both directions. Running models needs PyTorch; comparing
    files of layers does not.

    It prints a table of the models' scores, and the closest two layers of each pair of models.
    --plot also draws the models as points in a plane and as a tree.

    It fails if there are fewer than two models, one cannot be read, or their samples differ.

    Examples:
        # Compare three networks, and draw which are alike
        similis zoo a.npz b.npz c.npz --plot zoo.png
    """
    import similis
    from similis.cli.results import tell_remarks

    check_outputs(out, plot)
    if report is not None:
        check_target(report, [".html", ".htm"])
    with warnings.catch_warnings(action="ignore", category=similis.ScoreWarning):
        found = similis.models.zoo(
            models[0] if len(models) == 1 and Path(models[0]).is_dir() else models,
            measures or "cka",
            architecture=architecture,
            texts=texts,
            images=images,
            audio=audio,
            layers=layers,
            pool=pool,
            extraction={
                "text_column": text_column,
                "label_column": label_column,
                "special_tokens": special_tokens,
                "batch_size": batch_size,
                "device": device,
            },
            progress=progress and sys.stderr.isatty(),
            diverged=diverged,
            drop_missing=drop_missing,
            threads=threads,
            memory_limit=memory_limit,
        )
    if out is not None:
        found.scores.save(out)
    if report is not None:
        found.report(report)
    if plot is not None:
        found.plot(plot)
    (_print_json if json else _print_text)(found)
    tell_remarks(found.layers.undefined, found.layers.cautions)


def _print_json(found: Any) -> None:
    import numpy as np

    from similis.io.scores import as_json

    scores = found.scores
    whole = [name for name in scores.measures if not np.isnan(scores[name]).any()]
    more = {
        "matches": [match for name in scores.measures for match in found.matches(name)],
        "maps": {name: found.map(name).points.tolist() for name in whole},
        "linkages": {name: found.linkage(name).tolist() for name in whole},
        "methods": found.methods(),
    }
    print_json(loads(as_json(scores)) | more)


def _print_text(found: Any) -> None:
    scores = found.scores
    for k, (name, way) in enumerate(scores.directions.items()):
        print(end="\n" * bool(k))
        print_table(f"{name} ({way} is closer)", scores[name], scores.rows, scores.columns)
        best: dict[frozenset[str], Any] = {}
        for match in sorted(found.matches(name), key=lambda m: m.score, reverse=way == "higher"):
            best.setdefault(frozenset((match.model, match.other)), match)
        print("\nthe closest layers of each pair of models")
        print_columns([[*match[1:5], f"{match.score:.4f}"] for match in best.values()])
