"""Brain volumes, through nibabel."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.io.files import check_folder, extra, reading, replacing


def check_nifti_target(path: Path) -> None:
    check_folder(path)
    if not path.name.lower().endswith((".nii", ".nii.gz")):
        raise ValueError(f"{path}: the name must end in .nii or .nii.gz")


class Volume(NamedTuple):
    """`image` is nibabel's, for its affine and header."""

    voxels: NDArray[Any]
    image: Any


def read_volume(path: Path, axes: int) -> Volume:
    """With this many axes."""
    nibabel = extra("nibabel", "nifti", f"reading {path}")
    with reading(path):
        image = nibabel.load(path)
        voxels = np.asarray(image.dataobj)
        if voxels.ndim < axes or voxels.size != np.prod(voxels.shape[:axes]):
            raise ValueError(f"it must have {axes} axes, but its shape is {voxels.shape}")
        return Volume(voxels.reshape(voxels.shape[:axes], order="A"), image)


def write_volume(path: Path, voxels: NDArray[Any], like: Volume, description: str) -> None:
    """With the header of `like`, which says what space it is in, less what described its values."""
    nibabel = extra("nibabel", "nifti", f"writing {path}")
    is_large = isinstance(like.image.header, nibabel.Nifti2Header)
    kind = nibabel.Nifti2Image if is_large else nibabel.Nifti1Image
    image = kind(voxels, like.image.affine, like.image.header, dtype=voxels.dtype)
    image.header.set_intent("none")
    image.header["cal_min"] = image.header["cal_max"] = 0
    image.header["descrip"] = description[:79]
    with replacing(path) as temporary:
        nibabel.save(image, temporary)
