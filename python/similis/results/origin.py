"""Where layers come from, and the paragraph that says so in a paper."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from similis import _core

if TYPE_CHECKING:
    from similis.results.scores import Scores


class Origin(NamedTuple):
    """How a model's layers were recorded. `pooling` and `stimuli` are phrases."""

    model: str
    layers: tuple[str, ...]
    pooling: str
    stimuli: str

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Origin:
        layers = tuple(map(str, fields["layers"]))
        return cls(str(fields["model"]), layers, str(fields["pooling"]), str(fields["stimuli"]))


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def spell_layers(names: Iterable[str]) -> str:
    """Layers that are numbered in a row are given by the first and the last."""

    def run_of(numbered: tuple[int, str]) -> tuple[str, int]:
        place, name = numbered
        found = re.fullmatch(r"(.*?)(\d{1,9})", name, re.DOTALL)
        return (found[1], int(found[2]) - place) if found else (name, place)

    runs = [[name for _, name in run] for _, run in itertools.groupby(enumerate(names), run_of)]
    return _listed([k for run in runs for k in ([f"{run[0]} to {run[-1]}"] if run[2:] else run)])


def _endings(label: str) -> list[str]:
    """In a folder or a zoo, a layer's name follows that of its file and a slash."""
    parts = label.split("/")
    return ["/".join(parts[k:]) for k in range(len(parts))]


def _recordings(origins: Iterable[Origin], labels: set[str]) -> Iterator[str]:
    """One sentence serves the models that were recorded alike."""
    present = {ending for label in labels for ending in _endings(label)}
    models: dict[tuple[tuple[str, ...], str, str], list[str]] = {}
    for model, layers, pooling, stimuli in origins:
        used = tuple(layer for layer in layers if layer in present) or layers
        models.setdefault((used, pooling, stimuli), []).append(model)
    for (used, pooling, stimuli), names in models.items():
        yield (
            f"We recorded the layer{'s' * (len(used) > 1)} {spell_layers(used)} of "
            f"{_listed(names)} on {stimuli}; the outputs were {pooling}."
        )


def _measure(name: str, direction: str) -> str:
    try:
        measure = _core.describe(name)
    except ValueError:  # a function that is not registered here, or a method for RDMs
        return f"{name} ({direction} is closer)"
    facts = [measure.summary.rstrip("."), measure.source, f"{direction} is closer"]
    return f"{name} ({'; '.join(filter(None, facts))})"


def methods_paragraph(scores: Scores, titles: tuple[str, str] = ("", "")) -> str:
    labels = {*scores.rows, *scores.columns}
    sentences = list(_recordings(scores.origins, labels))
    sides = dict.fromkeys(
        spell_layers(side) + f" of {title}" * bool(title)
        for side, title in zip((scores.rows, scores.columns), titles, strict=True)
    )
    recorded = {layer for origin in scores.origins for layer in origin.layers}
    is_said = all(recorded.intersection(_endings(label)) for label in labels)
    compared = (
        "these layers" if is_said else " with ".join(sides) + " with each other" * (len(sides) == 1)
    )
    measures = _listed([_measure(*pair) for pair in scores.directions.items()])
    sentences.append(f"We compared {compared} under {measures}, using similis {_core.version()}.")
    if scores.resamples:
        sentences.append(
            f"The {100 * scores.level:g}% confidence intervals come from a jackknife over "
            f"{scores.resamples} random subsets of four fifths of the samples, or of their groups "
            "where they have any."
        )
    if scores.permutations:
        sentences.append(
            f"P-values are one-sided, from {scores.permutations} permutations of the samples that "
            "all layers shared. Corrected ones hold each score against the closest score of each "
            "permuted grid (the maximum statistic). They are not corrected over measures."
        )
    return " ".join(sentences)
