"""Pictures of RDMs."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from similis.present.icons import current_axes
from similis.present.rdms import RdmFigure
from similis.rsa.rdm._rdms import as_rdms
from similis.rsa.vis._rdm_settings import OVERLAY_COLOUR, MultiRdmPlot, SingleRdmPlot, Symmetry

__all__ = ["MultiRdmPlot", "SingleRdmPlot", "Symmetry", "show_rdm", "show_rdm_panel"]


def show_rdm(
    rdms: Any,
    pattern_descriptor: str | None = None,
    cmap: Any = "bone_r",
    rdm_descriptor: str | None = None,
    n_column: int | None = None,
    n_row: int | None = None,
    show_colorbar: str | None = None,
    gridlines: Any = None,
    num_pattern_groups: int | None = None,
    figsize: tuple[float, float] | None = None,
    nanmask: Any = "diagonal",
    style: Any = None,
    vmin: float | None = None,
    vmax: float | None = None,
    icon_spacing: float = 1.0,
    linewidth: float = 0.5,
    overlay: Any = None,
    overlay_color: Any = OVERLAY_COLOUR,
    overlay_symmetry: Symmetry | str = Symmetry.BOTH,
    contour: Any = None,
    contour_color: Any = "red",
    contour_symmetry: Symmetry | str = Symmetry.BOTH,
    *,
    ax: Any = None,
) -> RdmFigure:
    """Draw each RDM as a coloured matrix, with words or images along the axes.

    The colour scale spans the entries off the diagonal. Missing ones get a colour that it lacks.

    Args:
        rdms: Up to 256 RDMs.
        pattern_descriptor: The pattern descriptor that labels the conditions, with words, numbers,
            images or `Icon` objects.
        cmap: A colour map, its name, or "classic".
        rdm_descriptor: Gives each panel's title. Any other text is itself the title.
        n_column, n_row: The size of the grid of panels, which is filled row by row.
        show_colorbar: "panel" for a scale beside each, or "figure" for one that all share.
        gridlines: Where to draw lines, as 2.5 for one after the third condition.
        num_pattern_groups: Icons take turns in this many rows, so that they can be larger. There is
            a gridline after every so many conditions, unless `gridlines` is given.
        figsize: Width and height in inches.
        nanmask: The cells to leave blank: "diagonal", None, or a matrix that is True at them.
        style: A matplotlib style, by name or as a file.
        vmin, vmax: The ends of the colour scale.
        icon_spacing: Above 1, icons leave gaps, and below 1 they overlap.
        linewidth: The width of the lines from icons to their conditions; 0 for none.
        overlay, contour: Pairs to paint over, and to outline. Give a vector that is True at them,
            or a descriptor and its value, as `("name", "mask")`, to take that RDM as the vector.
        overlay_color, contour_color: Their colours.
        overlay_symmetry, contour_symmetry: Where to mark them: "upper", "lower" or "both".
        ax: Your own Axes to draw into, one for each RDM.

    Returns:
        The figure, its Axes in rows and columns, and a dictionary. That has, for each panel's
        number, its "image", "x_labels", "y_labels" and "colorbar", and under -1 a shared one.

    Raises:
        ValueError: A descriptor is unknown, a mask has the wrong shape, or the grid is too small.

    Warns:
        InputWarning: An argument styles something that the figure does not have.

    Examples:
        >>> from similis import rsa
        >>> rdm = rsa.rdm.RDMs([5.0, 6.0, 7.0], pattern_descriptors={"pet": ["cat", "dog", "rat"]})
        >>> figure, axes, handles = rsa.vis.show_rdm(rdm, "pet", show_colorbar="panel")
        >>> handles[0]["image"].get_clim()
        (5.0, 7.0)
    """
    rdms = as_rdms(rdms)
    return MultiRdmPlot.from_show_rdm_args(**locals()).draw()


def show_rdm_panel(
    rdms: Any,
    ax: Axes | None = None,
    cmap: Any = "bone_r",
    nanmask: Any = None,
    rdm_descriptor: str | None = None,
    gridlines: Any = None,
    vmin: float | None = None,
    vmax: float | None = None,
    overlay: Any = None,
    overlay_color: Any = OVERLAY_COLOUR,
    overlay_symmetry: Symmetry | str = Symmetry.BOTH,
    contour: Any = None,
    contour_color: Any = "red",
    contour_symmetry: Symmetry | str = Symmetry.BOTH,
) -> AxesImage:
    """Draw one RDM into `ax`, or into pyplot's current Axes.

    Args:
        rdms: One RDM.
        ax: The Axes to draw into.
        cmap: A colour map, its name, or "classic".
        nanmask: A matrix that is True at the cells to leave blank. None blanks the diagonal.
        rdm_descriptor: The RDM descriptor that gives the title. Any other text is itself the title.
        gridlines: Where to draw lines, as 2.5 for one after the third condition.
        vmin, vmax: The ends of the colour scale.
        overlay, contour: Pairs to paint over, and to outline, as a vector that is True at them.
        overlay_color, contour_color: Their colours.
        overlay_symmetry, contour_symmetry: Where to mark them: "upper", "lower" or "both".

    Returns:
        The image, from which a colour bar can be made.

    Raises:
        ValueError: There is not exactly one RDM, or a mask has the wrong shape.

    Examples:
        >>> from matplotlib import pyplot
        >>> from similis import rsa
        >>> figure, ax = pyplot.subplots()
        >>> bar = figure.colorbar(rsa.vis.show_rdm_panel(rsa.rdm.RDMs([5.0, 6.0, 7.0]), ax))
    """
    rdms, ax = as_rdms(rdms), current_axes(ax)
    image: AxesImage = SingleRdmPlot.from_show_rdm_panel_args(**locals()).draw().handles[0]["image"]
    return image
