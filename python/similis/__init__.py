"""Compare representations: network layers, brain recordings and dissimilarity matrices."""

from similis import _blas, _core, rsa
from similis._compare import UndefinedWarning, compare, pairwise
from similis._core import (
    Description,
    FamilyDescription,
    MemoryLimitError,
    describe,
    families,
    simd_level,
)
from similis._representation import Precomputed, Representation
from similis._scores import Remark, Scores
from similis.io.arrays import load

__version__ = _core.version()
__all__ = [
    "Description",
    "FamilyDescription",
    "MemoryLimitError",
    "Precomputed",
    "Remark",
    "Representation",
    "Scores",
    "UndefinedWarning",
    "compare",
    "describe",
    "families",
    "load",
    "pairwise",
    "rsa",
    "simd_level",
]

_blas.install()
