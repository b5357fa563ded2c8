"""The sphere around each voxel. Voxels are flat indices, in C order, into the mask."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.io.images import read_mask
from similis.io.nifti import voxel_steps
from similis.rsa._adjacency import Graph, grid
from similis.rsa.searchlight._neighbourhoods import Indices, Neighbourhoods

Unit = Literal["voxels", "mm"]


class _Volume:
    """A mask, and how spheres are cut from it."""

    def __init__(
        self, mask: Any, radius: float, threshold: float, truncate: bool, unit: Unit
    ) -> None:
        self.inside, self.space = read_mask(mask)
        if self.inside.ndim != 3:
            raise ValueError(f"the mask must have 3 axes, but its shape is {self.inside.shape}")
        if unit not in ("voxels", "mm"):
            raise ValueError(f"unit must be 'voxels' or 'mm', not {unit!r}")
        if unit == "mm" and self.space.image is None:
            raise ValueError("a radius in mm needs the size of the voxels: give the mask as NIfTI")
        self.steps = (voxel_steps(self.space.image) if unit == "mm" else np.eye(3)).tolist()
        self.sphere = radius, threshold, truncate

    def centres(self) -> Indices:
        searchlight = _core.Searchlight(self.inside, *self.sphere)
        return np.array(_core.find_centres(searchlight, self.steps), np.intp)


class _Spheres(Neighbourhoods):
    def __init__(self, volume: _Volume, centres: Indices) -> None:
        self._volume = volume
        self._lay_out(volume.space, volume.space.shape, centres)

    def _around(self, centres: list[int]) -> _core.Neighbourhoods:
        searchlight = _core.Searchlight(self._volume.inside, *self._volume.sphere)
        return _core.spheres_around(searchlight, centres, self._volume.steps)

    def _graph(self) -> Graph:
        return grid(self.shape).among(self.centres)

    @property
    def places(self) -> dict[str, NDArray[Any]]:
        return {"voxel": np.column_stack(np.unravel_index(self.centres, self.shape))}


def spheres(
    mask: Any,
    radius: float = 2,
    *,
    unit: Unit = "voxels",
    threshold: float = 1.0,
    truncate_at_boundary: bool = False,
) -> Neighbourhoods:
    """A sphere around each voxel of a mask. Centres are adjacent if their voxels share a face.

    Args:
        mask: A 3-D array, a NIfTI image or its path. Zero and NaN lie outside.
        radius: A sphere holds the voxels at a distance strictly below it.
        unit: That of the radius. "mm" needs a NIfTI mask, whose voxels need not be cubes.
        threshold: The share of its sphere that must lie in the mask, for a voxel to be a centre.
            What lies beyond the edge of the volume does not count.
        truncate_at_boundary: Leave the voxels outside the mask out of the spheres.

    Returns:
        The spheres, in the order of their centres.

    Raises:
        ValueError: No voxel can be a centre, the mask has not 3 axes, the radius is not above 0
            and at most 50 voxels, the threshold is not between 0 and 1, or "mm" is asked of an
            array.

    Examples:
        >>> import nibabel, numpy as np
        >>> from similis.rsa import searchlight
        >>> mask = nibabel.Nifti1Image(np.ones((5, 5, 5)), np.diag([2, 2, 4, 1]))
        >>> where = searchlight.spheres(mask, 3, unit="mm")
        >>> len(where), len(where[62])
        (125, 9)
    """
    volume = _Volume(mask, radius, threshold, truncate_at_boundary, unit)
    if not len(centres := volume.centres()):
        raise ValueError(
            f"no sphere of radius {radius} has {threshold:.0%} of it in the mask; lower the "
            "threshold or the radius"
        )
    return _Spheres(volume, centres)


def get_centers(
    mask: Any, radius: float = 2, threshold: float = 1.0, *, unit: Unit = "voxels"
) -> Indices:
    """Find the voxels of a mask that have enough of their sphere inside it to be centres.

    Args:
        mask: A 3-D array, a NIfTI image or its path. Zero and NaN lie outside.
        radius: A sphere holds the voxels at a distance strictly below it.
        threshold: The share of its sphere that must lie in the mask, for a voxel to be a centre.
            What lies beyond the edge of the volume does not count.
        unit: That of the radius: "voxels", or "mm" for a NIfTI mask.

    Returns:
        The centres in ascending order, as indices into `mask.ravel()`. There may be none.

    Raises:
        ValueError: The mask has not 3 axes, the radius is not above 0 and at most 50 voxels, the
            threshold is not between 0 and 1, or "mm" is asked of an array.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa import searchlight
        >>> mask = np.pad(np.ones((3, 3, 3)), 1)
        >>> searchlight.get_centers(mask).tolist()  # only the middle of the cube
        [62]
    """
    return _Volume(mask, radius, threshold, False, unit).centres()


def get_volume_searchlight(
    mask: Any,
    radius: float = 2,
    threshold: float = 1.0,
    truncate_at_boundary: bool = False,
    *,
    unit: Unit = "voxels",
) -> tuple[Indices, list[Indices]]:
    """List the centres of a mask's spheres, and the voxels of each.

    `spheres` gives the same without storing the lists.

    Args:
        mask: A 3-D array, a NIfTI image or its path. Zero and NaN lie outside.
        radius: A sphere holds the voxels at a distance strictly below it.
        threshold: The share of its sphere that must lie in the mask, for a voxel to be a centre.
        truncate_at_boundary: Whether to leave the voxels outside the mask out of the spheres.
        unit: That of the radius: "voxels", or "mm" for a NIfTI mask.

    Returns:
        The centres, and a list with the voxels of each. All are indices into `mask.ravel()`.

    Raises:
        ValueError: The mask has not 3 axes, the radius is not above 0 and at most 50 voxels, the
            threshold is not between 0 and 1, or "mm" is asked of an array.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa import searchlight
        >>> centres, spheres = searchlight.get_volume_searchlight(np.ones((1, 1, 3)))
        >>> centres.tolist(), [voxels.tolist() for voxels in spheres]
        ([0, 1, 2], [[0, 1], [0, 1, 2], [1, 2]])
    """
    volume = _Volume(mask, radius, threshold, truncate_at_boundary, unit)
    centres = volume.centres()
    return centres, list(_Spheres(volume, centres)) if len(centres) else []
