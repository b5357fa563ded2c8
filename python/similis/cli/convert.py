"""similis convert"""

from typing import Annotated

import typer

from similis import _core
from similis.cli.options import AsJson
from similis.present.terminal import print_json, tell


def convert(
    value: Annotated[
        float,
        typer.Argument(metavar="VALUE", help="The score that you have, such as one from a paper."),
    ],
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", help="The measure that gave it, as a name or an id of the catalog."
        ),
    ],
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help="The measure whose score you want.")
    ],
    json: AsJson = False,
) -> None:
    """Turn a score of one measure into that of a related measure.

    Many measures are the same quantity on different scales, such as a cosine and its angle. A score
    of one then gives the score of the other, without the data.

    It prints the converted number, and a caution if that rests on an assumption. With --json it
    also lists the steps.

    It fails, and says why, if the one measure does not determine the other, or if the value is one
    that SOURCE cannot give.

    Examples:
        # A CKA of 0.8 as an angle, in radians
        similis convert 0.8 cka cka-distance=angular
    """
    result = _core.convert(value, source, target, None)
    steps = [{"rule": step.rule, "name": step.name} for step in result.derivation.steps]
    name = _core.describe(target).name
    if json:
        print_json({"measure": name, "value": result.value, "steps": steps})
    else:
        print(f"{result.value:.10g}")
    if result.assumption:
        tell("caution", f"this holds if {result.assumption}")
