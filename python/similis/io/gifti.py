"""Surfaces of the brain and values on them, through nibabel."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.names import readable_name
from similis.io.files import extra, reading

GIFTI_SUFFIXES = (".gii", ".gii.gz")
_MESH_INTENTS = ("pointset", "triangle")
_STRUCTURE = "AnatomicalStructurePrimary"  # by which viewers tell the hemisphere


class Surface(NamedTuple):
    """`image` is nibabel's, if it came as GIFTI."""

    vertices: NDArray[np.float64]
    triangles: NDArray[np.intp]
    image: Any = None


def is_gifti(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source).lower().endswith(GIFTI_SUFFIXES)
    return hasattr(source, "darrays")


def as_surface(source: Any) -> Surface:
    """From a GIFTI or FreeSurfer file, a GIFTI image, nilearn's mesh, or vertices and triangles."""
    if isinstance(source, str | os.PathLike):
        nibabel = extra("nibabel", "nifti", f"reading {source}")
        read = nibabel.load if is_gifti(source) else nibabel.freesurfer.read_geometry
        with reading(Path(source)):
            return as_surface(read(source))
    image = source if is_gifti(source) else None
    if image is not None:
        source = [a.data for intent in _MESH_INTENTS for a in image.get_arrays_from_intent(intent)]
    elif hasattr(source, "faces"):
        source = source.coordinates, source.faces
    arrays = list(map(np.asarray, source)) if isinstance(source, Sequence) else []
    if len(arrays) != 2 or any(array.shape[1:] != (3,) for array in arrays):
        raise ValueError(
            "a surface must hold the positions of its vertices and its triangles, each with 3 "
            "columns, as a .surf.gii file does"
        )
    vertices, triangles = arrays
    if triangles.dtype.kind not in "iu" or not np.isin(triangles, np.arange(len(vertices))).all():
        raise ValueError(f"triangles must hold the numbers of vertices, 0 to {len(vertices) - 1}")
    return Surface(vertices.astype(np.float64), triangles.astype(np.intp), image)


def vertex_values(image: Any) -> NDArray[Any]:
    """Maps × vertices."""
    if any(image.get_arrays_from_intent(intent) for intent in _MESH_INTENTS) or not image.darrays:
        raise ValueError("it holds a surface or nothing, where values for its vertices are needed")
    if image.get_arrays_from_intent("node index"):
        raise ValueError("it has values for only some vertices, where all need one")
    return np.concatenate([array.data.reshape(len(array.data), -1).T for array in image.darrays])


def structure_of(image: Any) -> str | None:
    """Such as CortexLeft."""
    holders = [] if image is None else [image, *image.darrays[:1]]
    return next((str(h.meta[_STRUCTURE]) for h in holders if _STRUCTURE in h.meta), None)


def gifti_like(maps: NDArray[Any], like: Any, names: Sequence[str], description: str) -> Any:
    """An array for each map, on the hemisphere of `like`."""
    gifti = extra("nibabel.gifti", "nifti", "making a GIFTI image")
    about = {"Description": description}
    if structure := structure_of(like):
        about[_STRUCTURE] = structure
    arrays = [
        gifti.GiftiDataArray(values, meta={"Name": _as_xml_text(name)})
        for values, name in zip(maps, names, strict=True)
    ]
    return gifti.GiftiImage(meta=gifti.GiftiMetaData(about), darrays=arrays)


def _as_xml_text(name: str) -> str:
    return "".join(filter(str.isprintable, readable_name(name)))
