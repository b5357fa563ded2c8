"""The flags for measures that need more than two matrices: groups, a design or controls."""

from typing import Annotated, Any

import typer

from similis.cli.table_flags import LabelsFlag

GroupsFlag = Annotated[
    str | None,
    typer.Option(
        "--groups",
        metavar="FILE",
        help="A file that gives each sample's group, such as its run; FILE:COLUMN picks a column. "
        "Subsets and folds then keep each group whole, and shuffles stay within it.",
    ),
]
DesignFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--design",
        metavar="ROLE=COLUMN",
        help="For measures of repeats or time: the column that holds each row's stimulus, trial "
        "or step, as in `stimulus=word`. Repeat the flag for several. A column that is named "
        "after its role is found without this.",
    ),
]
ControlsFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--controls",
        metavar="FILE",
        help="A file of further models of the same samples. The measures `partial_rsa` and "
        "`regression_rsa` remove what these explain. Repeat the flag for several.",
    ),
]
ControlRdmsFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--control-rdms", metavar="FILE", help="Like --controls, for a file that holds RDMs."
    ),
]


def read_groups(source: GroupsFlag, file: Any, labels: LabelsFlag) -> Any:
    """A group for each sample of `file`, which `similis.load` returned."""
    from similis.io.labels import GROUPS, read_labels

    if source is None:
        return None
    groups = read_labels(source, next(iter(file.stored.values())).shape[0], GROUPS)
    return groups.tolist() if labels == ["none"] else groups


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
