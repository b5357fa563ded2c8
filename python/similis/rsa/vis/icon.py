"""Pictures that stand for conditions."""

from pathlib import Path
from typing import Any

from PIL import Image

from similis.io.files import PathLike, reading
from similis.present.icons import Icon

__all__ = ["Icon", "icons_from_folder"]

_IMAGE_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".webp",
    ".ppm",
    ".pgm",
)


def icons_from_folder(
    folder: PathLike,
    resolution: Any = None,
    color: Any = None,
    cmap: Any = None,
    border_type: str | None = None,
    border_width: int = 2,
    make_square: bool = False,
    circ_cut: str | float | None = None,
) -> dict[str, Icon]:
    """An icon for each image in a folder. Hidden files, and those of other kinds, are passed over.

    Args:
        folder: The folder. Its subfolders are not searched.
        resolution, color, cmap, border_type, border_width, make_square, circ_cut: These are passed
            to each `Icon`.

    Returns:
        The icons by file name, in alphabetical order.

    Raises:
        ValueError: An image is damaged, or the folder has none.
        FileNotFoundError: There is no such folder.

    Examples:
        >>> import tempfile
        >>> from PIL import Image
        >>> from similis.rsa.vis import icons_from_folder
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Image.new("RGB", (8, 8)).save(f"{folder}/cat.png")
        ...     icons_from_folder(folder, circ_cut="cut")
        {'cat.png': <Icon: image>}
    """
    icons = {}
    for path in sorted(Path(folder).iterdir()):
        if path.suffix.lower() not in _IMAGE_SUFFIXES or path.name.startswith("."):
            continue
        with reading(path), Image.open(path) as stored:
            image = stored.copy()
        icons[path.name] = Icon(
            image,
            color=color,
            cmap=cmap,
            border_type=border_type,
            border_width=border_width,
            make_square=make_square,
            circ_cut=circ_cut,
            resolution=resolution,
        )
    if not icons:
        raise ValueError(f"{folder} has no file that ends in one of {', '.join(_IMAGE_SUFFIXES)}")
    return icons
