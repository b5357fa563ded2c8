"""The arguments of `show_rdm` as an object, and what they mean for the drawing."""

import dataclasses
import enum
from typing import Any, Self

import matplotlib.style
import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from numpy.typing import NDArray

from similis.present.condition_labels import ConditionLabels
from similis.present.figures import check_panel_count, grid_shape
from similis.present.icons import as_icons, is_word
from similis.present.rdms import Highlight, Mask, RdmFigure, RdmLook, draw_rdms, measure_of
from similis.rsa._descriptors import as_float64
from similis.rsa.rdm._layout import to_matrices
from similis.rsa.rdm._rdms import as_rdms
from similis.rsa.vis import _arguments as arguments
from similis.rsa.vis.colors import rdm_colormap_classic

OVERLAY_COLOUR = "#00ff0050"
_COLORBARS: dict[Any, Any] = {None: None, False: None, "panel": "panel", "figure": "figure"}


class Symmetry(enum.Enum):
    """The triangles of an RDM in which pairs are marked.

    Examples:
        >>> from similis.rsa.vis.rdm_plot import Symmetry
        >>> Symmetry("upper") is Symmetry.UPPER
        True
    """

    BOTH = "both"
    UPPER = "upper"
    LOWER = "lower"


@dataclasses.dataclass(eq=False)
class MultiRdmPlot:
    """The arguments of `show_rdm` as attributes, to be set one by one and drawn with `plot`.

    Examples:
        >>> from similis import rsa
        >>> plan = rsa.vis.rdm_plot.MultiRdmPlot(rsa.rdm.RDMs([1.0, 2.0, 3.0]))
        >>> plan.vmin = 0
        >>> plan.addContour([True, False, False], "red", "lower")
        >>> plan.plot().axes[0].images[0].get_clim()
        (0.0, 3.0)
    """

    rdms: Any
    pattern_descriptor: str | None = None
    cmap: Any = "bone_r"
    rdm_descriptor: str | None = None
    n_column: int | None = None
    n_row: int | None = None
    show_colorbar: str | None = None
    gridlines: Any = None
    num_pattern_groups: int | None = None
    figsize: tuple[float, float] | None = None
    nanmask: Any = "diagonal"
    style: Any = None
    vmin: float | None = None
    vmax: float | None = None
    icon_spacing: float = 1.0
    linewidth: float = 0.5
    overlay: Any = None
    overlay_color: Any = OVERLAY_COLOUR
    overlay_symmetry: Symmetry | str = Symmetry.BOTH
    contour: Any = None
    contour_color: Any = "red"
    contour_symmetry: Symmetry | str = Symmetry.BOTH
    ax: Any = None

    @classmethod
    def from_show_rdm_args(cls, rdms: Any, *settings: Any, **named: Any) -> Self:
        """With the rows, the columns and the marked pairs worked out."""
        plan = cls(rdms, *settings, **named)
        if plan.ax is None:
            plan.n_row, plan.n_column = plan._shape(rdms.n_rdm)
        plan.overlay, plan.contour = plan._marked("overlay"), plan._marked("contour")
        return plan

    @property
    def overlay_mask(self) -> Mask | None:
        """The cells to paint over, as a matrix."""
        return _cells_of(self._marked("overlay"), self.overlay_symmetry)

    @property
    def contour_mask(self) -> Mask | None:
        """The cells to outline, as a matrix."""
        return _cells_of(self._marked("contour"), self.contour_symmetry)

    def addOverlay(self, mask: Any, color: Any, triangles: Symmetry | str) -> None:
        """Set `overlay`, its colour and its symmetry."""
        self.overlay, self.overlay_color, self.overlay_symmetry = mask, color, triangles

    def addContour(self, mask: Any, color: Any, triangles: Symmetry | str) -> None:
        """Set `contour`, its colour and its symmetry."""
        self.contour, self.contour_color, self.contour_symmetry = mask, color, triangles

    def plot(self) -> Figure:
        """Draw it, and return the figure."""
        return self.draw().figure

    def draw(self) -> RdmFigure:
        """Draw it, and return what `show_rdm` does."""
        rdms = as_rdms(self.rdms)
        check_panel_count(rdms.n_rdm)
        arguments.refuse_with_ax(
            self.ax, n_row=self.n_row, n_column=self.n_column, figsize=self.figsize
        )
        colorbar = arguments.choice("show_colorbar", self.show_colorbar, _COLORBARS)
        if self.rdm_descriptor in rdms.rdm_descriptors:
            titles = arguments.words_of(rdms.rdm_descriptors, str(self.rdm_descriptor))
        else:
            titles = [str(self.rdm_descriptor or "")] * rdms.n_rdm
        look = RdmLook(
            titles=titles,
            labels=self._labels(rdms.pattern_descriptors),
            cmap=rdm_colormap_classic() if self.cmap == "classic" else self.cmap,
            vmin=self.vmin,
            vmax=self.vmax,
            shares_scale=colorbar == "figure",
            colorbar=colorbar,
            measure=measure_of(rdms),
            hidden=self._hidden(rdms.n_cond),
            gridlines=self._gridlines(rdms.n_cond),
            overlay=self._highlight("overlay", self.overlay_mask),
            contour=self._highlight("contour", self.contour_mask),
        )
        shape = self._shape(rdms.n_rdm)
        with matplotlib.style.context([] if self.style is None else self.style):
            return draw_rdms(rdms.dissimilarities, look, self.ax, shape, self.figsize)

    def _shape(self, count: int) -> tuple[int, int]:
        check_panel_count(count)
        arguments.check_counts(1, n_row=self.n_row, n_column=self.n_column)
        return grid_shape(count, self.n_row, self.n_column)

    def _marked(self, name: str) -> NDArray[np.float64] | None:
        """A number for each pair."""
        given = getattr(self, name)
        if given is None:
            return None
        if isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[0], str):
            found = self.rdms.subset(*given).dissimilarities
            if len(found) != 1:
                raise ValueError(f"{name}={given!r} must name one RDM, but names {len(found)}")
            given = found[0]
        vector, pairs = as_float64(given, name), self.rdms.dissimilarities.shape[1]
        if vector.shape not in ((pairs,), (1, pairs)):
            raise ValueError(
                f"{name} needs a value for each of the {pairs} pairs, or a descriptor and its "
                f"value, but has shape {vector.shape}"
            )
        return vector.ravel()

    def _highlight(self, name: str, cells: Mask | None) -> Highlight | None:
        colour, symmetry = f"{name}_color", f"{name}_symmetry"
        if cells is not None:
            return Highlight(cells, to_rgba(getattr(self, colour)))
        changed = {
            colour: to_rgba(getattr(self, colour)) != to_rgba(getattr(MultiRdmPlot, colour)),
            symmetry: Symmetry(getattr(self, symmetry)) is not Symmetry.BOTH,
        }
        arguments.warn_idle(name, **changed)
        return None

    def _labels(self, descriptors: dict[str, Any]) -> ConditionLabels | None:
        arguments.check_counts(1, num_pattern_groups=self.num_pattern_groups)
        arguments.check_positive(icon_spacing=self.icon_spacing, linewidth=self.linewidth or None)
        key = self.pattern_descriptor
        values = [] if key is None else arguments.words_or_icons(descriptors, key)
        icons = as_icons(values) or []
        if not icons:
            spacing, width = self.icon_spacing != 1, self.linewidth != 0.5
            arguments.warn_idle("icon", icon_spacing=spacing, linewidth=width)
        if self.gridlines is not None and all(map(is_word, icons)):
            arguments.warn_idle("image or marker", num_pattern_groups=bool(self.num_pattern_groups))
        labels = ConditionLabels(values, self.num_pattern_groups, self.icon_spacing, self.linewidth)
        return labels if values else None

    def _hidden(self, count: int) -> Mask:
        if self.nanmask is None or isinstance(self.nanmask, str):
            hides = arguments.choice("nanmask", self.nanmask, {"diagonal": True, None: False})
            return np.eye(count, dtype=bool) & hides
        mask = np.asarray(self.nanmask, dtype=bool)
        if mask.shape != (count, count):
            raise ValueError(f"nanmask must have shape ({count}, {count}), not {mask.shape}")
        return mask

    def _gridlines(self, count: int) -> list[float]:
        if self.gridlines is not None:
            return list(np.asarray(self.gridlines, dtype=np.float64).ravel())
        step = self.num_pattern_groups or 1
        return [k - 0.5 for k in range(step, count, step)] if step > 1 else []


class SingleRdmPlot(MultiRdmPlot):
    """The same for the arguments of `show_rdm_panel`.

    Examples:
        >>> from similis import rsa
        >>> rdm = rsa.rdm.RDMs([1.0, 2.0, 3.0])
        >>> plan = rsa.vis.rdm_plot.SingleRdmPlot.from_show_rdm_panel_args(rdm, overlay=[1, 0, 0])
        >>> plan.overlay_mask[0].tolist()
        [False, True, False]
    """

    @classmethod
    def from_show_rdm_panel_args(
        cls, rdms: Any, cmap: Any = "bone_r", nanmask: Any = None, **named: Any
    ) -> Self:
        """Here a `nanmask` of None hides the diagonal."""
        if rdms.n_rdm != 1:
            raise ValueError(f"a panel shows one RDM, not {rdms.n_rdm}; show_rdm takes several")
        hidden = "diagonal" if nanmask is None else nanmask
        return cls.from_show_rdm_args(rdms, cmap=cmap, nanmask=hidden, **named)


def _cells_of(vector: NDArray[np.float64] | None, symmetry: Symmetry | str) -> Mask | None:
    if vector is None:
        return None
    cells: Mask = to_matrices(np.nan_to_num(vector)[None])[0] != 0
    halves = {Symmetry.BOTH: cells, Symmetry.UPPER: np.triu(cells), Symmetry.LOWER: np.tril(cells)}
    return halves[Symmetry(symmetry)]
