"""The compiled core of similis."""

from collections.abc import Sequence
import enum
from typing import Annotated

import numpy
from numpy.typing import NDArray


def version() -> str: ...

def simd_level() -> str:
    """The instruction set in use: baseline, avx2 or avx512."""

def install_blas(capsules: dict[str, object]) -> None: ...

class MemoryLimitError(MemoryError):
    pass

class Precision(enum.Enum):
    auto = 0

    float64 = 1

class Route(enum.Enum):
    auto = 0

    features = 1

    samples = 2

    tiles = 3

class Options:
    def __init__(self, threads: int, precision: Precision, memory_limit: int, route: Route) -> None: ...

    def with_groups(self, groups: Sequence[int]) -> Options: ...

class Kind(enum.Enum):
    features = 0

    kernel = 1

    rdm = 2

class Input:
    def __init__(self, array: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], kind: Kind, bfloat16: bool, reused: bool) -> None: ...

class Remark:
    @property
    def measure(self) -> int: ...

    @property
    def row(self) -> int: ...

    @property
    def column(self) -> int: ...

    @property
    def text(self) -> str: ...

    @property
    def trivial(self) -> bool: ...

class Scores:
    @property
    def measures(self) -> list[str]: ...

    @property
    def rows(self) -> list[str]: ...

    @property
    def columns(self) -> list[str]: ...

    @property
    def undefined(self) -> list[Remark]: ...

    @property
    def cautions(self) -> list[Remark]: ...

    def values(self) -> NDArray[numpy.float64]: ...

class Detail:
    @property
    def name(self) -> str: ...

    @property
    def meaning(self) -> str: ...

    @property
    def integers(self) -> bool: ...

    def values(self) -> NDArray[numpy.float64]: ...

class Details:
    @property
    def scores(self) -> Scores: ...

    @property
    def parts(self) -> list[Detail]: ...

def details(x: Input, y: Input, measure: str, options: Options) -> Details: ...

def embed(distances: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], dimensions: int) -> tuple[NDArray[numpy.float64], float]: ...

def pairwise(rows: Sequence[tuple[str, Input]], columns: Sequence[tuple[str, Input]], measures: Sequence[str], options: Options, progress: object | None) -> Scores: ...

def compare_arrays(x: object, y: object, measure: str, options: Options) -> tuple[float, str] | None: ...

def compare(x: Input, y: Input, measure: str, options: Options, progress: object | None) -> tuple[float, str]: ...

class Description:
    """What a measure's name means."""

    @property
    def name(self) -> str:
        """The canonical spelling."""

    @property
    def family(self) -> str: ...

    @property
    def summary(self) -> str: ...

    @property
    def formula(self) -> str: ...

    @property
    def terms(self) -> list[str]:
        """What each token of the name means."""

    @property
    def range(self) -> tuple[float, float]:
        """The least and greatest value."""

    @property
    def direction(self) -> str:
        """Which way is closer: 'higher' or 'lower'."""

    @property
    def symmetric(self) -> bool: ...

    @property
    def metric(self) -> bool:
        """Whether it obeys the triangle inequality."""

    @property
    def invariances(self) -> list[str]:
        """
        Changes of X that it ignores; of Y under `reverse`, and of both if it is symmetric.
        """

    @property
    def source(self) -> str: ...

    def __repr__(self) -> str: ...

class TokenDescription:
    @property
    def spelling(self) -> str: ...

    @property
    def meaning(self) -> str: ...

    @property
    def is_default(self) -> bool: ...

class FamilyDescription:
    """A family of measures, with its tokens."""

    @property
    def name(self) -> str: ...

    @property
    def summary(self) -> str: ...

    @property
    def formula(self) -> str: ...

    @property
    def notes(self) -> str: ...

    @property
    def source(self) -> str: ...

    @property
    def tokens(self) -> list[TokenDescription]: ...

    @property
    def aliases(self) -> list[tuple[str, str]]: ...

    @property
    def examples(self) -> list[str]: ...

    def __repr__(self) -> str: ...

def describe(name: str) -> Description:
    """
    What a name means. A wrong one raises a ValueError that points at the token.
    """

def families() -> list[FamilyDescription]:
    """Every family of measures."""

def common_tokens() -> list[TokenDescription]:
    """The tokens that every family takes."""

class MethodDescription:
    @property
    def name(self) -> str: ...

    @property
    def summary(self) -> str: ...

    @property
    def direction(self) -> str: ...

class Degenerate:
    @property
    def stack(self) -> int: ...

    @property
    def index(self) -> int: ...

    @property
    def reason(self) -> str: ...

class Design:
    def __init__(self, conditions: Sequence[int], folds: Sequence[int], condition_names: Sequence[str], fold_names: Sequence[str]) -> None: ...

def count_conditions(entries: int) -> int: ...

def comparison_methods() -> list[MethodDescription]: ...

def describe_method(method: str) -> MethodDescription: ...

def compare_rdms(first: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], second: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, sigma_k: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None, drop_missing: bool, options: Options) -> tuple[NDArray[numpy.float64], list[Degenerate]]: ...

def estimate_rdm(measurements: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, design: Design, noise: Sequence[Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]], prior: tuple[float, float], remove_mean: bool, unbalanced: bool, equal_weights: bool, options: Options) -> tuple[NDArray[numpy.float64], str, list[int]]: ...

def estimate_noise(measurements: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, conditions: Sequence[int], dof: float | None, invert: bool) -> NDArray[numpy.float64]: ...

def rank_rdms(stack: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]) -> NDArray[numpy.float64]: ...
