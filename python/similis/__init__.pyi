# The public names. __init__.py reads this file, and imports each on first use.
from . import conventions, models, rsa
from ._accumulator import Accumulator
from ._compare import compare, pairwise, plan
from ._core import (
    Description,
    FamilyDescription,
    MemoryLimitError,
    derive,
    describe,
    families,
    simd_level,
)
from ._details import Details, details
from ._identify import Match, Matches, Validation, identify, validate
from ._inference import Interval, PermutationTest, interval, permutation_test
from ._map import Map
from ._representation import Precomputed, Representation
from ._scores import Remark, Scores
from ._warnings import (
    CatalogWarning,
    ScoreWarning,
    SkippedWarning,
    TrivialScoreWarning,
    UndefinedWarning,
)
from .catalog.convert import convert
from .catalog.registry import (
    all_measures,
    all_papers,
    make,
    match,
    register,
    unregister,
    wrap_measure,
)
from .io.arrays import load

__version__: str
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
