"""What the commands on maps share: writing them in their input's format, and naming a place."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import similis
from similis.io.images import Space, write_image

Places = Mapping[str, NDArray[Any]]


def save_image(
    path: Path, space: Space, maps: NDArray[Any], names: Sequence[str], description: str
) -> None:
    write_image(path, space.image_of(maps, names, f"similis {similis.__version__}: {description}"))


def place_of(places: Places, point: int) -> dict[str, Any]:
    """Without the position of a sensor, which its name implies."""
    return {key: np.asarray(places[key][point]).tolist() for key in place_keys(places)}


def place_keys(places: Places) -> list[str]:
    return [key for key in places if key not in ("x", "y", "z")]


def spell_place(place: Mapping[str, Any] | None) -> str:
    parts = [part for v in (place or {}).values() for part in (v if isinstance(v, list) else [v])]
    return ", ".join(f"{part:g}" if isinstance(part, float) else str(part) for part in parts)
