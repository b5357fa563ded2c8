"""Writing a figure to a file."""

from similis.present.figures import save_figure

__all__ = ["save_figure"]
