"""similis rdm evaluate"""

import itertools
import warnings
from json import dumps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import similis
from similis.cli.options import AsJson, PlotPath, Seed, Threads, check_outputs
from similis.cli.rdm_inputs import (
    METHODS,
    DropMissing,
    ModelsFile,
    SigmaPath,
    read_covariance,
    read_rdms,
)
from similis.cli.results import tell_remarks
from similis.cli.table_flags import ColumnsFlag, HeaderFlag, LabelsFlag, SheetFlag, table_keywords
from similis.io.files import check_target, names_file
from similis.io.labels import read_labels
from similis.io.scores import json_numbers
from similis.io.tables.writing import write_table
from similis.present.terminal import print_table, printable
from similis.results.phrases import quote_some
from similis.results.warnings import ScoreWarning
from similis.rsa import inference
from similis.rsa.inference._evaluate import as_models
from similis.rsa.inference._subjects import names_descriptor
from similis.rsa.rdm import RDMs

_SUBJECT_HEADINGS = ("participant id", "subject", "subjects", "subj", "sub", "participant")

_BOOTSTRAPS: dict[str, Any] = {
    "subjects": inference.eval_bootstrap_rdm,
    "conditions": inference.eval_bootstrap_pattern,
    "both": inference.eval_bootstrap,
    "dual": inference.eval_dual_bootstrap,
}


def evaluate(
    models: ModelsFile,
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="The measured RDMs, one for each subject, in the same kinds of file.",
        ),
    ],
    method: Annotated[
        str,
        typer.Option("--method", "-m", metavar="NAME", help=f"How to compare two RDMs: {METHODS}."),
    ] = "cosine",
    bootstrap: Annotated[
        Literal["subjects", "conditions", "both", "dual"] | None,
        typer.Option(
            metavar="subjects|conditions|both|dual",
            help="Resample these, so that the tests hold for new subjects, new conditions or "
            "both. dual resamples both, and corrects for counting the noise more than once. By "
            "default the tests are t-tests over the subjects.",
        ),
    ] = None,
    draws: Annotated[
        int, typer.Option(min=2, metavar="N", help="How many samples the bootstrap draws.")
    ] = 1000,
    rdm_descriptor: Annotated[
        str,
        typer.Option(
            metavar="SUBJECTS",
            help="Whose each RDM is, if some subjects have several. Give a descriptor of the "
            "RDMs; a field of one, such as `name:2` for the BE in `hIT | BE | Session: 1`; a "
            "list, such as `a,a,b,b`; or FILE or FILE:COLUMN. With index, each RDM is a subject.",
        ),
    ] = "index",
    seed: Seed = 0,
    sigma_k: SigmaPath = None,
    drop_missing: DropMissing = False,
    labels: LabelsFlag = None,
    header: HeaderFlag = None,
    columns: ColumnsFlag = None,
    sheet: SheetFlag = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the table of the models in a .csv file."),
    ] = None,
    plot: PlotPath = None,
    correction: Annotated[
        Literal["bonferroni", "fdr", "none"] | None,
        typer.Option(
            metavar="bonferroni|fdr|none",
            help="How the marks of significance in --plot are corrected for the number of tests. "
            "Default: bonferroni.",
        ),
    ] = None,
    json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Test how well model RDMs explain the RDMs of subjects.

    A model's score is its mean comparison with the subjects' RDMs. The noise ceiling is the score
    that the true model could be expected to reach, given how much the subjects differ.

    It prints each model's score, its standard error, and p-values for being above 0 and below the
    ceiling. A second table has a p-value for the difference of each two models. None of these is
    corrected for the number of tests. --plot draws a bar chart.

    It fails if a file holds no RDMs, the conditions do not match, or the method is unknown.

    Examples:
        # Which model explains these subjects better?
        similis rdm evaluate models.h5 subjects.h5 -m corr --plot bars.png

        # Would that hold for other subjects and other stimuli?
        similis rdm evaluate models.h5 subjects.h5 -m corr --bootstrap dual
    """
    check_outputs(None, plot)
    if correction is not None and plot is None:
        raise ValueError("--correction applies to the marks of --plot; the table is not corrected")
    if out is not None:
        check_target(out, [".csv"])
    stacks = list(map(read_rdms, (models, data), table_keywords(2, labels, header, columns, sheet)))
    listed = as_models(stacks[0])
    for model in listed:
        model.name = printable(model.name)
    settings: dict[str, Any] = {
        "method": method,
        "rdm_descriptor": _subjects(stacks[1], rdm_descriptor),
        "seed": seed,
        "drop_missing": drop_missing,
        "threads": threads,
        "sigma_k": sigma_k and read_covariance(sigma_k),
    }
    with warnings.catch_warnings(action="ignore", category=ScoreWarning):  # told as remarks
        if bootstrap is None:
            result = inference.eval_fixed(listed, stacks[1], **settings)
        else:
            result = _BOOTSTRAPS[bootstrap](listed, stacks[1], N=draws, **settings)
    names = [model.name for model in listed]
    pairwise, zero, noise = result.test_all()
    figures = {
        "score": result.get_means(),
        "sem": result.get_sem(),
        "p_zero": zero,
        "p_ceiling": noise,
    }
    about = {
        "method": result.method,
        "evaluation": result.cv_method,
        "version": similis.__version__,
    }
    if out is not None:
        ceiling = result.get_mean_ceiling().tolist()
        lines = (
            [*line, *ceiling, *about.values()]
            for line in zip(names, *(c.tolist() for c in figures.values()), strict=True)
        )
        write_table(
            out,
            itertools.chain([["model", *figures, "lower_ceiling", "upper_ceiling", *about]], lines),
        )
    if plot is not None:
        result.plot(plot, correction=correction or "bonferroni")
    if json:
        arrays = figures | {"p_pairwise": pairwise, "noise_ceiling": result.get_mean_ceiling()}
        print(
            dumps(
                about
                | {"models": names, "dof": result.dof, "dropped": result.dropped}
                | {k: json_numbers(a) for k, a in arrays.items()}
                | {"undefined": [remark._asdict() for remark in result.undefined]}
                | {"cautions": [remark._asdict() for remark in result.cautions]}
            )
        )
    else:
        print(result.summary(remarks=False))
        if len(names) > 1:
            print()
            title = "p of each difference, not corrected"
            print_table(title, pairwise, names, names, are_p_values=True)
    tell_remarks(result.undefined, result.cautions)


def _subjects(rdms: RDMs, given: str) -> Any:
    if names_descriptor(rdms.rdm_descriptors, given):
        return given
    if len(labels := [label.strip() for label in given.split(",")]) > 1 and all(labels):
        return labels
    if not names_file(given):
        raise ValueError(
            f"--rdm-descriptor {given!r} is no file, no list with commas and no descriptor; "
            f"the descriptors are {quote_some(rdms.rdm_descriptors, 12)}"
        )
    return read_labels(given, rdms.n_rdm, _SUBJECT_HEADINGS)
