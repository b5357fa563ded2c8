"""similis zoo"""

import sys
import warnings
from json import dumps, loads
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from similis.cli.options import AsJson, PlotPath, ScoresPath, Threads, check_outputs
from similis.cli.stimulus_flags import (
    Audio,
    BatchSize,
    Images,
    LabelColumn,
    LayerNames,
    MemoryLimit,
    PoolName,
    ShowProgress,
    SpecialTokens,
    TextColumn,
    Texts,
)
from similis.io.files import check_target
from similis.present.terminal import print_columns, print_table


def zoo(
    models: Annotated[
        list[str],
        typer.Argument(help="Files of layers, or a folder of them; or models, given stimuli."),
    ],
    measures: Annotated[
        list[str] | None,
        typer.Option("--measure", "-m", help="A name; repeat for several. Default: cka."),
    ] = None,
    out: ScoresPath = None,
    plot: PlotPath = None,
    report: Annotated[
        Path | None, typer.Option(help="Write one .html page that works offline.")
    ] = None,
    json: AsJson = False,
    diverged: Annotated[
        Literal["error", "nan"], typer.Option(help="What a layer with NaN or infinity gives.")
    ] = "error",
    drop_missing: Annotated[
        Literal["samples", "features"] | None,
        typer.Option(help="Leave out those that hold NaN, or that a file lacks."),
    ] = None,
    architecture: Annotated[
        str | None, typer.Option(help="The model whose weights the files hold, such as timm/NAME.")
    ] = None,
    texts: Texts = None,
    images: Images = None,
    audio: Audio = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    layers: LayerNames = None,
    pool: Annotated[
        PoolName | None, typer.Option(help="What becomes of tokens or positions. Default: mean.")
    ] = None,
    special_tokens: SpecialTokens = True,
    batch_size: BatchSize = 16,
    device: Annotated[str, typer.Option(help="Where the models run, such as cuda.")] = "cpu",
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    progress: ShowProgress = True,
) -> None:
    """Compare many models or checkpoints: closest layers, a score for each pair, a map, a tree."""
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
        "matches": [match._asdict() for name in scores.measures for match in found.matches(name)],
        "maps": {name: found.map(name).points.tolist() for name in whole},
        "linkages": {name: found.linkage(name).tolist() for name in whole},
        "methods": found.methods(),
    }
    print(dumps(loads(as_json(scores)) | more))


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
