"""similis study"""

from pathlib import Path
from typing import Annotated

import typer

from similis.cli.options import UserCode
from similis.cli.user_code import run_file
from similis.present.terminal import print_columns


def study(
    ids: Annotated[
        list[str] | None, typer.Argument(help="Globs of ids. Default: the paper's 12 CKA variants.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the page, figures and tables.")] = Path(
        "study"
    ),
    register: UserCode = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the random convention.")] = 0,
) -> None:
    """Compare naming conventions, and audit the packages' names."""
    from similis.study import write_study

    for path in register or []:
        run_file(path)
    result = write_study(out, ids, seed=seed)
    lines = [
        [title, str(len(a.names)), f"{a.complexity:.4g}", f"{a.error:.4g}"]
        for title, a in result.assessments.items()
    ]
    print_columns(
        [["convention", "names", "complexity", "consistency error"], *lines], numeric=True
    )
    print(f"\nThe page is {out / 'index.html'}")
