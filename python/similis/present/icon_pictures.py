"""The steps from an array or an image to the picture of an icon."""

from typing import Any

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

Rgba = tuple[float, float, float, float]


def as_picture(source: Any) -> Image.Image:
    """Numbers from 0 to 1 or from 0 to 255 are brightness. Any others are stretched to fit."""
    if isinstance(source, Image.Image) and source.mode[0] not in "IF":
        return source.convert("RGBA")
    pixels = np.asarray(source)
    is_image = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))
    if not is_image or pixels.size == 0 or pixels.dtype.kind not in "biuf":
        raise ValueError(
            "an icon's image is a Pillow image or numbers of shape (height, width), with 3 or 4 "
            f"colours or without, not {type(source).__name__} of shape {pixels.shape}"
        )
    if pixels.dtype != np.uint8:
        pixels = pixels.astype(np.float64)
        if not np.isfinite(pixels).all():
            raise ValueError("an icon's image must be finite, but holds NaN or infinity")
        if pixels.min() < 0 or pixels.max() > 255:
            pixels = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
        pixels = np.rint(pixels * (255 if pixels.max() <= 1 else 1)).astype(np.uint8)
    return Image.fromarray(pixels).convert("RGBA")


def recoloured(picture: Image.Image, cmap: Any) -> Image.Image:
    brightness = np.asarray(picture.convert("L")) / 255
    mapped = Image.fromarray(matplotlib.colormaps.get_cmap(cmap)(brightness, bytes=True))
    mapped.putalpha(picture.getchannel("A"))
    return mapped


def _opacity(picture: Image.Image) -> NDArray[np.float64]:
    return np.asarray(picture.getchannel("A"), dtype=np.float64) / 255


def _with_opacity(picture: Image.Image, opacity: NDArray[Any]) -> Image.Image:
    changed = picture.copy()
    changed.putalpha(Image.fromarray(np.rint(255 * opacity).astype(np.uint8)))
    return changed


def cut_round(picture: Image.Image, flat: float) -> Image.Image:
    """Opaque out to the share `flat` of the radius, and fading as a cosine from there."""
    across, down = ((np.arange(size) + 0.5) * 2 / size - 1 for size in picture.size)
    radius = np.hypot(across, down[:, None])
    fade = max(1 - flat, 2 / min(picture.size))  # a sharp edge takes a pixel
    window = (1 - np.cos(np.pi * np.clip((1 - radius) / fade, 0, 1))) / 2
    return _with_opacity(picture, _opacity(picture) * window)


def on_background(
    picture: Image.Image, colour: Rgba, border: str | None, width: int
) -> Image.Image:
    """The colour lies behind the picture's shape, or reaches `width` pixels beyond it."""
    if border is None:
        cover = (_opacity(picture) > 0).astype(np.float64)
    else:
        picture = ImageOps.expand(picture, width, (0, 0, 0, 0))
        cover = np.ones(picture.size[::-1])
    if border == "conv":
        from scipy.ndimage import distance_transform_edt

        cover = np.clip(width + 1 - distance_transform_edt(_opacity(picture) < 0.5), 0, 1)
    ground = Image.new("RGBA", picture.size, tuple(round(255 * part) for part in colour))
    return Image.alpha_composite(_with_opacity(ground, cover * colour[3]), picture)
