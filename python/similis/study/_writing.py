"""A study as figures, tables and a page."""

import collections
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from similis import _core
from similis.io.files import PathLike, write_bytes
from similis.io.tables.writing import write_table
from similis.present import pages
from similis.present.pages import Html, tag
from similis.study import _figures
from similis.study._results import Audit, SharedName, Study, audit

_MOST_MATRIX_ROWS = 120
_FIGURES: list[tuple[int, str, Callable[[Study], Figure], str]] = [
    (
        1,
        "Packages and measures",
        lambda study: _figures.package_matrix(_most_shared(_matrix_cells(study))),
        "A long list keeps the names that several packages have; packages.csv has all.",
    ),
    (2, "The naming tree", _figures.naming_tree, "Each path is a name."),
    (
        3,
        "Complexity against error",
        _figures.spread_and_error,
        "A name that says too little covers different numbers.",
    ),
    (
        4,
        "What each package can compute",
        _figures.package_maps,
        "Variants, placed by the root mean squared difference of their values.",
    ),
    (
        5,
        "Variant against variant",
        _figures.variant_against_variant,
        "A dot is a synthetic pair. On the grey line two variants agree.",
    ),
    (
        8,
        "Error by name",
        _figures.error_by_name,
        "The mean squared difference between the implementations of each name.",
    ),
    (
        9,
        "Value against noise",
        _figures.score_against_noise,
        "One data set against itself plus noise.",
    ),
]


def _matrix_cells(study: Study) -> dict[tuple[str, str], bool]:
    if not study.is_papers:
        return {(i.published_name, i.package): i.derived for i in study.implementations}
    entries = (e for e in _core.entries() if e.id.startswith("measure/") and e.name)
    return {(e.id.split("/", 2)[2], e.package): e.derived for e in entries}


def _most_shared(cells: dict[tuple[str, str], bool]) -> dict[tuple[str, str], bool]:
    counts = collections.Counter(name for name, _ in cells)
    least = 2 if len(counts) > _MOST_MATRIX_ROWS else 1
    return {cell: derived for cell, derived in cells.items() if counts[cell[0]] >= least}


def _write_tables(folder: Path, study: Study, audited: Audit) -> None:
    assessed = study.assessments.items()
    pairs = [f"pair {k}" for k in range(study.curves.shape[1])]
    tables: dict[str, list[Sequence[object]]] = {
        "conventions": [
            ["convention", "names", "complexity", "consistency_error"],
            *([title, len(a.names), a.complexity, a.error] for title, a in assessed),
        ],
        "error_by_name": [
            ["convention", "name", "error"],
            *(
                [title, *line]
                for title, a in assessed
                for line in zip(a.names, a.errors, strict=True)
            ),
        ],
        "packages": [
            ["name", "package", "kind"],
            *(
                [*cell, "derived" if derived else "original"]
                for cell, derived in _matrix_cells(study).items()
            ),
        ],
        "scores": [
            ["id", "computes", *pairs],
            *([i.id, i.name, *i.scores.tolist()] for i in study.implementations),
        ],
        "audit": [
            ["published_name", "computes", "packages"],
            *(
                [s.name, name, " ".join(packages)]
                for s in audited.with_derived
                for name, packages in s.packages_by_meaning.items()
            ),
        ],
    }
    for name, lines in tables.items():
        write_table(folder / f"{name}.csv", lines)


def _ambiguous(shared: list[SharedName]) -> list[SharedName]:
    return [name for name in shared if len(name.packages_by_meaning) > 1]


def _meanings_table(shared: list[SharedName]) -> Html:
    lines = [
        [tag("code", s.name if k == 0 else ""), tag("code", name), ", ".join(packages)]
        for s in _ambiguous(shared)
        for k, (name, packages) in enumerate(s.packages_by_meaning.items())
    ]
    return pages.table(["published name", "what it computes", "packages"], lines)


def _audit_section(audited: Audit) -> list[Html]:
    rows = {
        "published, the packages' own": audited.own,
        "published, with derived ids": audited.with_derived,
    }
    lines = [
        [title, len(s), len(_ambiguous(s)), sum(name.shown_by_scores for name in s)]
        for title, s in rows.items()
    ]
    return [
        tag("h2", f"Audit of all {len(_core.packages())} packages"),
        pages.table(
            [
                "names",
                "that several packages have",
                "that cover different mathematics",
                "with recorded scores that disagree",
            ],
            lines,
        ),
        tag(
            "p",
            f"Of the {audited.our_names} canonical names of similis, "
            f"{len(audited.our_splits)} have recorded scores that disagree beyond tolerance.",
        ),
        _meanings_table(audited.own),
        tag(
            "details", tag("summary", "With the derived ids"), _meanings_table(audited.with_derived)
        ),
    ]


def _conventions_section(study: Study) -> list[Html]:
    lines = [
        [title, len(a.names), f"{a.complexity:.4g}", f"{a.error:.4g}"]
        for title, a in study.assessments.items()
    ]
    splits = [
        [
            tag("code", name),
            " against ".join(", ".join(id.split("/")[1] for id in group) for group in groups),
        ]
        for name, groups in study.refinement.split.items()
    ]
    merges = [tag("li", tag("code", ", ".join(names))) for names in study.refinement.merge]
    return [
        tag(
            "p",
            f"{len(study.implementations)} implementations in {', '.join(study.packages)}, "
            "by the method of Cloos, Yang and Cueva (2024). A package's scores are those "
            "recorded from the real package; registered functions were run. "
            f"Figures 2 to 9 show at most {_figures.MOST_SHOWN} variants.",
        ),
        tag("h2", "Naming conventions"),
        pages.table(["convention", "names", "complexity", "consistency error"], lines),
        tag("h3", "Published names that must be split"),
        pages.table(["name", "packages"], splits) if splits else tag("p", "None."),
        tag("h3", "Names that these scores do not tell apart"),
        tag("ul", *merges) if merges else tag("p", "None."),
    ]


def write_study(folder: PathLike, ids: Iterable[str] | None = None, *, seed: int = 0) -> Study:
    """Run a `Study`, and write its figures and tables, with a web page that holds them all.

    The page ends with an audit of the names of all packages in the catalog.

    Args:
        folder: Where to write index.html, the PNG figures and the CSV tables. It is made if need
            be, and files of the same names are replaced.
        ids: Patterns of ids, which may fit registered functions too. The default is the 40
            implementations of CKA that Cloos, Yang and Cueva (2024) chose.
        seed: Fixes the shuffle of the convention "random".

    Returns:
        The `Study`, with the numbers behind the figures.

    Raises:
        ValueError: No id fits, or all that fit fail on the synthetic pairs.
        OSError: The folder cannot be made or written to.

    Examples:
        >>> from pathlib import Path
        >>> from similis.study import write_study
        >>> study = write_study("svcca", ["measure/*/svcca-score"])
        >>> study.packages, Path("svcca/index.html").exists()
        (['contrasim', 'rtd'], True)
    """
    study, audited, folder = Study(ids, seed), audit(), Path(folder)
    if not _figures.shown_variants(study):
        raise ValueError(
            "these measures fail or give NaN on the synthetic pairs, so there is nothing to draw; "
            "try one on a pair of conventions.recorded_pairs() to see why"
        )
    folder.mkdir(parents=True, exist_ok=True)
    parts = _conventions_section(study)
    for number, title, draw, caption in _FIGURES:
        with matplotlib.rc_context({"text.parse_math": False}):  # ids are users' text
            png = pages.as_png(draw(study))
        write_bytes(folder / f"figure_{number}.png", png)
        parts += [
            tag("h2", f"Figure {number}. {title}"),
            tag("p", caption),
            pages.image(png, title),
        ]
    _write_tables(folder, study, audited)
    pages.write_page(
        folder / "index.html", "Standardizing similarity measures", parts + _audit_section(audited)
    )
    return study
