"""The words or icons along the axes of RDMs, at a size that fits."""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from typing import Any, Literal

import matplotlib
from matplotlib.axes import Axes

from similis.present.figures import PLAIN, shorten
from similis.present.icons import Icon, as_icons, draw_at_tick, is_word

# In points.
_SMALLEST_FONT = 5.0
_SMALL_ICON, _LARGEST_ICON = 20.0, 44.0
_GAP = 3.0
# The most that icons take up by choice, and on request, as a share of the matrix's side.
_USUAL_STRIP, _WIDEST_STRIP = 0.4, 0.6


@dataclasses.dataclass(frozen=True)
class ConditionLabels:
    """A word or an icon for each condition. Icons take turns in `lanes`, so they can be larger."""

    values: Sequence[Any]
    lanes: int | None = None
    spacing: float = 1.0
    linewidth: float = 0.5

    def wanted_room(self, most: float) -> tuple[float, float]:
        """The side of a matrix, up to `most` points, that makes them legible, and their depth."""
        count = len(self.values)
        if (icons := as_icons(self.values)) is None:
            words = [shorten(str(value)) for value in self.values]
            runs = len(_runs(words))
            # Room is wasted on mere positions, and on words of which only some would be shown.
            is_thinned = words == list(map(str, range(count))) or 6.5 * runs > most
            return 0 if is_thinned else min(9.0 * runs, most), _depth_of(words, 8)
        if all(map(is_word, icons)):
            return min(9.0 * count, most), _depth_of([str(icon.string) for icon in icons], 8)
        lanes = self.lanes or max(1, math.isqrt(int(_USUAL_STRIP * count)))
        side = min(_SMALL_ICON * count / lanes, most)
        return side, min(_SMALL_ICON * lanes, _WIDEST_STRIP * side + _SMALL_ICON)

    def draw(self, axes: Axes, axis: Literal["x", "y"], side: float, sharing: int) -> list[Any]:
        """`side` is the matrix's so far, and `sharing` panels will shrink to make the room."""
        if (icons := as_icons(self.values)) is not None:
            return self._draw_icons(icons, axes, axis, side, sharing)
        words = [shorten(str(value)) for value in self.values]
        usual = 0.85 * matplotlib.rcParams["font.size"]
        pitch = max(side - _depth_of(words, usual) / sharing, side / 2) / len(words)
        ticks, size = _choose_ticks(words, pitch, usual)
        target = axes.xaxis if axis == "x" else axes.yaxis
        target.set_ticks([position for position, _ in ticks])
        target.set_tick_params(length=2, width=0.5, pad=2)
        if len(ticks) == len(_runs(words)) < len(words):
            ends = itertools.accumulate(len(list(run)) for _, run in itertools.groupby(words))
            target.set_ticks([-0.5, *(end - 0.5 for end in ends)], minor=True)
            target.set_tick_params(length=0, pad=4)
            target.set_tick_params(which="minor", length=4, width=0.5)
        shown = [word for _, word in ticks]
        is_upright = axis == "y" or _depth_of(shown, size) + 2 < pitch * _least_step(ticks)
        return target.set_ticklabels(
            shown, fontsize=size, rotation=0 if is_upright else 90, **PLAIN
        )

    def _draw_icons(
        self, icons: list[Icon], axes: Axes, axis: Literal["x", "y"], side: float, sharing: int
    ) -> list[Any]:
        count = len(icons)
        if all(map(is_word, icons)):  # they are long, so lanes would overlap
            lanes, depth = 1, _depth_of([str(icon.string) for icon in icons], 8)
            step = max(side - depth / sharing, side / 2) / count
        else:
            enough = math.ceil(_SMALL_ICON * count / side)
            lanes = self.lanes or max(1, min(enough, math.isqrt(int(_USUAL_STRIP * count))))
            share = min(lanes / count, _WIDEST_STRIP / lanes)
            step = min(share * side / (1 + share * lanes / sharing), _LARGEST_ICON)
        return [
            draw_at_tick(
                icon, axes, axis, k, step / self.spacing, _GAP + k % lanes * step, self.linewidth
            )
            for k, icon in enumerate(icons)
        ]


def _depth_of(words: Sequence[str], size: float) -> float:
    return 0.6 * size * max(map(len, words))


def _runs(words: Sequence[str]) -> list[tuple[float, str]]:
    """The middle of each stretch of equal words."""
    groups = itertools.groupby(range(len(words)), words.__getitem__)
    stretches = [(list(positions), word) for word, positions in groups]
    return [((positions[0] + positions[-1]) / 2, word) for positions, word in stretches]


def _least_step(ticks: Sequence[tuple[float, str]]) -> float:
    return min((b[0] - a[0] for a, b in itertools.pairwise(ticks)), default=math.inf)


def _choose_ticks(
    words: Sequence[str], pitch: float, usual: float
) -> tuple[Sequence[tuple[float, str]], float]:
    """Every word if that fits, else one for each stretch, else every so many. With their size."""
    every: list[tuple[float, str]] = list(enumerate(words))
    runs = _runs(words)
    for ticks in (every, runs):
        size = min(usual, 0.95 * pitch * _least_step(ticks))
        if size >= (_SMALLEST_FONT if ticks is runs else 0.8 * usual):
            return ticks, size
    size = 0.85 * usual
    if 2 * len(runs) > len(words):
        least = 1.7 * size / pitch
        power = 10 ** math.floor(math.log10(max(least, 1)))
        return every[:: next(k * power for k in (1, 2, 5, 10) if k * power >= least)], size
    kept = runs[:1]
    for tick in runs[1:]:
        if (tick[0] - kept[-1][0]) * pitch >= size:
            kept.append(tick)
    return kept, size
