"""Which names `similis.tensors` computes, and what it says of the others."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence

from similis.tensors._algebra.measure import Measure
from similis.tensors._algebra.prep import STEPS
from similis.tensors._families import cca, kernel, neighbours, ridge, rsa, shape
from similis.tensors._tokens import Parsed, Tokens, UnsupportedTokenError, parse

_FAMILIES: dict[str, Callable[[Tokens], Measure]] = {
    "cka": kernel.Cka,
    "hsic": kernel.Hsic,
    "distance_correlation": kernel.DistanceCorrelation,
    "procrustes": shape.ShapeMetric,
    "shape_metric": shape.ShapeMetric,
    "cca": cca.Cca,
    "svcca": cca.Cca,
    "pwcca": cca.Cca,
    "linear_regression": ridge.Ridge,
    "ridge": ridge.Ridge,
    "rsa": rsa.rsa,
    "mutual_knn": neighbours.SharedNeighbours,
    "jaccard_similarity": neighbours.SharedNeighbours,
    "cknna": neighbours.Cknna,
}
# Families that are missing, with the reason and the nearest names.
_MISSING = [
    (
        "permutation_metric soft_matching hard_correlation_match soft_correlation_match "
        "wreath_procrustes",
        "it matches units by a search whose steps depend on the values",
        ("procrustes",),
    ),
    (
        "pls",
        "it iterates until the values settle",
        ("ridge-lambda=1-pearsonr-cv=5folds", "svcca"),
    ),
    ("best_unit max_match correlation", "", ("ridge-lambda=1-pearsonr-cv=5folds",)),
    ("gulp eigenspace_overlap_score pls_svd", "", ("cca-squared_score", "shape_metric-alpha=0.5")),
    ("aligned_cosine_similarity", "", ("procrustes-prep=unit_rows",)),
    (
        "cycle_knn lcs_knn edit_distance_knn rank_similarity second_order_cosine_similarity "
        "sparse_hsic imd",
        "",
        ("mutual_knn", "cknna", "cka-kernel=rbf"),
    ),
    ("rsm_norm_difference", "", ("rsa-compare=euclidean", "cka-distance=euclidean")),
    ("function", "it is a registered function, which gets NumPy arrays", ("cka", "procrustes")),
]
_NOT_WRITTEN = "only the core computes it"
_STEPWISE = "it rests on ranks or neighbours, which change in steps"
_MOST_OFFERED = 4


class Plan:
    """A name, ready to be computed. Raises `UnsupportedTokenError`, or KeyError for its family."""

    def __init__(self, parsed: Parsed) -> None:
        tokens = Tokens(parsed)
        self.parsed, self.measure = parsed, _FAMILIES[parsed.family](tokens)
        self.prep, self.is_reversed = tokens.words("prep", STEPS), tokens.has("reverse")
        tokens.refuse_unread()


@dataclasses.dataclass(frozen=True)
class Support:
    """What `similis.tensors` can compute of a measure. `supports` gives it.

    In an `if`, it counts as true when the values can be computed.

    Attributes:
        values: Whether `compare` and `pairwise` take the measure.
        gradients: Whether their result has gradients.
        reason: What is missing and why, with names that have it; empty if nothing is.

    Examples:
        >>> from similis import tensors
        >>> for name in ("cka", "mutual_knn", "gulp"):
        ...     print(name, "-", tensors.supports(name))
        cka - values and gradients
        mutual_knn - values
        gulp - no
    """

    values: bool
    gradients: bool
    reason: str = ""

    def __bool__(self) -> bool:
        return self.values

    def __str__(self) -> str:
        return "values and gradients" if self.gradients else "values" if self.values else "no"


def supports(measure: str) -> Support:
    """Say whether `similis.tensors` computes a measure, and whether with gradients.

    It imports neither PyTorch nor JAX.

    Args:
        measure: A name, such as "cka-hsic=song", or an id of the catalog.

    Returns:
        A `Support`, with `values` and `gradients`, and the `reason` for what is missing.

    Raises:
        ValueError: The name is invalid.

    Examples:
        >>> from similis import tensors
        >>> found = tensors.supports("mutual_knn")
        >>> found.values, found.gradients
        (True, False)
    """
    parsed = parse(measure)
    if parsed.family not in _FAMILIES:
        known = (rest for names, *rest in _MISSING if parsed.family in names.split())
        reason, near = next(known, ("", ("cka", "procrustes", "rsa-compare=pearson")))
        families = f"The families that it has are {', '.join(_FAMILIES)}"
        return _lacking(f"{parsed.name}: {reason or _NOT_WRITTEN}", near, families)
    try:
        plan = Plan(parsed)
    except UnsupportedTokenError as error:
        cause = f"the {error.token} of {parsed.name}: {error.reason or _NOT_WRITTEN}"
        return _lacking(cause, _without(parsed, error))
    if plan.measure.has_gradients:
        return Support(True, True)
    near = "rsa-compare=pearson" if parsed.family == "rsa" else "cka-kernel=(rbf-threshold=0.3)"
    return Support(True, False, f"{parsed.name} has no gradient: {_STEPWISE}. Train with {near}")


def _lacking(cause: str, near: Sequence[str], *more: str) -> Support:
    sentences = [f"similis.tensors lacks {cause}", f"Near it are {', '.join(near)}", *more]
    return Support(False, False, ". ".join([*sentences, "similis.compare computes every name"]))


def _without(parsed: Parsed, error: UnsupportedTokenError) -> list[str]:
    """Supported names that differ in that token, or else a plain one of the family."""
    token, typed = error.token, f"-{error.token}"
    others = [f"-{token._replace(text=word)}" for word in error.instead]
    if typed in parsed.name:
        near = [parsed.name.replace(typed, other, 1) for other in ["", *others]]
    else:  # it holds its default
        near = [parsed.name + other for other in others]
    plain = "ridge-lambda=1-pearsonr-cv=5folds" if parsed.family == "ridge" else parsed.family
    found = dict.fromkeys(_supported_among(near)) or [plain]
    return list(found)[:_MOST_OFFERED]


def _supported_among(names: list[str]) -> Iterator[str]:
    for name in names:
        with contextlib.suppress(ValueError, UnsupportedTokenError):
            yield Plan(parse(name)).parsed.name


def parse_supported(name: str) -> Parsed:
    if not (support := supports(name)):
        raise ValueError(support.reason)
    return parse(name)


@functools.lru_cache(maxsize=1024)
def plan_of(name: str) -> Plan:
    return Plan(parse_supported(name))
