"""Pictures of RDMs."""

from matplotlib import colormaps
from matplotlib.figure import Figure

from similis.io.files import PathLike
from similis.present.figures import label_ticks, make_panels, save_figure, shorten
from similis.rsa.rdm._rdms import RDMs, display_names

_MOST_PANELS = 48


def plot_rdms(rdms: RDMs, path: PathLike | None) -> Figure:
    if not 0 < rdms.n_rdm <= _MOST_PANELS:
        raise ValueError(f"one figure shows 1 to {_MOST_PANELS} RDMs, but there are {rdms.n_rdm}")
    figure, panels = make_panels(rdms.n_rdm, (4.4, 3.7), path is not None, across=4)
    colours = colormaps["viridis"].with_extremes(bad="0.8")
    conditions = display_names(rdms.pattern_descriptors)
    for axes, name, rdm in zip(panels, display_names(rdms.rdm_descriptors), rdms, strict=True):
        image = axes.imshow(rdm.get_matrices()[0], cmap=colours, interpolation="nearest")
        bar = figure.colorbar(image, ax=axes, shrink=0.85)
        measure = shorten(rdms.dissimilarity_measure or "dissimilarity")
        bar.set_label(f"{measure}; lower is closer", parse_math=False)
        axes.set_title(shorten(name), fontsize=10, parse_math=False)
        for axis in (axes.xaxis, axes.yaxis):
            label_ticks(axis, conditions, most=20)
        axes.tick_params("x", rotation=90)
    if path is not None:
        save_figure(figure, path)
    return figure
