"""similis study"""

from pathlib import Path
from typing import Annotated

import typer

from similis.cli.options import AsJson, UserCode
from similis.cli.user_code import run_file
from similis.present.terminal import print_columns, print_json


def study(
    ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="GLOBS",
            help="The ids of the catalog to study, as quoted globs. Default: the paper's 12 "
            "variants of CKA.",
        ),
    ] = None,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FOLDER",
            help="The folder for the page, the figures and the tables. It is made if need be.",
        ),
    ] = Path("study"),
    register: UserCode = None,
    seed: Annotated[
        int,
        typer.Option(
            min=0, metavar="N", help="The seed of the convention that gives names at random."
        ),
    ] = 0,
    json: AsJson = False,
) -> None:
    """Compare ways of naming the measures of research packages.

    This repeats the study of Cloos, Yang and Cueva (2024). A naming convention gives a name to each
    package's implementation of a measure. Its complexity is the number of names divided by the
    number of implementations. Its consistency error says how much the implementations that share a
    name disagree. A good convention keeps both low.

    It prints these for each convention. In the folder it writes figures, .csv tables and
    `index.html`, a page that also lists the names that mean different things in different packages.

    It fails if no id fits, or the folder cannot be written.

    Examples:
        # Repeat the paper's study; then open study/index.html
        similis study --out study
    """
    from similis.study import write_study

    for path in register or []:
        run_file(path)
    result = write_study(out, ids, seed=seed)
    page = out / "index.html"
    if json:
        conventions = [
            {
                "convention": title,
                "names": len(a.names),
                "complexity": a.complexity,
                "consistency_error": a.error,
            }
            for title, a in result.assessments.items()
        ]
        print_json({"conventions": conventions, "page": str(page)})
        return
    lines = [
        [title, str(len(a.names)), f"{a.complexity:.4g}", f"{a.error:.4g}"]
        for title, a in result.assessments.items()
    ]
    print_columns(
        [["convention", "names", "complexity", "consistency error"], *lines], numeric=True
    )
    print(f"\nThe page is {page}")
