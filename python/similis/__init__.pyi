# The public names. __init__.py reads this file, and imports each on first use.
from . import conventions, encoding, models, rsa, tensors
from ._core import (
    Description,
    FamilyDescription,
    MemoryLimitError,
    derive,
    describe,
    families,
    simd_level,
)
from .catalog.convert import convert
from .catalog.identify import Match, Matches, Validation, identify, validate
from .catalog.registry import (
    all_measures,
    all_papers,
    make,
    match,
    register,
    unregister,
    wrap_measure,
)
from .inputs.representation import Precomputed, Representation
from .io.arrays import load
from .results.details import Details
from .results.inference import Contrast, Interval, PermutationTest
from .results.map import Map
from .results.scores import Remark, Scores
from .results.warnings import (
    CatalogWarning,
    InputWarning,
    MisleadingScoreWarning,
    ScoreWarning,
    SkippedWarning,
    TrivialScoreWarning,
    UndefinedWarning,
)
from .run.accumulator import Accumulator
from .run.closer import closer
from .run.compare import compare, pairwise, plan
from .run.details import details
from .run.inference import interval, permutation_test

__version__: str
__all__ = [
    "Accumulator",
    "CatalogWarning",
    "Contrast",
    "Description",
    "Details",
    "FamilyDescription",
    "InputWarning",
    "Interval",
    "Map",
    "Match",
    "Matches",
    "MemoryLimitError",
    "MisleadingScoreWarning",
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
    "closer",
    "compare",
    "conventions",
    "convert",
    "derive",
    "describe",
    "details",
    "encoding",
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
    "tensors",
    "unregister",
    "validate",
    "wrap_measure",
]
