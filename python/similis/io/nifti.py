"""Brain volumes, through nibabel."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.io.files import check_folder, extra, reading, replacing


def check_nifti_target(path: Path) -> None:
    check_folder(path)
    if not path.name.lower().endswith((".nii", ".nii.gz")):
        raise ValueError(f"{path}: the name must end in .nii or .nii.gz")


def read_volume(path: Path, axes: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The voxels, with this many axes, and the affine."""
    nibabel = extra("nibabel", "nifti", f"reading {path}")
    with reading(path):
        image = nibabel.load(path)
        voxels = np.asarray(image.dataobj)
        if voxels.ndim < axes or voxels.size != np.prod(voxels.shape[:axes]):
            raise ValueError(f"it must have {axes} axes, but its shape is {voxels.shape}")
        return voxels.reshape(voxels.shape[:axes], order="A"), image.affine


def write_volume(path: Path, voxels: NDArray[Any], affine: NDArray[Any], description: str) -> None:
    nibabel = extra("nibabel", "nifti", f"writing {path}")
    image = nibabel.Nifti1Image(voxels, affine)
    image.header["descrip"] = description[:79]
    with replacing(path) as temporary:
        nibabel.save(image, temporary)
