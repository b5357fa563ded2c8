"""Whatever a user gives as `controls=`, as inputs."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from similis.inputs.adapter import as_inputs
from similis.inputs.input import Input
from similis.inputs.representation import Precomputed
from similis.results.warnings import InputWarning, warn


def _members(name: str, control: Any) -> dict[str, Any]:
    """`RDMs` give a control for each RDM that they hold."""
    if not hasattr(control, "get_vectors"):
        return {name: control}
    rdms = [Precomputed(control[k], "rdm") for k in range(len(control))]
    return {name: rdms[0]} if len(rdms) == 1 else {f"{name}/{k}": r for k, r in enumerate(rdms)}


def as_controls(controls: Any) -> list[Input]:
    """A list or a dict of inputs or of `RDMs`, what `load` returns, one control alone, or None."""
    if controls is None:
        return []
    if hasattr(controls, "get_vectors"):
        controls = [controls]
    if isinstance(controls, list | tuple):
        controls = dict(enumerate(controls))
    if isinstance(controls, Mapping) and not controls:
        return []
    if isinstance(controls, dict):
        members = (_members(str(name), control) for name, control in controls.items())
        controls = {name: member for some in members for name, member in some.items()}
    return as_inputs(controls)


def warn_of_plain_rdms(controls: Iterable[Input]) -> None:
    """Controls often come as RDMs, and the RDM of such a matrix's rows is another."""
    for given in controls:
        if given.source.kind != "features" or not 2 < given.shape[0] == given.shape[1]:
            continue
        matrix = given.matrix()
        if not matrix.diagonal().any() and np.allclose(matrix[0], matrix[:, 0]):
            warn(
                f"the control {given.name!r} looks like an RDM, but is read as samples × features; "
                "if it is one, give it as Precomputed(rdm, 'rdm') (--control-rdms)",
                InputWarning,
            )
