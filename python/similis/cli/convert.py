"""similis convert"""

from json import dumps
from typing import Annotated

import typer

from similis import _core
from similis.cli.options import AsJson
from similis.present.terminal import tell


def convert(
    value: Annotated[float, typer.Argument(help="A published score.")],
    source: Annotated[str, typer.Argument(help="The name or id that it was published under.")],
    target: Annotated[str, typer.Argument(help="The name that is wanted.")],
    json: AsJson = False,
) -> None:
    """Turn a score into another scoring, or say why not."""
    result = _core.convert(value, source, target, None)
    steps = [{"rule": step.rule, "name": step.name} for step in result.derivation.steps]
    name = _core.describe(target).name
    print(
        dumps({"measure": name, "value": result.value, "steps": steps})
        if json
        else f"{result.value:.10g}"
    )
    if result.assumption:
        tell("caution", f"this holds if {result.assumption}")
