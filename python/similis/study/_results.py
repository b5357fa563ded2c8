"""The numbers of a study."""

import collections
import itertools
import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from similis import _core, conventions

PAPER_IDS = [
    f"measure/{package}/cka-kernel={kernel}-hsic={hsic}-{scoring}"
    for package, kernel, hsic, scoring in itertools.product(
        ["representation_similarity", "nn_similarity_index", "netrep", "repsim", "platonic"],
        ["linear", "(rbf-sigma=10)"],
        ["gretton", "song", "lange"],
        ["score", "distance=angular"],
    )
]


class Study:
    """Some implementations of measures, judged under seven ways to name them.

    This repeats the comparison of Cloos, Yang and Cueva (2024). `write_study` also draws it.

    Args:
        ids: Patterns of ids, which may fit registered functions too. The default is the paper's 40
            implementations of 12 variants of CKA.
        seed: Fixes the shuffle of the convention "random".

    Attributes:
        implementations: Each `conventions.Implementation` that fits `ids`.
        conventions: For each convention's title, the name that it gives each implementation.
        assessments: For each title, what `conventions.assess` says of it.
        refinement: The published names that must be split, and those that could be merged.
        packages: The packages that take part.
        variants: The distinct published names, sorted.
        curves: Variants × synthetic pairs: the median score of each variant's implementations.
        is_papers: Whether the selection is the default one.

    Raises:
        ValueError: No id fits, or the seed is negative.

    Examples:
        >>> from similis.study import Study
        >>> study = Study()
        >>> len(study.implementations), len(study.variants)
        (40, 12)
        >>> round(study.assessments["no scoring"].error, 2)
        0.75
    """

    def __init__(self, ids: Iterable[str] | None = None, seed: int = 0) -> None:
        self.is_papers = not ids
        self.implementations = conventions.collect(ids or PAPER_IDS)
        self.conventions = conventions.standard_conventions(self.implementations, seed)
        self.assessments = {
            title: conventions.assess(self.implementations, names)
            for title, names in self.conventions.items()
        }
        self.refinement = conventions.refine(self.implementations, self.conventions["standardized"])
        self.packages = list(dict.fromkeys(i.package for i in self.implementations))
        self.variants = sorted({i.published_name for i in self.implementations})
        with warnings.catch_warnings(action="ignore"):  # a pair on which all fail stays NaN
            self.curves = np.array(
                [
                    np.nanmedian(
                        [i.scores for i in self.implementations if i.published_name == v], axis=0
                    )
                    for v in self.variants
                ]
            )


class SharedName(NamedTuple):
    """A published name that several packages have."""

    name: str
    packages_by_meaning: dict[str, list[str]]
    shown_by_scores: bool


class Audit(NamedTuple):
    """All recorded packages, under their published names and under ours."""

    own: list[SharedName]
    with_derived: list[SharedName]
    our_names: int
    our_splits: dict[str, list[list[str]]]


def _shared_names(recorded: list[conventions.Implementation], derived: bool) -> list[SharedName]:
    entries = {e.id: e for e in _core.entries() if derived or not e.derived}
    meanings: dict[str, dict[str, list[str]]] = collections.defaultdict(dict)
    for entry in entries.values():
        if entry.id.startswith("measure/") and not entry.registered:
            found = meanings[entry.id.split("/", 2)[2]]
            found.setdefault(entry.name or "nothing meaningful", []).append(entry.package)
    chosen = [i for i in recorded if derived or not i.derived]
    split = conventions.refine(chosen, lambda i: i.published_name).split
    split_ids = {id for groups in split.values() for group in groups for id in group}
    shown = {
        r["id"].split("/", 2)[2]
        for r in conventions.records()
        if r["name"] and _core.find_entry(r["id"], r["params"]).id in split_ids
    }
    return [
        SharedName(name, found, name in shown)
        for name, found in sorted(meanings.items())
        if sum(map(len, found.values())) > 1
    ]


def audit() -> Audit:
    recorded = conventions.collect(f"measure/{package.name}/*" for package in _core.packages())
    ours = conventions.refine(recorded, lambda i: i.name)
    return Audit(
        _shared_names(recorded, False),
        _shared_names(recorded, True),
        len({i.name for i in recorded}),
        ours.split,
    )
