"""What all figures share."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

from similis.inputs.names import readable_name
from similis.io.files import FIGURE_SUFFIXES, PathLike, check_target, write_bytes

# For users' text, in which a dollar sign starts no formula.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
BLUE = "#3b75af"
MOST_PANELS = 256
# Beyond this many marks, a PDF or SVG holds them as one picture, or it would be slow to open.
MOST_VECTOR_MARKS = 20_000

_LONGEST_LABEL = 32
# Journals refuse matplotlib's Type 3 fonts, and outlines cannot be edited.
_EDITABLE_TEXT: Any = {"pdf.fonttype": 42, "svg.fonttype": "none"}


def make_panels(
    count: int, size: tuple[float, float], to_file: bool, across: int = 3
) -> tuple[Figure, list[Axes]]:
    """`size` is that of one panel, in inches."""
    down, across = grid_shape(count, None, min(count, across))
    figure = new_figure((size[0] * across, size[1] * down), to_file)
    return figure, [figure.add_subplot(down, across, k + 1) for k in range(count)]


def new_figure(inches: tuple[float, float], to_file: bool, layout: Any = "constrained") -> Figure:
    """A figure for a file needs no window and no global state; any other belongs to pyplot."""
    if to_file:
        return Figure(inches, layout=layout)
    from matplotlib import pyplot

    return pyplot.figure(figsize=inches, layout=layout)


def grid_shape(count: int, down: int | None = None, across: int | None = None) -> tuple[int, int]:
    """Rows and columns for `count` panels: about a square, unless one or both are given."""
    across = across or math.ceil(count / down if down else math.sqrt(count))
    down = down or math.ceil(count / across)
    if down * across < count:
        raise ValueError(f"{down} rows of {across} panels cannot hold {count}")
    return down, across


def check_panel_count(count: int) -> None:
    if not 0 < count <= MOST_PANELS:
        raise ValueError(f"one figure shows 1 to {MOST_PANELS} panels, but there are {count}")


def given_panels(ax: Any, count: int) -> tuple[Figure, list[Axes]]:
    """A caller's `ax`, which is one Axes or an array of them, and the figure that holds it."""
    panels = list(np.ravel(ax))
    if not all(isinstance(axes, Axes) for axes in panels):
        raise TypeError(f"ax must be matplotlib Axes, not {type(ax).__name__}")
    if len(panels) != count:
        raise ValueError(f"ax must hold {count} Axes, one for each panel, but has {len(panels)}")
    return panels[0].figure.figure, panels


def one_panel(ax: Any, inches: tuple[float, float], to_file: bool = False) -> tuple[Figure, Axes]:
    """The caller's, or else that of a new figure."""
    figure, (axes,) = make_panels(1, inches, to_file) if ax is None else given_panels(ax, 1)
    return figure, axes


def settle_layout(axes: Axes) -> None:
    """Gives the panels of its figure the sizes at which they would now be drawn."""
    figure = axes.figure.figure
    if engine := figure.get_layout_engine():
        engine.execute(figure)


def side_in_points(axes: Axes) -> float:
    """The shorter side."""
    return float(min(axes.bbox.size) * 72 / axes.figure.dpi)


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in readable_name(text))


def shorten(label: str) -> str:
    """The end of a label tells layers apart, so the middle goes."""
    label = _one_line(label)
    return label if len(label) <= _LONGEST_LABEL else f"{label[:10]}…{label[11 - _LONGEST_LABEL :]}"


def set_title(axes: Axes, title: str, size: str) -> Text:
    """In up to three lines that are about as wide as the panel."""
    text = axes.set_title("", fontsize=size, pad=4, **PLAIN)
    letters = max(12, round(2.3 * side_in_points(axes) / float(text.get_fontsize())))
    lines = [
        part for line in title.splitlines() for part in textwrap.wrap(_one_line(line), letters)
    ]
    text.set_text("\n".join(lines if len(lines) <= 3 else [lines[0], "…", lines[-1]]))
    return text


def label_ticks(axis: Axis, labels: list[str], most: int = 40) -> None:
    shown = range(0, len(labels), math.ceil(len(labels) / most))
    axis.set_ticks(shown)
    axis.set_ticklabels([shorten(labels[i]) for i in shown], fontsize=9, **PLAIN)


def open_frame(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize="small", length=3)


def add_key(axes: Axes, entries: Sequence[tuple[Artist, str]], left: float = 1.01) -> None:
    """A legend to the right of the panel, where it hides nothing."""
    if not entries:
        return
    legend = axes.legend(
        [mark for mark, _ in entries],
        ["-"] * len(entries),  # matplotlib would drop a label that starts with an underscore
        loc="upper left",
        bbox_to_anchor=(left, 1),
        borderaxespad=0,
        frameon=False,
        fontsize="small",
        handlelength=1.6,
        ncols=math.ceil(len(entries) / 16),
    )
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, **PLAIN)


def save_figure(figure: Figure, path: PathLike, dpi: float | None = None) -> None:
    """Write a figure whole or not at all, cropped to what it shows.

    In a PDF or an SVG, lines stay lines and text stays text that can be edited.

    Args:
        figure: Any matplotlib figure.
        path: A name that ends in .pdf, .svg, .png, .jpg or .jpeg.
        dpi: Pixels to the inch. By default 150, and 300 for the pictures within a PDF or an SVG.

    Raises:
        ValueError: The name has another ending.
        FileNotFoundError: Its folder does not exist.
        TypeError: `figure` is no figure.

    Examples:
        >>> import pathlib, tempfile
        >>> from similis import rsa
        >>> figure, _, _ = rsa.vis.show_rdm(rsa.rdm.RDMs([1.0, 2.0, 3.0]))
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     rsa.vis.save_figure(figure, f"{folder}/rdm.pdf")
        ...     pathlib.Path(folder, "rdm.pdf").read_bytes()[:4]
        b'%PDF'
    """
    if not hasattr(figure, "savefig"):
        raise TypeError(
            f"figure must be a matplotlib Figure, not {type(figure).__name__}; where a function "
            "returns several things, the figure is the first"
        )
    suffix = check_target(path, FIGURE_SUFFIXES)
    if dpi is None:
        dpi = 300 if suffix in (".pdf", ".svg") else 150
    picture = io.BytesIO()
    with matplotlib.rc_context(_EDITABLE_TEXT):
        figure.savefig(picture, format=suffix[1:], dpi=dpi, bbox_inches="tight")
    write_bytes(path, picture.getbuffer())
