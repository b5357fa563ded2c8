"""The scores of every combination of some models."""

from typing import Any

from matplotlib.axes import Axes

from similis import _core
from similis.present.family_graph import draw_family
from similis.rsa.inference import Result
from similis.rsa.vis._arguments import choice

_MOST_MEMBERS = 1023


def show_family_graph(
    model_family: Any,
    results: Result,
    node_labels: str = "presence",
    node_property: str = "color",
    method: str | None = None,
    *,
    ax: Axes | None = None,
    **kwargs: Any,
) -> None:
    """A node for each member of a family, above those that have one component fewer.

    A link is as wide as the change in score that the added component brings.

    Args:
        model_family: A `ModelFamily` of up to 10 models.
        results: The result of evaluating its `get_all_family_members()`.
        node_labels: "presence" lists a member's components, as 02, and "binary" writes 101.
        node_property: Whether a node's "color" or its "area" shows its score.
        method: If given, it must be that of the results.
        ax: Your own Axes to draw into. Otherwise there is a new pyplot figure.
        **kwargs: For matplotlib's `scatter`, which draws the nodes: `cmap`, `vmin` and so on.

    Raises:
        ValueError: The results are of other models or of another method.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> rdms = rsa.rdm.RDMs(np.random.default_rng(0).random((6, 45)))
        >>> family = rsa.model.ModelFamily([rsa.model.ModelFixed(f"m{k}", rdms[k]) for k in (0, 1)])
        >>> result = rsa.inference.eval_crossval(family.get_all_family_members(), rdms[2:])
        >>> rsa.vis.show_family_graph(family, result)
    """
    members = [frozenset(map(int, member)) for member in model_family.family_list]
    if len(members) != len(results.models):
        raise ValueError(
            f"the family has {len(members)} members, but the results have {len(results.models)} "
            "models; evaluate its get_all_family_members()"
        )
    if len(members) > _MOST_MEMBERS:
        raise ValueError(f"a graph shows up to {_MOST_MEMBERS} members, not {len(members)}")
    used = results.method
    if method is not None and method != used and _core.describe_method(method).name != used:
        raise ValueError(f"method is {method!r}, but the results are of {used!r}")
    count = len(frozenset().union(*members))
    if choice("node_labels", node_labels, {"presence": False, "binary": True}):
        names = ["".join("01"[k in member] for k in range(count)) for member in members]
    else:
        names = ["".join(map(str, sorted(member))) for member in members]
    by_area = choice("node_property", node_property, {"color": False, "area": True})
    draw_family(members, names, results, by_area, ax, kwargs)
