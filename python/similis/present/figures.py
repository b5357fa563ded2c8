"""What all figures share."""

import io
import math

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from similis.inputs.names import readable_name
from similis.io.files import FIGURE_SUFFIXES, PathLike, check_target, write_bytes

_LONGEST_LABEL = 32


def make_panels(
    count: int, size: tuple[float, float], to_file: bool, across: int = 3
) -> tuple[Figure, list[Axes]]:
    """A figure for a file needs no window and no global state; any other belongs to pyplot."""
    across = min(count, across)
    down = math.ceil(count / across)
    inches = (size[0] * across, size[1] * down)
    if to_file:
        figure = Figure(inches, layout="constrained")
    else:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=inches, layout="constrained")
    return figure, [figure.add_subplot(down, across, k + 1) for k in range(count)]


def shorten(label: str) -> str:
    """The end of a label tells layers apart, so the middle goes."""
    label = "".join(c if c.isprintable() else " " for c in readable_name(label))
    return label if len(label) <= _LONGEST_LABEL else f"{label[:10]}…{label[11 - _LONGEST_LABEL :]}"


def label_ticks(axis: Axis, labels: list[str], most: int = 40) -> None:
    """Labels are users' text, so a dollar sign starts no formula."""
    shown = range(0, len(labels), math.ceil(len(labels) / most))
    axis.set_ticks(shown)
    axis.set_ticklabels([shorten(labels[i]) for i in shown], parse_math=False, fontsize=9)


def save_figure(figure: Figure, path: PathLike) -> None:
    suffix = check_target(path, FIGURE_SUFFIXES)
    picture = io.BytesIO()
    figure.savefig(picture, format=suffix[1:], dpi=150, bbox_inches="tight")
    write_bytes(path, picture.getbuffer())
