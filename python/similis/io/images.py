"""NIfTI and GIFTI alike: maps over the voxels of a volume or the vertices of a surface."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.arrays import as_array
from similis.io.files import check_folder, extra, reading, replacing
from similis.io.gifti import GIFTI_SUFFIXES, gifti_like, is_gifti, structure_of, vertex_values
from similis.io.nifti import NIFTI_SUFFIXES, nifti_like, volumes_of


class Space(NamedTuple):
    """The shape of one map, and nibabel's image that places it, if there is one."""

    name: str
    shape: tuple[int, ...]
    image: Any = None

    def check_same(self, other: "Space") -> None:
        both = f"{other.name} and {self.name}"
        if self.shape != other.shape:
            raise ValueError(
                f"{both} differ in shape, {other.shape} and {self.shape}; resample one to the other"
            )
        images = [self.image, other.image]
        affines = [a for image in images if (a := getattr(image, "affine", None)) is not None]
        if len(affines) == 2 and not np.allclose(affines[0], affines[1], atol=1e-3):
            raise ValueError(f"{both} differ in their affine; resample one to the other")
        structures = {structure_of(image) for image in images if is_gifti(image)} - {None}
        if len(structures) > 1:
            raise ValueError(f"{both} lie on {' and '.join(sorted(map(str, structures)))}")

    def image_of(self, maps: NDArray[Any], names: Sequence[str], description: str) -> Any:
        """Of one map or a stack, in float32: GIFTI if a map has one axis, and otherwise NIfTI."""
        values = maps.astype(np.float32)
        if len(self.shape) == 1:
            return gifti_like(np.atleast_2d(values), self.image, names, description)
        if self.image is None:
            raise ValueError(f"{self.name} was an array, so there is no header to make an image")
        volumes = np.moveaxis(values, 0, 3) if values.ndim == 4 else values
        return nifti_like(volumes, self.image, description)


def is_image(source: Any) -> bool:
    """A path, nibabel's image, or a list of them."""
    one = source[0] if isinstance(source, list | tuple) and source else source
    return isinstance(one, str | os.PathLike) or hasattr(one, "dataobj") or is_gifti(one)


def _read(source: Any, name: str) -> tuple[NDArray[Any], Space]:
    is_path = isinstance(source, str | os.PathLike)
    with reading(Path(source) if is_path else name):
        image = extra("nibabel", "nifti", f"reading {source}").load(source) if is_path else source
        maps = vertex_values(image) if is_gifti(image) else volumes_of(image)
    return maps, Space(str(source) if is_path else name, maps.shape[1:], image)


def read_maps(source: Any, name: str, one_each: bool = False) -> tuple[NDArray[Any], Space]:
    """Maps × their shape, from an image or from a list of them in one space."""
    if not isinstance(source, list | tuple):
        return _read(source, name)
    read = [_read(one, f"image {k} of {name}") for k, one in enumerate(source)]
    for maps, space in read:
        read[0][1].check_same(space)
        if one_each and len(maps) != 1:
            raise ValueError(f"{space.name} must hold one map, but it holds {len(maps)}")
    return np.concatenate([maps for maps, _ in read]), read[0][1]


def read_observations(source: Any, name: str) -> tuple[NDArray[Any], Space]:
    """`read_maps`, where a single volume can only be a mistake, such as the mask."""
    maps, space = read_maps(source, name)
    if len(maps) == 1 and len(space.shape) == 3:
        raise ValueError(f"{space.name} must have 4 axes, with a volume for each observation")
    return maps, space


def read_map(source: Any, name: str) -> tuple[NDArray[Any], Space]:
    """One map, such as a mask, from an image or an array."""
    if not is_image(source):
        values = as_array(source, name)
        return values, Space(name, values.shape)
    maps, space = read_maps(source, name)
    if len(maps) != 1:
        raise ValueError(f"{space.name} must hold one map, but it holds {len(maps)}")
    return maps[0], space


def read_mask(source: Any) -> tuple[NDArray[np.bool_], Space]:
    """Zero and NaN lie outside."""
    values, space = read_map(source, "the mask")
    return np.ascontiguousarray(np.nan_to_num(values) != 0), space


def map_names(space: Space, count: int) -> list[str]:
    """Those that a GIFTI image gives its maps; otherwise their positions."""
    names = [array.meta.get("Name", "") for array in getattr(space.image, "darrays", ())]
    return names if len(set(names) - {""}) == count else list(map(str, range(count)))


def check_image_target(path: Path, on_surface: bool) -> None:
    check_folder(path)
    suffixes = GIFTI_SUFFIXES if on_surface else NIFTI_SUFFIXES
    if not path.name.lower().endswith(suffixes):
        raise ValueError(f"{path}: the name must end in {' or '.join(suffixes)}")


def write_image(path: Path, image: Any) -> None:
    with replacing(path) as temporary:
        image.to_filename(temporary)
