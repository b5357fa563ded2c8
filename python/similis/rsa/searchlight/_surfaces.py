"""The patch around each vertex of a surface."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.io.gifti import as_surface
from similis.io.images import Space, read_mask
from similis.rsa._adjacency import Graph, mesh
from similis.rsa.searchlight._neighbourhoods import Neighbourhoods
from similis.run.options import make_options


class _Patches(Neighbourhoods):
    def __init__(self, surface: Any, radius: float, mask: Any) -> None:
        if not radius > 0:
            raise ValueError(f"the radius must be above 0, not {radius}")
        self._vertices, self._triangles, image = as_surface(surface)
        self._radius = radius
        space = Space("the surface", (len(self._vertices),), image)
        self._inside = np.ones(space.shape, bool)
        if mask is not None:
            self._inside, masked = read_mask(mask)
            space.check_same(masked)
        self._lay_out(space, space.shape, np.flatnonzero(self._inside))

    def _around(self, centres: list[int]) -> _core.Neighbourhoods:
        surface = self._vertices.tolist(), self._triangles.tolist(), self._inside.tolist()
        return _core.patches_around(*surface, centres, self._radius, make_options())

    def _graph(self) -> Graph:
        return mesh(len(self._vertices), self._triangles).among(self.centres)

    @property
    def places(self) -> dict[str, NDArray[Any]]:
        return {"vertex": self.centres}


def patches(surface: Any, radius: float, *, mask: Any = None) -> Neighbourhoods:
    """A patch around each vertex of a surface. Centres are adjacent if an edge joins them.

    Distance is the shortest path along the edges of the mesh, so a patch does not jump across a
    fold. Use a surface with true distances, such as the mid-thickness, and no inflated one.

    Args:
        surface: One hemisphere: a GIFTI or FreeSurfer file, a GIFTI image, a mesh of nilearn, or
            a pair of arrays, the positions of the vertices and the three vertices of each triangle.
        radius: A patch holds the vertices strictly nearer than this, in the surface's unit (mm).
        mask: An array, GIFTI image or path. Vertices with zero or NaN, such as the medial wall, are
            neither centres nor members.

    Returns:
        The patches, in the order of their centres.

    Raises:
        ValueError: It is no surface, or the mask does not fit it.

    Examples:
        >>> from similis.rsa import searchlight
        >>> corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]
        >>> searchlight.patches((corners, [[0, 1, 2], [1, 2, 3]]), 1.5)[0].tolist()
        [0, 1, 2]
    """
    return _Patches(surface, radius, mask)
