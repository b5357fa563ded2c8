"""Pictures, markers and words that stand for conditions."""

import dataclasses
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.markers import TICKDOWN, TICKLEFT, MarkerStyle
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.transforms import ScaledTranslation, Transform
from PIL import Image

from similis.present import icon_pictures
from similis.present.figures import BLUE, PLAIN, shorten

Artists = dict[str, Artist]

_FLAT_SHARES = {"cut": 1.0, "cosine": 0.0}
_PICTURE_FIELDS = (
    *("image", "color", "cmap", "border_type"),
    *("border_width", "make_square", "circ_cut", "resolution"),
)
_SIDE_WITHOUT_PICTURE = 50
_SIDE_OF_RDM = 100


def as_rgba(colour: Any) -> icon_pictures.Rgba:
    """Any colour of matplotlib's, or numbers up to 255."""
    is_bytes = not isinstance(colour, str) and np.asarray(colour).dtype.kind in "iuf"
    return to_rgba(tuple(np.divide(colour, 255)) if is_bytes and np.max(colour) > 1 else colour)


def current_axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.gca()


@dataclasses.dataclass(eq=False, repr=False)
class Icon:
    """A picture, a marker and a word, or some of them, that stand for a condition.

    A pattern descriptor that holds icons can label the axes of an RDM, and the points of a map.
    Attributes may be changed later, and `final_image`, the finished picture, follows.

    Args:
        image: A Pillow image; an array of brightness or of RGB(A), from 0 to 1 or to 255; RDMs,
            whose mean is shown; or another icon, whose image is taken.
        string: A word to write.
        color: Of the marker, the border, and what lies behind the picture.
        marker: One of matplotlib's markers.
        cmap: A colour map for the picture's brightness.
        border_type: "pad" for a square border, or "conv" for one that follows the picture's shape.
            It is black if there is no `color`.
        border_width: In pixels of the picture.
        make_square: Whether to stretch the picture into a square.
        circ_cut: "cut" for a disc, "cosine" for one that fades from its centre, or the share of the
            radius, from 0 to 1, at which it starts to fade.
        resolution: Resize the picture to this width and height, or to a square of this side.
        marker_front: Whether the marker is an outline before the picture, or is filled behind it.
        markeredgewidth: Of that outline, in points.
        font_size, font_name, font_color: Of the word.

    Attributes:
        final_image: The finished picture as a Pillow image, or None if there is no `image`.

    Raises:
        ValueError: The image, or a setting, is none of these.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa.vis import Icon
        >>> icon = Icon(np.eye(20), color="red", border_type="pad", border_width=3)
        >>> icon.final_image.size
        (26, 26)

        It can be drawn into any Axes, at a point or beside an axis.

        >>> from matplotlib.figure import Figure
        >>> ax = Figure().add_subplot()
        >>> icon.plot(0.5, 0.5, ax)
        >>> below, left = icon.x_tick_label(0.5, 1, 10, ax), icon.y_tick_label(0.5, 1, 10, ax)
        >>> list(below)
        ['image']
    """

    image: Any = None
    string: str | None = None
    color: Any = None
    marker: Any = None
    cmap: Any = None
    border_type: str | None = None
    border_width: int = 2
    make_square: bool = False
    circ_cut: str | float | None = None
    resolution: Any = None
    marker_front: bool = True
    markeredgewidth: float = 2
    font_size: float | None = None
    font_name: str | None = None
    font_color: Any = None
    final_image: Image.Image | None = dataclasses.field(init=False)

    def __post_init__(self) -> None:
        if self.marker is not None:
            MarkerStyle(self.marker)  # refuses an unknown one now, and not when it is drawn
        self.recompute_final_image()

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value.image if isinstance(value, Icon) else value)
        if name in _PICTURE_FIELDS and hasattr(self, "final_image"):
            self.recompute_final_image()

    def __repr__(self) -> str:
        parts = [name for name in ("image", "marker") if getattr(self, name) is not None]
        parts += [] if self.string is None else [repr(self.string)]
        return f"<Icon: {', '.join(parts) or 'empty'}>"

    def recompute_final_image(self) -> None:
        """Make `final_image` again, as is needed after the image's own pixels were changed.

        Raises:
            ValueError: The image or a setting is invalid.

        Examples:
            >>> import numpy as np
            >>> from similis.rsa.vis import Icon
            >>> icon = Icon(np.zeros((4, 4)))
            >>> icon.image[:] = 1
            >>> icon.recompute_final_image()
            >>> icon.final_image.getpixel((0, 0))
            (255, 255, 255, 255)
        """
        flat: Any = _FLAT_SHARES.get(str(self.circ_cut), self.circ_cut)
        if flat is not None and (isinstance(flat, str) or not 0 <= flat <= 1):
            raise ValueError(f"circ_cut is 'cut', 'cosine' or from 0 to 1, not {self.circ_cut!r}")
        if self.border_type not in (None, "pad", "conv"):
            raise ValueError(f"border_type is 'pad', 'conv' or None, not {self.border_type!r}")
        if self.border_width < 0 or self.border_width % 1:
            raise ValueError(f"border_width is a whole number of pixels, not {self.border_width}")
        colour = as_rgba("black" if self.color is None else self.color)
        if self.image is None:
            self.final_image = None
            return
        picture = self._resized()
        if self.cmap is not None:
            picture = icon_pictures.recoloured(picture, self.cmap)
        if flat is not None:
            picture = icon_pictures.cut_round(picture, flat)
        if self.color is not None or self.border_type is not None:
            width = int(self.border_width)
            picture = icon_pictures.on_background(picture, colour, self.border_type, width)
        self.final_image = picture

    def _resized(self) -> Image.Image:
        is_rdms = hasattr(self.image, "get_matrices")
        if is_rdms:
            mean = np.nan_to_num(self.image.mean().get_matrices()[0])
            picture = icon_pictures.as_picture(mean / (abs(mean).max() or 1))
        else:
            picture = icon_pictures.as_picture(self.image)
        size = self.resolution
        if size is None:
            size = _SIDE_OF_RDM if is_rdms else picture.size
        if np.size(size) not in (1, 2) or np.min(size) < 1:
            raise ValueError(f"resolution is one or two numbers of pixels, not {size}")
        width, height = map(int, np.broadcast_to(np.max(size) if self.make_square else size, 2))
        smoothing = Image.Resampling.NEAREST if is_rdms else Image.Resampling.LANCZOS
        return picture.resize((width, height), smoothing)

    def plot(self, x: float, y: float, ax: Axes | None = None, size: float | None = None) -> None:
        """Draw the icon at a point.

        Args:
            x, y: Its centre, in the units of the data.
            ax: The Axes to draw into, by default pyplot's current one.
            size: The size of each of its pixels in points, by default 1.
        """
        side = (1 if size is None else size) * self._natural_side()
        draw_at_point(self, current_axes(ax), (x, y), side)

    def x_tick_label(
        self, x: float, size: float, offset: float, ax: Axes | None = None, linewidth: float = 0.5
    ) -> Artists:
        """Draw the icon below the x axis, with a line that leads to its place.

        Args:
            x: Its place along the axis, in the units of the data.
            size: The size of each of its pixels in points.
            offset: The gap between the axis and the icon, in points.
            ax: The Axes to draw into, by default pyplot's current one.
            linewidth: The width of the line; 0 for none.

        Returns:
            The artists of those parts that it has, under "image", "marker" and "string".
        """
        side = size * self._natural_side()
        return draw_at_tick(self, current_axes(ax), "x", x, side, offset, linewidth)

    def y_tick_label(
        self, y: float, size: float, offset: float, ax: Axes | None = None, linewidth: float = 0.5
    ) -> Artists:
        """Draw the icon left of the y axis, with a line that leads to its place.

        Args:
            y: Its place along the axis, in the units of the data.
            size: The size of each of its pixels in points.
            offset: The gap between the axis and the icon, in points.
            ax: The Axes to draw into, by default pyplot's current one.
            linewidth: The width of the line; 0 for none.

        Returns:
            The artists of those parts that it has, under "image", "marker" and "string".
        """
        side = size * self._natural_side()
        return draw_at_tick(self, current_axes(ax), "y", y, side, offset, linewidth)

    def _natural_side(self) -> int:
        return _SIDE_WITHOUT_PICTURE if self.final_image is None else max(self.final_image.size)


def as_icons(labels: Any) -> list[Icon] | None:
    """None unless some label is an icon. Any others become words."""
    if not any(isinstance(label, Icon) for label in labels):
        return None
    return [label if isinstance(label, Icon) else Icon(string=str(label)) for label in labels]


def is_word(icon: Icon) -> bool:
    return icon.final_image is None and icon.marker is None


def draw_at_point(icon: Icon, axes: Axes, point: tuple[float, float], side: float) -> Artists:
    """`side` is in points."""
    return _draw_icon(icon, axes, point, axes.transData, (0, 0), side, {"fontsize": "small"})


def draw_at_tick(
    icon: Icon,
    axes: Axes,
    axis: Literal["x", "y"],
    position: float,
    side: float,
    offset: float,
    linewidth: float,
) -> Artists:
    """`offset` is the gap between the axis and the icon, in points."""
    reach = offset if is_word(icon) else offset + side / 2
    text: dict[str, Any] = {"fontsize": min(9, 0.9 * side)}
    if is_word(icon):
        text |= {"ha": "right", "rotation": 90 * (axis == "x"), "rotation_mode": "anchor"}
    if axis == "x":
        point, transform, shift = (position, 0.0), axes.get_xaxis_transform(), (0.0, -reach)
    else:
        point, transform, shift = (0.0, position), axes.get_yaxis_transform(), (-reach, 0.0)
    if linewidth > 0:
        line = Line2D(point[:1], point[1:], transform=transform, clip_on=False, in_layout=False)
        line.set(marker=TICKDOWN if axis == "x" else TICKLEFT, ms=offset, mew=linewidth, zorder=1)
        line.set_color(as_rgba("0.5" if icon.color is None else icon.color))
        axes.add_artist(line)
    return _draw_icon(icon, axes, point, transform, shift, side, text)


def _draw_icon(
    icon: Icon,
    axes: Axes,
    point: tuple[float, float],
    transform: Transform,
    shift: tuple[float, float],
    side: float,
    text: dict[str, Any],
) -> Artists:
    """Its centre lies `shift` points from `point`."""
    inches = ScaledTranslation(shift[0] / 72, shift[1] / 72, axes.figure.dpi_scale_trans)
    placed = transform + inches
    colour = as_rgba(BLUE if icon.color is None else icon.color)
    parts: Artists = {}
    if icon.final_image is not None:
        picture = OffsetImage(np.asarray(icon.final_image), zoom=side / max(icon.final_image.size))
        parts["image"] = AnnotationBbox(picture, point, xycoords=placed, frameon=False, pad=0)
    if icon.marker is not None:
        marker = Line2D(point[:1], point[1:], transform=placed, color=colour, clip_on=False)
        marker.set(marker=icon.marker, ms=side, mew=min(icon.markeredgewidth, side / 5), zorder=2)
        if icon.final_image is None:
            marker.set_markersize(0.65 * side)
        elif icon.marker_front:
            marker.set(markerfacecolor="none", zorder=4)
        parts["marker"] = marker
    for part in parts.values():
        axes.add_artist(part)
    if icon.string is not None:
        ink = colour if is_word(icon) and icon.color is not None else None
        chosen = {
            "fontsize": icon.font_size,
            "fontfamily": icon.font_name,
            "color": ink if icon.font_color is None else as_rgba(icon.font_color),
        }
        style: dict[str, Any] = {"ha": "center", "va": "center", "zorder": 5} | text | PLAIN
        style |= {key: value for key, value in chosen.items() if value is not None}
        parts["string"] = axes.text(*point, shorten(str(icon.string)), transform=placed, **style)
    return parts
