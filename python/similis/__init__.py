"""Compare representations: network layers, brain recordings and dissimilarity matrices."""

from similis import _blas, _core, rsa
from similis._compare import compare, pairwise
from similis._core import (
    Description,
    FamilyDescription,
    MemoryLimitError,
    describe,
    families,
    simd_level,
)
from similis._details import Details, details
from similis._map import Map
from similis._representation import Precomputed, Representation
from similis._scores import Remark, Scores
from similis._warnings import ScoreWarning, TrivialScoreWarning, UndefinedWarning
from similis.io.arrays import load

__version__ = _core.version()
__all__ = [
    "Description",
    "Details",
    "FamilyDescription",
    "Map",
    "MemoryLimitError",
    "Precomputed",
    "Remark",
    "Representation",
    "ScoreWarning",
    "Scores",
    "TrivialScoreWarning",
    "UndefinedWarning",
    "compare",
    "describe",
    "details",
    "families",
    "load",
    "pairwise",
    "rsa",
    "simd_level",
]

_blas.install()
