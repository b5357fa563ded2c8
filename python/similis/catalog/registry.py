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
    """List the ids that fit a pattern.

    The ids are those of the catalog and those that you have registered. Ids whose numbers mean
    nothing are left out.

    Args:
        id: A pattern as in a shell, in which `*` stands for any text and `?` for one character.

    Returns:
        The ids. The list is empty if none fits.

    Examples:
        >>> import similis
        >>> similis.match("measure/*/svcca-score")
        ['measure/contrasim/svcca-score', 'measure/rtd/svcca-score']
    """
    others = [key for key in _objects() if fnmatch.fnmatchcase(key, id)]
    return list(dict.fromkeys(_core.match(id) + others))


def make(id: str, **parameters: float) -> Any:
    """Get the function behind an id, such as one research package's version of a measure.

    No code of that package runs: similis computes the measure that the package computes. As in
    similarity-repository, an id's function reads all axes of an input but the last as samples.

    Args:
        id: An id such as "measure/netrep/cca-score", or a pattern of ids with `*` or `?`. A plain
            name such as "cka" gives `compare` with that measure.
        **parameters: Numbers for the id's placeholders, such as `sigma=2` for `{sigma}`. They can
            also be given in the call, or written into the id. With a pattern, each goes to the
            ids that take it.

    Returns:
        For a measure, a function of X and Y that returns a float. If it comes from the catalog,
        its `name` is the canonical name of what it computes. Ids under `kernel/` and `rdm/` give a
        function of X alone, and those under `paper/` a dict. A pattern gives a dict by id.

    Raises:
        ValueError: The id is unknown, and the message lists the nearest. Or its numbers mean
            nothing, or it has no placeholder for one of the parameters.

    Warns:
        CatalogWarning: At the function's first call, if it computes something else than its id
            suggests.

    Examples:
        >>> import numpy as np, similis
        >>> X, Y = np.random.default_rng(0).normal(size=(2, 100, 30))
        >>> round(similis.make("measure/netrep/procrustes-distance=angular")(X, Y), 3)
        1.096
        >>> similis.make("platonic/cka_rbf", sigma=10).name
        'cka-kernel=(rbf-sigma=10)-hsic=gretton-score'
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
        if "/" not in id:
            raise ValueError(
                f"keywords fill the placeholders of an id, but {id!r} is no id; write "
                f"{', '.join(parameters)} into the name, as in 'cka-kernel=(rbf-sigma=2)'"
            ) from None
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
    """Get every package's measures, and those that you registered as `measure/PACKAGE/NAME`.

    Returns:
        A dict from each id to its function of X and Y, as `make` gives it. Ids whose numbers mean
        nothing are left out.

    Examples:
        >>> import similis
        >>> similis.all_measures()["measure/contrasim/svcca-score"].name
        'cca-score'
    """
    return _make_all("measure/*/*", {})


def all_papers() -> dict[str, Any]:
    """Get the citation and the addresses of each research package in the catalog.

    Returns:
        A dict from `paper/PACKAGE` to a dict. That has a citation key "id", a short citation
        "shortcite", the address of the code "github" and, if known, that of the "paper".

    Examples:
        >>> import similis
        >>> similis.all_papers()["paper/netrep"]["shortcite"]
        'Williams et al., 2021'
    """
    return _make_all("paper/*", {})


def _listed(steps: Step | Sequence[Step] | None) -> list[Step]:
    if not steps:
        return []
    return [steps] if isinstance(steps, str | dict) or callable(steps) else list(steps)


def _resolve_step(step: Step, stage: str) -> tuple[Callable[..., Any], list[str]]:
    """Its function, and the values that it asks for by name."""
    if callable(step):
        return step, []
    if isinstance(step, dict) and "id" not in step:
        raise ValueError(f"a step of {stage} needs an 'id', but is {step}")
    id, inputs = (step, []) if isinstance(step, str) else (step["id"], step.get("inputs", []))
    known = ["X", "Y"] if stage == "preprocessing" else ["X", "Y", "score"]
    if not set(inputs) <= set(known):
        raise ValueError(f"the inputs of a step of {stage} are among {known}, but are {inputs}")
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
    preprocessing: Step | Sequence[Step] | None = None,
    postprocessing: Step | Sequence[Step] | None = None,
) -> Callable[..., Any]:
    """Add steps before and after a measure.

    A step is a function, or the name of one such as "center_columns". `match("*processing/*")`
    lists the names. A step that needs several values is a dict with its "id" and its "inputs", as
    in `{"id": "zero_padding", "inputs": ["X", "Y"]}`. The inputs are "X", "Y" and, after the
    measure, "score".

    Args:
        measure: A function of X and Y that returns a score.
        preprocessing: A step or a list of steps, applied in order to each of X and Y. One with
            "inputs" must return the new X and Y.
        postprocessing: A step or a list of steps, applied in order to the score.

    Returns:
        A function of X and Y, which passes any keywords on to `measure`. Calling it raises a
        `ValueError` if a step is unknown or asks for an input that there is not.

    Examples:
        >>> import similis
        >>> X, Y = [[1, 0], [2, 1], [0, 3], [4, 1]], [[2, 1], [1, 1], [0, 4], [5, 0]]
        >>> cka = similis.make("cka")
        >>> distance = similis.wrap_measure(cka, postprocessing="one_minus")
        >>> round(cka(X, Y) + distance(X, Y), 6)
        1.0
    """
    return functools.partial(_apply, measure, _listed(preprocessing), _listed(postprocessing))


def register(
    id: str,
    obj: Any = None,
    preprocessing: Step | Sequence[Step] | None = None,
    postprocessing: Step | Sequence[Step] | None = None,
    *,
    direction: Literal["higher", "lower"] | None = None,
) -> Any:
    """Give your own function an id, so that it works wherever a measure's name does.

    The function gets float64 copies of X and Y, as samples × features, and returns one number.
    Registering an id again replaces the function. Without `obj`, this is a decorator.

    Args:
        id: Such as "mine/overlap". The form `measure/PACKAGE/NAME` also claims that the function
            computes the measure NAME, and adds ids for the measures that can be derived from it.
            The claim is taken on trust; `validate` checks it.
        obj: The function. Under `preprocessing/` or `postprocessing/` it is a step for others.
        preprocessing, postprocessing: Steps to apply to each input and to the score, such as
            "center_columns" and "arccos". `wrap_measure` describes them.
        direction: Whether a "higher" or a "lower" score is closer. The default is that of NAME,
            or else "higher".

    Returns:
        `obj` itself, without the steps. `make(id)` gives it with them.

    Raises:
        ValueError: The id is no text, is a measure's name or holds `*` or `?`; or `direction` is
            neither of the two.

    Examples:
        >>> import numpy as np, similis
        >>> @similis.register("mine/largest_gap", direction="lower")
        ... def largest_gap(X, Y):
        ...     return np.abs(X - Y).max()
        >>> similis.compare([[1, 2], [3, 4], [5, 6]], [[1, 2], [3, 7], [5, 5]], "mine/largest_gap")
        3.0
        >>> similis.unregister("mine/largest_gap")
    """
    if not isinstance(id, str):
        raise ValueError(
            f'the id comes first, as in @register("mine/overlap"), not a {type(id).__name__}'
        )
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
    """Forget a function that `register` added, and the ids that were derived from it.

    Args:
        id: The id that it was registered under. An unknown one is passed over.

    Examples:
        >>> import similis
        >>> gap = similis.register("mine/gap", lambda X, Y: abs(X - Y).max())
        >>> similis.match("mine/*")
        ['mine/gap']
        >>> similis.unregister("mine/gap")
        >>> similis.match("mine/*")
        []
    """
    user_functions.remove(id)
    user_functions.registered.pop(id, None)
    _objects().pop(id, None)
