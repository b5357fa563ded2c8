"""Compare representations: network layers, brain recordings and dissimilarity matrices."""

from similis import _core, conventions, models, rsa
from similis._accumulator import Accumulator
from similis._compare import compare, pairwise, plan
from similis._core import (
    Description,
    FamilyDescription,
    MemoryLimitError,
    derive,
    describe,
    families,
    simd_level,
)
from similis._details import Details, details
from similis._identify import Match, Matches, Validation, identify, validate
from similis._inference import Interval, PermutationTest, interval, permutation_test
from similis._map import Map
from similis._representation import Precomputed, Representation
from similis._scores import Remark, Scores
from similis._warnings import (
    CatalogWarning,
    ScoreWarning,
    SkippedWarning,
    TrivialScoreWarning,
    UndefinedWarning,
)
from similis.catalog.convert import convert
from similis.catalog.registry import (
    all_measures,
    all_papers,
    make,
    match,
    register,
    unregister,
    wrap_measure,
)
from similis.io.arrays import load

__version__ = _core.version()
__all__ = [
    "Accumulator",
    "CatalogWarning",
    "Description",
    "Details",
    "FamilyDescription",
    "Interval",
    "Map",
    "Match",
    "Matches",
    "MemoryLimitError",
    "PermutationTest",
    "Precomputed",
    "Remark",
    "Representation",
    "ScoreWarning",
    "Scores",
    "SkippedWarning",
    "TrivialScoreWarning",
    "UndefinedWarning",
    "Validation",
    "all_measures",
    "all_papers",
    "compare",
    "conventions",
    "convert",
    "derive",
    "describe",
    "details",
    "families",
    "identify",
    "interval",
    "load",
    "make",
    "match",
    "models",
    "pairwise",
    "permutation_test",
    "plan",
    "register",
    "rsa",
    "simd_level",
    "unregister",
    "validate",
    "wrap_measure",
]
