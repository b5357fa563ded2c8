"""Finding and registering objects by id."""

import fnmatch
import functools
from collections.abc import Callable, Sequence
from typing import Any, Literal

from similis import _core
from similis.catalog.callables import CatalogFunction
from similis.catalog.steps import STEPS
from similis.inputs.adapter import as_input, may_have_labels
from similis.inputs.alignment import align
from similis.run import user_functions
from similis.run.compare import compare

Step = str | dict[str, Any] | Callable[..., Any]

_NOT_MEASURES = ("preprocessing/", "postprocessing/", "paper/", "kernel/", "rdm/")


@functools.cache
def _objects() -> dict[str, Any]:
    """What is no entry of the core's catalog, and what users have registered, as they gave it."""
    papers = {
        f"paper/{p.name}": {"id": p.key, "shortcite": p.citation, "github": p.code}
        | ({"paper": p.paper} if p.paper else {})
        for p in _core.packages()
    }
    return {**STEPS, **papers}


def match(id: str) -> list[str]:
    """The ids that fit a shell pattern. Those whose numbers mean nothing are left out."""
    others = [key for key in _objects() if fnmatch.fnmatchcase(key, id)]
    return list(dict.fromkeys(_core.match(id) + others))


def make(id: str, **parameters: float) -> Any:
    """The function `(X, Y, **parameters) -> float` behind an id or a name; for a glob, a dict.

    A placeholder such as {sigma} is filled by a keyword, here or in the call, or by writing a
    number into the id. Under a glob, a keyword goes to the ids that take it.

    Raises:
        ValueError: The id is unknown, and the message has the nearest; or it means nothing.
    """
    if id in _objects():
        return functools.partial(_objects()[id], **parameters) if parameters else _objects()[id]
    if "*" in id or "?" in id:
        return _make_all(id, parameters)
    if "/" not in id and not parameters:
        return functools.partial(compare, measure=_core.describe(id).name)
    if id.startswith(_NOT_MEASURES[:3]):
        raise ValueError(
            f"there is no id {id!r}; there are {', '.join(match(id.split('/')[0] + '/*'))}"
        )
    try:
        _core.find_entry(id, parameters)
    except ValueError:
        if "[" in id and match(id):
            return _make_all(id, parameters)
        raise
    return CatalogFunction(id, parameters)


def _make_all(pattern: str, parameters: dict[str, float]) -> dict[str, Any]:
    taken = {id: _core.open_placeholders(id) if parameters else [] for id in match(pattern)}
    if not taken:
        _core.find_entry(pattern, {})  # which names the nearest
    if unused := set(parameters).difference(*taken.values()):
        raise ValueError(f"no id under {pattern} has a parameter {', '.join(sorted(unused))}")
    return {
        id: make(id, **{k: v for k, v in parameters.items() if k in keys})
        for id, keys in taken.items()
    }


def all_measures() -> dict[str, Any]:
    """Every measure/PACKAGE/NAME."""
    return _make_all("measure/*/*", {})


def all_papers() -> dict[str, Any]:
    """The citation and addresses of each package."""
    return _make_all("paper/*", {})


def _resolve_step(step: Step, stage: str) -> tuple[Callable[..., Any], list[str]]:
    """Its function, and the values that it asks for by name."""
    if callable(step):
        return step, []
    if isinstance(step, dict) and "id" not in step:
        raise ValueError(f"a step of {stage} needs an 'id', but is {step}")
    id, inputs = (step, []) if isinstance(step, str) else (step["id"], step.get("inputs", []))
    return make(id if "/" in id else f"{stage}/{id}"), inputs


def _with_rows_matched(X: Any, Y: Any) -> tuple[Any, Any]:
    """Steps and users' functions know no labels. They get X and Y as they are, if that is right."""
    if not (may_have_labels(X) and may_have_labels(Y)):
        return X, Y
    x, y = align([as_input(X, "X"), as_input(Y, "Y")])
    return (X, Y) if y.is_whole else (x.matrix(), y.matrix())


def _apply(
    measure: Callable[..., Any],
    before: Sequence[Step],
    after: Sequence[Step],
    X: Any,
    Y: Any,
    /,
    **parameters: Any,
) -> Any:
    X, Y = _with_rows_matched(X, Y)
    for step in before:
        function, inputs = _resolve_step(step, "preprocessing")
        X, Y = (
            function(*({"X": X, "Y": Y}[key] for key in inputs))
            if inputs
            else (function(X), function(Y))
        )
    score = measure(X, Y, **parameters)
    for step in after:
        function, inputs = _resolve_step(step, "postprocessing")
        score = function(*({"X": X, "Y": Y, "score": score}[key] for key in inputs or ["score"]))
    return score


def wrap_measure(
    measure: Callable[..., Any],
    preprocessing: Sequence[Step] | None = None,
    postprocessing: Sequence[Step] | None = None,
) -> Callable[..., Any]:
    """The measure, with steps applied to each input and then to the score.

    A step is a function, the name of one such as "center_columns", or a dict with its "id" and the
    "inputs" that it takes, among "X", "Y" and "score".
    """
    before, after = (
        [steps] if isinstance(steps, str) else list(steps or ())
        for steps in (preprocessing, postprocessing)
    )
    return functools.partial(_apply, measure, before, after)


def register(
    id: str,
    obj: Any = None,
    preprocessing: Sequence[Step] | None = None,
    postprocessing: Sequence[Step] | None = None,
    *,
    direction: Literal["higher", "lower"] | None = None,
) -> Any:
    """Give a function an id, which then works wherever a name does. Without `obj`, a decorator.

    Args:
        id: measure/PACKAGE/NAME claims that the function computes NAME, and brings the measures
            that can be derived from it. `validate` checks the claim. Any other id claims nothing.
        preprocessing, postprocessing: As in `wrap_measure`.
        direction: Which way is closer; by default that of NAME, or else "higher".
    """
    if obj is None:
        return functools.partial(
            register,
            id,
            preprocessing=preprocessing,
            postprocessing=postprocessing,
            direction=direction,
        )
    if direction not in ("higher", "lower", None):
        raise ValueError(f"direction must be 'higher' or 'lower', not {direction!r}")
    made = (
        wrap_measure(obj, preprocessing, postprocessing) if preprocessing or postprocessing else obj
    )
    if callable(made) and not id.startswith(_NOT_MEASURES):
        user_functions.add(id, made, None if direction is None else direction == "higher")
    _objects()[id] = user_functions.registered[id] = made
    return obj


def unregister(id: str) -> None:
    """Forget a registered id, and those derived from it."""
    user_functions.remove(id)
    user_functions.registered.pop(id, None)
    _objects().pop(id, None)
