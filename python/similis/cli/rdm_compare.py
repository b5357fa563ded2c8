"""similis rdm compare"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from similis import _core
from similis.cli.options import AsJson, PlotPath, ScoresPath, Threads, check_outputs
from similis.cli.rdm_inputs import (
    METHODS,
    RDM_SOURCE,
    DropMissing,
    SigmaPath,
    read_covariance,
    read_rdms,
)
from similis.cli.results import deliver
from similis.cli.table_flags import ColumnsFlag, HeaderFlag, LabelsFlag, SheetFlag, table_keywords
from similis.results.scores import Remark, Scores
from similis.rsa.rdm._conditions import as_sigma, as_stack, in_order
from similis.rsa.rdm._rdms import altered, display_names
from similis.run.options import make_options


def compare(
    first: Annotated[
        str,
        typer.Argument(metavar="FIRST", help=f"The RDMs for the rows of the table. {RDM_SOURCE}"),
    ],
    second: Annotated[
        str | None,
        typer.Argument(
            metavar="SECOND",
            help="The RDMs for its columns. Without it, FIRST is compared with itself.",
        ),
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            "-m",
            metavar="NAME",
            help=f"How to compare two RDMs: {METHODS}. Repeat the flag for several. Default: "
            "cosine.",
        ),
    ] = None,
    sigma_k: SigmaPath = None,
    drop_missing: DropMissing = False,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    out: ScoresPath = None,
    plot: PlotPath = None,
    plot_rdms: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Draw the RDMs themselves in a .png, .pdf, .svg or .jpg file."
        ),
    ] = None,
    json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Compare every RDM of one file with every RDM of another.

    Both files must be about the same conditions. Those are matched by label where both files have
    labels, and otherwise by position.

    It prints a table of scores for each method, and says whether higher or lower is closer. To test
    the scores over a group of subjects, use `similis rdm evaluate`.

    It fails if a file holds no RDMs, the conditions do not match, or the method is unknown.

    Examples:
        # Rank correlations of two models with each subject, and a picture of all the RDMs
        similis rdm compare models.h5 subjects.h5 -m rho-a --plot-rdms rdms.png
    """
    names = list(dict.fromkeys(_core.describe_method(m).name for m in methods or ["cosine"]))
    check_outputs(out, plot, plot_rdms)
    sources = [first] if second is None else [first, second]
    keywords = table_keywords(len(sources), labels, header, columns, sheet)
    stacks = list(map(read_rdms, sources, keywords))
    theirs = as_stack(stacks[-1], sources[-1])
    (ours,) = in_order(theirs.conditions, [as_stack(stacks[0], first)], may_drop=drop_missing)
    sigma = as_sigma(sigma_k and read_covariance(sigma_k), theirs.conditions, *names)
    rows, across = (display_names(rdms.rdm_descriptors) for rdms in (stacks[0], stacks[-1]))
    scores = Scores(np.empty((len(names), len(rows), len(across))), names, rows, across)
    for name, table in zip(names, scores.values, strict=True):
        found = _core.compare_rdms(
            ours, theirs.vectors, name, sigma, drop_missing, make_options(threads)
        )
        table[:] = found.scores
        _add_remarks(scores, name, found.degenerate)
    if plot_rdms is not None:
        altered(
            stacks[-1],
            dissimilarities=np.concatenate([ours, theirs.vectors][: len(stacks)]),
            rdm_descriptors={"name": rows + across * (len(stacks) - 1)},
            dissimilarity_measure=None,
        ).plot(plot_rdms)
    titles = [
        f"{source} ({rdms.dissimilarity_measure})" if rdms.dissimilarity_measure else source
        for source, rdms in zip(sources, stacks, strict=True)
    ]
    deliver(scores, titles[0], titles[-1], out=out, plot=plot, json=json)


def _add_remarks(scores: Scores, method: str, faults: list[_core.Degenerate]) -> None:
    reasons = {(fault.stack, fault.index): fault.reason for fault in faults}
    for (i, j), value in np.ndenumerate(scores[method]) if faults else ():
        side, index = (0, i) if (0, i) in reasons else (1, j)
        if (side, index) in reasons:
            text = f"RDM '{(scores.rows, scores.columns)[side][index]}' {reasons[side, index]}"
            remarks = scores.undefined if np.isnan(value) else scores.cautions
            text += "" if np.isnan(value) else ", so its scores are given as 0"
            remarks.append(Remark(method, scores.rows[i], scores.columns[j], text))
