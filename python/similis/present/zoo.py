"""A zoo's figure and report."""

import itertools
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from similis.io.files import PathLike, check_target
from similis.present import pages
from similis.present.figures import label_ticks, make_panels, save_figure
from similis.present.heat_map import draw_heat_map, panel_size
from similis.present.maps import draw_map
from similis.present.pages import Html, tag
from similis.present.report import methods_section, spell_score, table_of, warnings_section
from similis.results.zoo import LayerMatch, Zoo


def _draw_tree(axes: Axes, zoo: Zoo, measure: str) -> None:
    from scipy.cluster.hierarchy import dendrogram

    tree = dendrogram(zoo.linkage(measure), no_plot=True)
    for places, heights in zip(tree["icoord"], tree["dcoord"], strict=True):
        axes.plot(heights, (np.array(places) - 5) / 10, color="0.2", linewidth=1.2)
    names = list(zoo.models)
    label_ticks(axes.yaxis, [names[k] for k in tree["leaves"] or ()], most=100)
    axes.set_xlim(left=0)
    axes.set_xlabel("mean distance between the groups; lower is closer")
    axes.set_title("dendrogram", fontsize=10)
    axes.spines[["top", "right", "left"]].set_visible(False)


def _draw_zoo(zoo: Zoo, measures: Sequence[str], to_file: bool) -> Figure:
    names, scores = list(zoo.models), zoo.scores
    figure, panels = make_panels(3 * len(measures), panel_size(len(names), len(names)), to_file)
    for k, name in enumerate(measures):
        grid, plane, tree = panels[3 * k : 3 * k + 3]
        way = scores.directions[name]
        draw_heat_map(grid, scores[name], rows=names, columns=names, title=name, closer=way)
        if np.isnan(scores[name]).any():
            plane.set_axis_off()
            tree.set_axis_off()
            plane.text(0, 0.5, "There is no map or dendrogram,\nsince some scores are undefined.")
        else:
            draw_map(plane, zoo.map(name))
            _draw_tree(tree, zoo, name)
    return figure


def plot_zoo(zoo: Zoo, path: PathLike | None) -> Figure:
    figure = _draw_zoo(zoo, zoo.layers.measures, path is not None)
    if path is not None:
        save_figure(figure, path)
    return figure


def _matches(zoo: Zoo, measure: str) -> list[Html]:
    """For each model, a line for each of its layers and a column for each other model."""
    parts: list[Html] = []
    for model, own in itertools.groupby(zoo.matches(measure), lambda match: match.model):
        found: dict[tuple[str, str], LayerMatch] = {(m.layer, m.other): m for m in own}
        others = [name for name in zoo.models if name != model]
        lines = [
            [layer]
            + [
                f"{m.closest} ({spell_score(m.score)})" if (m := found.get((layer, k))) else ""
                for k in others
            ]
            for layer in zoo.models[model]
        ]
        summary = tag("summary", f"The closest layers to those of {model}")
        table = pages.table([model, *(f"closest in {name}" for name in others)], lines)
        parts.append(tag("details", summary, table, **({} if parts else {"open": ""})))
    return parts


def write_zoo_report(zoo: Zoo, path: PathLike) -> None:
    check_target(path, [".html", ".htm"])
    sizes = (tag("li", tag("b", k), f": {len(v)} layers") for k, v in zoo.models.items())
    parts = [tag("ul", *sizes), *warnings_section(zoo.layers, ({}, {}))]
    for k, (name, way) in enumerate(zoo.scores.directions.items()):
        picture = pages.as_png(_draw_zoo(zoo, [name], True))
        parts += [
            tag("h2", tag("code", name)),
            pages.image(picture, f"Heat map, map and dendrogram of the models under {name}"),
            tag("h3", f"A score for each pair of models ({way} is closer)"),
            table_of(zoo.scores, k),
            tag("h3", "The best-matching layers"),
            *_matches(zoo, name),
        ]
    pages.write_page(path, "A zoo of models", parts + methods_section(zoo.layers, zoo.methods()))
