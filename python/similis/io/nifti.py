"""Brain volumes, through nibabel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.io.files import extra

NIFTI_SUFFIXES = (".nii", ".nii.gz")
_MILLIMETRES = {"meter": 1000, "micron": 0.001}


def volumes_of(image: Any) -> NDArray[Any]:
    """Volumes × three axes."""
    if not hasattr(image, "affine"):
        raise ValueError(f"it is a {type(image).__name__}, and neither a volume nor GIFTI")
    voxels = np.asarray(image.dataobj)
    if voxels.ndim < 3 or voxels.size != np.prod(voxels.shape[:4]):
        raise ValueError(f"it must have 3 or 4 axes, but its shape is {voxels.shape}")
    return np.moveaxis(voxels.reshape(*voxels.shape[:3], -1, order="A"), 3, 0)


def voxel_steps(image: Any) -> NDArray[np.float64]:
    """A row for each axis: the step from a voxel to the next, in millimetres."""
    if image.affine is None:
        raise ValueError("the image has no affine, so its voxels have no size")
    unit = image.header.get_xyzt_units()[0] if hasattr(image.header, "get_xyzt_units") else "mm"
    return np.array(image.affine[:3, :3].T * _MILLIMETRES.get(unit, 1), np.float64)


def nifti_like(voxels: NDArray[Any], like: Any, description: str) -> Any:
    """With the header of `like`, which says what space it is in, less what described its values."""
    nibabel = extra("nibabel", "nifti", "making a NIfTI image")
    is_large = isinstance(like.header, nibabel.Nifti2Header)
    kind = nibabel.Nifti2Image if is_large else nibabel.Nifti1Image
    image = kind(voxels, like.affine, like.header, dtype=voxels.dtype)
    image.header.set_intent("none")
    image.header["cal_min"] = image.header["cal_max"] = 0
    image.header["descrip"] = description[:79]
    return image
