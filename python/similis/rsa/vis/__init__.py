"""Figures under rsatoolbox's names. They are drawn by `similis.present`, as all of ours are."""

from similis.present.figures import save_figure
from similis.rsa.vis.icon import Icon, icons_from_folder
from similis.rsa.vis.model_plot import plot_model_comparison
from similis.rsa.vis.modelfamily_graph import show_family_graph
from similis.rsa.vis.rdm_comparison import rdm_comparison_scatterplot
from similis.rsa.vis.rdm_plot import show_rdm, show_rdm_panel
from similis.rsa.vis.scatter_plot import show_2d, show_iso, show_MDS, show_scatter, show_tSNE
from similis.rsa.vis.timecourse import plot_timecourse

__all__ = [
    "Icon",
    "icons_from_folder",
    "plot_model_comparison",
    "plot_timecourse",
    "rdm_comparison_scatterplot",
    "save_figure",
    "show_2d",
    "show_MDS",
    "show_family_graph",
    "show_iso",
    "show_rdm",
    "show_rdm_panel",
    "show_scatter",
    "show_tSNE",
]
