"""The figures of a study, numbered as in the paper."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from similis import _core
from similis.conventions import noise_levels
from similis.plot.figures import make_panels
from similis.study._results import Study

MOST_SHOWN = 12
_ORIGINAL, _DERIVED = "#1f4e8c", "#a6c8ea"


def _pieces(name: str) -> list[str]:
    return re.findall(r"(?:\([^)]*\)|\de-\d|[^-])+", name)


def _short(names: Iterable[str]) -> list[str]:
    """Without the keys, and the family if they share one."""
    pieces = [_pieces(name) for name in names]
    skip = len({p[0] for p in pieces}) == 1 and all(p[1:] for p in pieces)
    return [
        ", ".join(re.sub(r"^(kernel|hsic|distance)=", "", t).strip("()") for t in p[skip:])
        for p in pieces
    ]


def shown_variants(study: Study) -> list[int]:
    """The variants that most packages have."""
    counts = [sum(i.published_name == v for i in study.implementations) for v in study.variants]
    usable = (
        k
        for k in np.argsort(np.negative(counts), kind="stable")
        if np.isfinite(study.curves[k, :10]).any()
    )
    return sorted(itertools.islice(usable, MOST_SHOWN))


def _colour(position: int) -> Any:
    return colormaps["tab20"](position % 20)


def package_matrix(cells: dict[tuple[str, str], bool]) -> Figure:
    """`cells` says for each (name, package) whether it is derived."""
    names, packages = (sorted(set(axis)) for axis in zip(*cells, strict=True))
    grid = [[{None: 0, True: 1, False: 2}[cells.get((n, p))] for p in packages] for n in names]
    figure, (axes,) = make_panels(1, (5.5 + 0.2 * len(packages), 2.6 + 0.16 * len(names)), True)
    axes.pcolormesh(
        grid,
        cmap=ListedColormap(["#f2f2f2", _DERIVED, _ORIGINAL]),
        vmin=0,
        vmax=2,
        edgecolors="white",
        linewidth=0.6,
    )
    axes.set_xticks(np.arange(len(packages)) + 0.5, packages, rotation=90, fontsize=8)
    axes.set_yticks(np.arange(len(names)) + 0.5, names, fontsize=8)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    figure.legend(
        handles=[Patch(color=_ORIGINAL, label="original"), Patch(color=_DERIVED, label="derived")],
        loc="upper left",
        frameon=False,
    )
    return figure


def naming_tree(study: Study) -> Figure:
    paths = sorted(_pieces(study.variants[k]) for k in shown_variants(study))
    figure, (axes,) = make_panels(1, (2.4 * max(map(len, paths)), 0.8 + 0.36 * len(paths)), True)

    def place(depth: int, leaves: list[int]) -> float:
        """Draws the node that these leaves share, and gives its height."""
        longer = (k for k in leaves if len(paths[k]) > depth + 1)
        branches = itertools.groupby(longer, lambda k: paths[k][depth + 1])
        heights = [place(depth + 1, list(group)) for _, group in branches]
        height = float(np.mean(leaves))
        for other in heights:
            axes.plot(
                [depth, depth + 0.5, depth + 0.5, depth + 1],
                [height, height, other, other],
                color="0.6",
                lw=1,
            )
        box = {"boxstyle": "round", "fc": "#e8f0fa", "ec": _ORIGINAL}
        axes.text(
            depth, height, paths[leaves[0]][depth], ha="center", va="center", fontsize=9, bbox=box
        )
        return height

    for _, family in itertools.groupby(range(len(paths)), lambda k: paths[k][0]):
        place(0, list(family))
    axes.set(xlim=(-0.5, max(map(len, paths)) - 0.5), ylim=(len(paths) - 0.5, -0.5))
    axes.set_axis_off()
    return figure


def spread_and_error(study: Study) -> Figure:
    pair = 3
    figure, (spread, scatter) = make_panels(2, (5.6, 4.2), True)
    scores = np.array([i.scores[pair] for i in study.implementations])
    first = study.variants[shown_variants(study)[0]]
    anchor = study.conventions["standardized"].index(first)
    for k, (title, names) in enumerate(study.conventions.items()):
        same = scores[np.array(names) == names[anchor]]
        spread.scatter(same, np.full(len(same), k), color=f"C{k}", alpha=0.6)
        assessed = study.assessments[title]
        scatter.scatter(assessed.complexity, assessed.error, color=f"C{k}", s=60, label=title)
    spread.set_yticks(range(len(study.conventions)), list(study.conventions))
    spread.invert_yaxis()
    spread.set_xlabel(f"value on one pair, with noise {noise_levels()[pair]:.1f}")
    spread.set_title(f"Implementations that share a name with\n{first}", fontsize=10)
    scatter.legend(loc="center right", fontsize=9)
    scatter.set_yscale("symlog", linthresh=1e-6)
    scatter.yaxis.set_major_formatter("{x:g}")
    scatter.set(xlim=(-0.03, 1.05), xlabel="naming complexity", ylabel="consistency error")
    scatter.set_ylim(-3e-7, 10 * max(1e-6, *(a.error for a in study.assessments.values())))
    scatter.set_title("Lower is better on both axes", fontsize=10)
    return figure


def package_maps(study: Study) -> Figure:
    shown = shown_variants(study)
    distances = np.sqrt(_core.mean_squared_differences(study.curves[shown]))
    points = (
        _core.embed(np.nan_to_num(distances), 2).points if len(shown) > 2 else np.eye(len(shown), 2)
    )
    variants = [study.variants[k] for k in shown]
    packages = [
        p
        for p in study.packages
        if any(i.package == p and i.published_name in variants for i in study.implementations)
    ][:8]
    figure, panels = make_panels(2 * len(packages), (2.3, 2.6), True, across=len(packages))
    for axes, (derived, package) in zip(
        panels, itertools.product([False, True], packages), strict=True
    ):
        has = {
            i.published_name
            for i in study.implementations
            if i.package == package and (derived or not i.derived)
        }
        axes.scatter(points[:, 0], points[:, 1], color="0.88", s=30)
        for k, variant in enumerate(variants):
            if variant in has:
                axes.scatter(
                    points[k, 0],
                    points[k, 1],
                    color=_colour(k),
                    s=45,
                    edgecolors="0.2",
                    linewidths=0.4,
                )
        axes.set(xticks=[], yticks=[], title=None if derived else package)
        axes.title.set_fontsize(9)
        axes.margins(0.12)
        if package == packages[0]:
            axes.set_ylabel("with derived" if derived else "original")
    handles = [Patch(color=_colour(k), label=label) for k, label in enumerate(_short(variants))]
    figure.legend(
        handles=handles,
        loc="outside lower center",
        ncols=min(4, len(packages)),
        fontsize=8,
        frameon=False,
    )
    return figure


def variant_against_variant(study: Study) -> Figure:
    shown = shown_variants(study)
    scores = [k for k in shown if study.variants[k].endswith("-score")]
    shown = (scores if len(scores) > 1 else shown)[:6]
    labels = dict(zip(shown, _short(study.variants[k] for k in shown), strict=True))
    pairs = list(itertools.combinations(shown, 2)) or [(shown[0], shown[0])]
    figure, panels = make_panels(len(pairs), (2.4, 2.3), True, across=5)
    for axes, (a, b) in zip(panels, pairs, strict=True):
        axes.scatter(study.curves[a], study.curves[b], s=7, color=_ORIGINAL)
        axes.axline((0, 0), slope=1, color="0.7", lw=1, zorder=0)
        axes.set_xlabel(labels[a], fontsize=8)
        axes.set_ylabel(labels[b], fontsize=8)
        axes.tick_params(labelsize=7)
    return figure


def error_by_name(study: Study) -> Figure:
    assessed = {title: a for title, a in study.assessments.items() if title != "unique"}
    figure, panels = make_panels(len(assessed), (4.2, 3.3), True)
    for axes, (title, assessment) in zip(panels, assessed.items(), strict=True):
        ranked = sorted(zip(assessment.errors, assessment.names, strict=True))[-MOST_SHOWN:]
        errors, names = zip(*ranked, strict=True)
        axes.barh(range(len(names)), errors, color=_ORIGINAL)
        axes.set_yticks(range(len(names)), _short(names), fontsize=8)
        axes.set_ylim(len(names) - MOST_SHOWN - 0.5, len(names) - 0.5)
        axes.set_xlabel("mean squared difference", fontsize=9, labelpad=12)
        axes.set_title(title, fontsize=10)
    return figure


def score_against_noise(study: Study) -> Figure:
    shown = shown_variants(study)
    levels = np.unique(noise_levels())
    figure, (axes,) = make_panels(1, (9, 4.6), True)
    for k, (variant, label) in enumerate(
        zip(shown, _short(study.variants[k] for k in shown), strict=True)
    ):
        axes.plot(
            levels, study.curves[variant, : len(levels)], color=_colour(k), label=label, marker="."
        )
    axes.set(xlabel="standard deviation of the noise", ylabel="value")
    if np.nanmax(study.curves[shown]) > 10:
        axes.set_yscale("symlog")
        axes.yaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside right center", fontsize=8, frameon=False)
    return figure
