"""The flags for measures that need more than two matrices: a design, or controls."""

from typing import Annotated, Any

import typer

DesignFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--design",
        metavar="ROLE=COLUMN",
        help="Which column holds the stimulus, the trial or the step, for measures of repeats or "
        "time, as in stimulus=word. A column with such a name is found without this.",
    ),
]
ControlsFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--controls",
        help="A file of further models, which partial_rsa and regression_rsa regress out. "
        "Repeat for several.",
    ),
]
ControlRdmsFlag = Annotated[
    list[str] | None,
    typer.Option("--control-rdms", help="The same, for a file that holds RDMs."),
]


def parse_design(flags: DesignFlag) -> dict[str, str] | None:
    """The keyword `design` of `similis.load`."""
    if faulty := [flag for flag in flags or () if "=" not in flag]:
        raise ValueError(f"--design takes ROLE=COLUMN, such as stimulus=word, not {faulty[0]!r}")
    return dict(flag.split("=", 1) for flag in flags or ()) or None


def read_controls(
    matrices: ControlsFlag, rdms: ControlRdmsFlag, keywords: list[dict[str, Any]]
) -> dict[str, Any]:
    """By name. Of each input file's `keywords`, those that all share hold for the controls too."""
    from similis.io.arrays import load

    shared = {key: value for key, value in keywords[0].items() if value == keywords[-1][key]}
    controls: dict[str, Any] = {}
    for source in matrices or ():
        stored = load(source, **shared).stored
        controls |= {source + f":{key}" * (len(stored) > 1): one for key, one in stored.items()}
    for source in rdms or ():
        from similis.cli.rdm_inputs import read_rdms

        controls[source] = read_rdms(
            source, {"labels": False} if shared.get("labels") is False else {}
        )
    return controls
