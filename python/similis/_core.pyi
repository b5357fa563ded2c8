"""The compiled core of similis."""

from collections.abc import Callable, Mapping, Sequence
import enum
from typing import Annotated, overload

import numpy
from numpy.typing import NDArray

import similis.tensors


def version() -> str: ...

def simd_level() -> str:
    """
    Name the vector instructions that similis uses here.

    SIMD instructions work on several numbers at once. similis holds its inner loops in several
    versions, and takes the fastest that the processor can run. To choose another, set the
    environment variable `SIMILIS_SIMD` to its name before Python starts. The level changes the speed,
    and can change the last digits of a score, so give it when you report a timing or a fault.

    Returns:
        "avx512" or "avx2" on x86-64, "neon" on Arm, or "baseline", which runs everywhere.

    Raises:
        ValueError: If `SIMILIS_SIMD` names a level that this processor cannot run.

    Examples:
        >>> import similis
        >>> similis.simd_level() in ("baseline", "avx2", "avx512", "neon")
        True
    """

class MemoryLimitError(MemoryError):
    """
    A computation does not fit into the memory limit.

    The limit is what a call may use beyond its inputs. You set it with `memory_limit`, and by default
    it is half of the memory that is available. The message says how much is needed. Raise the limit,
    compare fewer inputs or rows at a time, or choose a measure that needs less. `plan` tells you
    beforehand. This is a kind of `MemoryError`.

    Examples:
        >>> import numpy as np
        >>> import similis
        >>> X = np.random.default_rng(0).normal(size=(2000, 10))
        >>> try:  # ranking the 2 million distances between the rows takes more than 1 MB
        ...     similis.compare(X, X**2, "rsa", memory_limit="1MB")
        ... except similis.MemoryLimitError as error:
        ...     print("the memory limit is 1 MB" in str(error))
        True
    """

class ErrorKind(enum.Enum):
    other = 0

    missing_values = 1

    rows_transposed = 2

    columns_transposed = 3

class InputError(ValueError):
    """Invalid input. `kind` says what is wrong with it."""

    kind: ErrorKind = ErrorKind.other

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

    def with_controls(self, controls: Sequence[tuple[str, Input]]) -> Options: ...

class Kind(enum.Enum):
    features = 0

    kernel = 1

    rdm = 2

class RowDesign(enum.Enum):
    repeats = 1

    time = 2

class Input:
    def __init__(self, array: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], kind: Kind, bfloat16: bool, reused: bool) -> None: ...

    def in_runs(self, design: RowDesign, lengths: Sequence[int]) -> Input: ...

class RemarkKind(enum.Enum):
    caution = 0

    trivial = 1

    untestable = 2

    undefined = 3

    biased = 4

    very_biased = 5

    dominated = 6

    chance = 7

class Cause:
    @property
    def measure(self) -> int: ...

    @property
    def kind(self) -> RemarkKind: ...

    @property
    def text(self) -> str: ...

    @property
    def cells(self) -> NDArray[numpy.uint32]: ...

class Scores:
    @property
    def measures(self) -> list[str]: ...

    @property
    def rows(self) -> list[str]: ...

    @property
    def columns(self) -> list[str]: ...

    @property
    def causes(self) -> list[Cause]: ...

    @property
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

class Embedding:
    @property
    def points(self) -> NDArray[numpy.float64]: ...

    @property
    def stress(self) -> float: ...

def details(x: Input, y: Input, measure: str, options: Options) -> Details: ...

def embed(distances: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], dimensions: int) -> Embedding: ...

def pairwise(rows: Sequence[tuple[str, Input]], columns: Sequence[tuple[str, Input]], measures: Sequence[str], options: Options, progress: object | None) -> Scores: ...

def compare_arrays(x: object, y: object, measure: str, options: Options) -> tuple[float, list[Cause]] | None: ...

def compare(x: Input, y: Input, measure: str, options: Options, progress: object | None) -> tuple[float, list[Cause]]: ...

def embed_weighted(distances: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], weights: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], dimensions: int) -> Embedding: ...

def isomap(distances: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], dimensions: int, neighbours: int) -> NDArray[numpy.float64]: ...

def tsne(distances: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], perplexity: float) -> NDArray[numpy.float64]: ...

class Correction(enum.Enum):
    none = 0

    fdr = 1

    bonferroni = 2

def correct_p_values(p_values: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], correction: Correction) -> NDArray[numpy.float64]: ...

class Description:
    """
    What one measure computes, and how to read its values.

    `describe` makes it. Every attribute holds for this exact name, since a token can change the
    range, the direction and what the measure ignores.

    Examples:
        >>> import similis
        >>> measure = similis.describe("procrustes-distance=euclidean")
        >>> measure.family, measure.range, measure.direction
        ('procrustes', (0.0, inf), 'lower')
        >>> measure.invariances  # a distance in the inputs' units does not ignore their scale
        ['translation', 'rotation', 'column order']
    """

    @property
    def name(self) -> str:
        """The canonical name, which all spellings of this measure share."""

    @property
    def family(self) -> str:
        """The name of its family, such as 'cka'."""

    @property
    def summary(self) -> str:
        """What the family measures, in one line."""

    @property
    def formula(self) -> str:
        """The family's formula, as plain text."""

    @property
    def terms(self) -> list[str]:
        """A line for each token of the name, saying what it means."""

    @property
    def range(self) -> tuple[float, float]:
        """The lower and upper bound of its values. Either may be infinite."""

    @property
    def direction(self) -> str:
        """
        Whether 'higher' or 'lower' values mean that the inputs are more alike.
        """

    @property
    def symmetric(self) -> bool:
        """Whether swapping X and Y leaves the value as it is."""

    @property
    def metric(self) -> bool:
        """
        Whether it is a distance that obeys the triangle inequality. Different inputs may still be 0 apart.
        """

    @property
    def revision(self) -> int:
        """
        How many corrections have changed its numbers. Checkpoints of another revision are computed again.
        """

    @property
    def pairs_rows(self) -> bool:
        """Whether row i of X and row i of Y must be the same sample."""

    @property
    def needs(self) -> str:
        """
        What it reads beyond two matrices. This is 'repeats' of each stimulus, steps in 'time', 'controls' to regress out, or an empty string.
        """

    @property
    def invariances(self) -> list[str]:
        """
        The changes of X that leave the value as it is, such as 'rotation' or 'scale'. They are changes of Y under `reverse`, and of either input if the measure is symmetric.
        """

    @property
    def source(self) -> str:
        """The authors and year to cite, or an empty string."""

    @property
    def packages(self) -> list[str]:
        """The names of the research packages in the catalog that compute it."""

    @property
    def tensors(self) -> similis.tensors.Support:
        """Whether `similis.tensors` gives its values, and its gradients."""

    def __repr__(self) -> str: ...

class TokenDescription:
    @property
    def spelling(self) -> str: ...

    @property
    def meaning(self) -> str: ...

    @property
    def is_default(self) -> bool: ...

class Equation:
    @property
    def latex(self) -> str: ...

    @property
    def explanation(self) -> str: ...

class FamilyDescription:
    """
    A family of measures: one formula, and its variants.

    A measure's name is a family's name followed by tokens, which choose the variant. `families`
    lists all the families.

    Examples:
        >>> import similis
        >>> cka = next(family for family in similis.families() if family.name == "cka")
        >>> [token.spelling for token in cka.tokens if token.spelling.startswith("hsic=")]
        ['hsic=gretton', 'hsic=lange', 'hsic=song', 'hsic=chun']
        >>> dict(cka.aliases)["linear_CKA"]
        'cka-kernel=linear-hsic=gretton-score'
    """

    @property
    def name(self) -> str:
        """The word with which its measures' names begin."""

    @property
    def summary(self) -> str:
        """What the family measures, in one line."""

    @property
    def formula(self) -> str:
        """The family's formula, as plain text."""

    @property
    def equations(self) -> list[Equation]:
        """
        The formula for typesetting, as a list of short equations. Each has its `latex`, and an `explanation` of its symbols in Markdown.
        """

    @property
    def notes(self) -> str:
        """How it behaves, when its value is undefined, and what it costs."""

    @property
    def source(self) -> str:
        """The authors and year to cite, or an empty string."""

    @property
    def tokens(self) -> list[TokenDescription]:
        """
        The tokens that it takes, besides `prep` and `reverse`, which every family takes. Each has a `spelling`, a `meaning` and the flag `is_default`.
        """

    @property
    def aliases(self) -> list[tuple[str, str]]:
        """
        Other names that are accepted, as pairs of an alias and its canonical name.
        """

    @property
    def examples(self) -> list[str]:
        """
        The canonical names of some of its measures. The first stands for the family in 'all'.
        """

    @property
    def needs(self) -> str:
        """
        What it reads beyond two matrices. This is 'repeats' of each stimulus, steps in 'time', 'controls' to regress out, or an empty string.
        """

    def __repr__(self) -> str: ...

class TokenValue:
    @property
    def key(self) -> str: ...

    @property
    def text(self) -> str: ...

    @property
    def number(self) -> float: ...

    @property
    def words(self) -> list[str]: ...

    @property
    def is_default(self) -> bool: ...

def tokens_of(name: str) -> list[TokenValue]:
    """The tokens of a name that have a value."""

def tested_rows(name: str, rows: int) -> list[list[int]]:
    """
    The rows that each split of a name tests. Empty if there are too few rows.
    """

def describe(name: str) -> Description:
    """
    Say which number a measure's name stands for.

    Use it to learn a measure's range and which way is closer, or whether two names mean the same.
    It needs no data. The command `similis explain NAME` prints the same facts.

    Args:
        name: A measure's name in any spelling, an alias, or an id of the catalog.

    Returns:
        A `Description`, whose `name` is the canonical spelling.

    Raises:
        ValueError: If the name is not that of one measure. For a wrong token, the message points at
            it and says what is allowed.

    Examples:
        >>> import similis
        >>> similis.describe("cka").name
        'cka-kernel=linear-hsic=gretton-score'
        >>> similis.describe("linear_CKA").name == similis.describe("cka").name
        True
        >>> similis.describe("cka-distance=angular").direction
        'lower'
    """

def families() -> list[FamilyDescription]:
    """
    List the built-in families of measures.

    Returns:
        A `FamilyDescription` for each family, with related families next to each other.

    Examples:
        >>> import similis
        >>> [family.name for family in similis.families()][:3]
        ['cka', 'hsic', 'distance_correlation']
        >>> [family.name for family in similis.families() if family.needs == "time"]
        ['dsa', 'dsa_wasserstein']
    """

def common_tokens() -> list[TokenDescription]:
    """The tokens that every family takes."""

class Package:
    @property
    def name(self) -> str: ...

    @property
    def key(self) -> str: ...

    @property
    def citation(self) -> str: ...

    @property
    def code(self) -> str: ...

    @property
    def paper(self) -> str: ...

class Entry:
    @property
    def id(self) -> str: ...

    @property
    def package(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def native(self) -> str: ...

    @property
    def note(self) -> str: ...

    @property
    def takes(self) -> Kind: ...

    @property
    def derived(self) -> bool: ...

    @property
    def registered(self) -> bool: ...

class Step:
    """One rule, and the name that it leads to."""

    @property
    def rule(self) -> str:
        """What to do, in words."""

    @property
    def name(self) -> str:
        """The canonical name of the measure that this gives."""

    def __repr__(self) -> str: ...

class Derivation:
    """A chain of rules."""

    @property
    def source(self) -> str:
        """The canonical name or id at which it starts."""

    @property
    def steps(self) -> list[Step]:
        """The rules, in the order in which they apply."""

    def __repr__(self) -> str: ...

class Conversion:
    @property
    def value(self) -> float: ...

    @property
    def derivation(self) -> Derivation: ...

    @property
    def assumption(self) -> str: ...

def packages() -> list[Package]: ...

def entries() -> list[Entry]: ...

def match(pattern: str) -> list[str]: ...

def find_entry(id: str, parameters: Mapping[str, float]) -> Entry: ...

def open_placeholders(id: str) -> list[str]: ...

def implementations(name: str) -> list[Entry]: ...

def register_measure(id: str, function: Callable, higher_is_closer: bool | None) -> None: ...

def unregister_measure(id: str) -> None: ...

def derive(source: str, target: str) -> Derivation:
    """
    Find the steps that lead from one measure to another.

    Many measures are related: one is the square root of another, or is the other applied to
    transformed inputs. This finds the shortest chain of such rules. It needs no data. To apply the
    chain to a value, use `convert`.

    Args:
        source: The name or id of the measure that you have.
        target: The name or id of the measure that you want.

    Returns:
        A derivation with two fields. `source` is the canonical name at which the chain starts.
        `steps` is a list, which is empty if both names mean the same measure. Each step has a `rule`,
        which says in words what to do, and the `name` of the measure that this gives.

    Raises:
        ValueError: If a name is wrong, if it is the id of a registered function that claims no name,
            or if no chain joins the two. The message then says why there is none.

    Examples:
        >>> import similis
        >>> chain = similis.derive("distance_correlation", "cka-kernel=distance-distance=angular")
        >>> for step in chain.steps:
        ...     print(step.rule, "->", step.name)
        square it -> cka-kernel=distance-hsic=gretton-score
        take arccos s -> cka-kernel=distance-hsic=gretton-distance=angular
    """

def derivation_of(id: str) -> Derivation | None: ...

def convert(value: float, source: str, target: str, inputs: tuple[Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]] | None) -> Conversion: ...

def kernel_matrix(x: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], how: str) -> NDArray[numpy.float64]: ...

def dissimilarity_matrix(x: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], how: str) -> NDArray[numpy.float64]: ...

def prepared(x: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], how: str) -> NDArray[numpy.float64]: ...

def principal_components(x: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], how: str) -> NDArray[numpy.float64]: ...

class Departure:
    @property
    def probe(self) -> str: ...

    @property
    def expected(self) -> float: ...

    @property
    def got(self) -> float: ...

    @property
    def failure(self) -> str: ...

class Match:
    @property
    def name(self) -> str: ...

    @property
    def error(self) -> float: ...

    @property
    def departures(self) -> list[Departure]: ...

    @property
    def packages(self) -> list[str]: ...

class Identification:
    @property
    def matches(self) -> list[Match]: ...

    @property
    def nearest(self) -> list[Match]: ...

    @property
    def failures(self) -> list[Departure]: ...

class Validation:
    @property
    def ok(self) -> bool: ...

    @property
    def name(self) -> str: ...

    @property
    def error(self) -> float: ...

    @property
    def agreements(self) -> int: ...

    @property
    def departures(self) -> list[Departure]: ...

    @property
    def failures(self) -> list[Departure]: ...

def identify(function: Callable, tolerance: float, seed: int) -> Identification: ...

def validate(function: Callable, name: str, tolerance: float, seed: int) -> Validation: ...

class Assessment:
    """How well a convention does."""

    @property
    def complexity(self) -> float:
        """Names over implementations."""

    @property
    def error(self) -> float:
        """The consistency error: the mean of `errors`."""

    @property
    def names(self) -> list[str]: ...

    @property
    def errors(self) -> list[float]:
        """For each name, the mean squared difference."""

class Convention:
    @property
    def title(self) -> str: ...

    @property
    def names(self) -> list[str]: ...

class Split:
    @property
    def name(self) -> str: ...

    @property
    def groups(self) -> list[list[int]]: ...

class Refinement:
    @property
    def splits(self) -> list[Split]: ...

    @property
    def merges(self) -> list[list[str]]: ...

def synthetic_pairs(datasets: int, levels: int, rows: int, columns: int, most_noise: float, seed: int) -> list[tuple[NDArray[numpy.float64], NDArray[numpy.float64]]]: ...

def standard_conventions(names: Sequence[str], seed: int) -> list[Convention]: ...

def mean_squared_differences(scores: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]) -> NDArray[numpy.float64]: ...

def assess_convention(scores: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], names: Sequence[str]) -> Assessment: ...

def refine_convention(scores: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], names: Sequence[str], tolerances: Sequence[float]) -> Refinement: ...

class Accumulator:
    def __init__(self, measures: Sequence[str]) -> None: ...

    def update(self, x: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], y: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], options: Options) -> None: ...

    def merge(self, other: Accumulator, options: Options) -> None: ...

    def scores(self, x_label: str, y_label: str, options: Options) -> Scores: ...

    @property
    def rows(self) -> int: ...

    @property
    def measures(self) -> list[str]: ...

    @staticmethod
    def bytes(x_columns: int, y_columns: int) -> float: ...

    def __getstate__(self) -> tuple[list[str], int, int, int, NDArray[numpy.float64], NDArray[numpy.float64], NDArray[numpy.float64], NDArray[numpy.float64]]: ...

    def __setstate__(self, arg: tuple[Sequence[str], int, int, int, Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)]], /) -> None: ...

class Plan:
    """What one measure would take on a grid."""

    @property
    def measure(self) -> str: ...

    @property
    def route(self) -> str: ...

    @property
    def bytes(self) -> float:
        """The least memory beyond the inputs."""

    @property
    def operations(self) -> float:
        """About how many multiplications."""

    @property
    def refusal(self) -> str:
        """Why it would be refused; empty if it fits the limit."""

    def __repr__(self) -> str: ...

def can_accumulate(measure: str) -> bool: ...

def plan(rows: Sequence[tuple[int, int]], columns: Sequence[tuple[int, int]], measures: Sequence[str], options: Options) -> list[Plan]: ...

def default_memory_limit() -> int: ...

def default_thread_count() -> int: ...

class Averages:
    @property
    def means(self) -> NDArray[numpy.float64]: ...

    @property
    def reliabilities(self) -> NDArray[numpy.float64]: ...

def average_repeats(trials: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], stimuli: Sequence[int], count: int, options: Options) -> Averages: ...

class Normalised:
    @property
    def ceilings(self) -> NDArray[numpy.float64]: ...

    @property
    def targets(self) -> NDArray[numpy.float64]: ...

    @property
    def score(self) -> float: ...

def normalise_scores(measure: str, scores: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], reliabilities: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], least_reliability: float) -> Normalised: ...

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

class Comparison:
    @property
    def scores(self) -> NDArray[numpy.float64]: ...

    @property
    def degenerate(self) -> list[Degenerate]: ...

class Estimate:
    @property
    def entries(self) -> NDArray[numpy.float64]: ...

    @property
    def measure(self) -> str: ...

    @property
    def flat_conditions(self) -> list[int]: ...

    @property
    def missing_conditions(self) -> list[int]: ...

class Movie:
    @property
    def rdms(self) -> NDArray[numpy.float64]: ...

    @property
    def flat_conditions(self) -> list[int]: ...

    @property
    def missing_conditions(self) -> list[int]: ...

class Design:
    def __init__(self, conditions: Sequence[int], folds: Sequence[int], condition_names: Sequence[str], fold_names: Sequence[str]) -> None: ...

def count_conditions(entries: int) -> int: ...

def comparison_methods() -> list[MethodDescription]: ...

def describe_method(method: str) -> MethodDescription: ...

def reads_sigma_k(method: str) -> bool: ...

def compare_rdms(first: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], second: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, sigma_k: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None, drop_missing: bool, options: Options) -> Comparison: ...

def estimate_rdm(measurements: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, design: Design, settings: tuple[Sequence[Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]], str, tuple[float, float], bool, bool], unbalanced: bool, options: Options) -> Estimate: ...

def estimate_movie(observations: Sequence[Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]], method: str, design: Design, settings: tuple[Sequence[Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]], str, tuple[float, float], bool, bool], unbalanced: bool, options: Options, progress: object | None) -> Movie: ...

def condition_covariance(measurements: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], design: Design, noise: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None) -> NDArray[numpy.float64]: ...

def estimate_noise(measurements: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, conditions: Sequence[int], dof: float | None, invert: bool) -> NDArray[numpy.float64]: ...

def rank_rdms(stack: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], ties: str = 'average') -> NDArray[numpy.float64]: ...

def stretch_rdms(stack: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], low: float, high: float) -> NDArray[numpy.float64]: ...

def geodesic_rdms(stack: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]) -> NDArray[numpy.float64]: ...

def rescale_rdms(stack: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], weighting: str, threshold: float) -> tuple[NDArray[numpy.float64], NDArray[numpy.float64]]: ...

def second_moments(rdm: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]) -> NDArray[numpy.float64]: ...

def draw_normal(count: int, rows: int, columns: int, row_covariance: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None, column_covariance: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None, exact: bool, seed: int) -> tuple[NDArray[numpy.float64], float]: ...

class Regressed:
    @property
    def weights(self) -> NDArray[numpy.float64]: ...

    @property
    def betas(self) -> NDArray[numpy.float64]: ...

    @property
    def partial(self) -> NDArray[numpy.float64]: ...

    @property
    def semipartial(self) -> NDArray[numpy.float64]: ...

    @property
    def unique(self) -> NDArray[numpy.float64]: ...

    @property
    def r2(self) -> NDArray[numpy.float64]: ...

    @property
    def parts(self) -> NDArray[numpy.float64]: ...

def regress_rdms(models: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], ranks: bool, partition: bool, drop_missing: bool, options: Options) -> Regressed: ...

class NullTally:
    @overload
    def __init__(self) -> None: ...

    @overload
    def __init__(self, reached: Annotated[NDArray[numpy.float64], dict(order='C', device='cpu', writable=False)], defined: Annotated[NDArray[numpy.float64], dict(order='C', device='cpu', writable=False)], extremes: Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C', device='cpu', writable=False)], exact: bool, rounding: float) -> None: ...

    def __reduce__(self) -> tuple: ...

    def reached(self) -> NDArray[numpy.float64]: ...

    def defined(self) -> NDArray[numpy.float64]: ...

    def extremes(self) -> NDArray[numpy.float64]: ...

    @property
    def exact(self) -> bool: ...

    @property
    def rounding(self) -> float: ...

    def join(self, piece: NullTally, measures: Sequence[str], grid: tuple[int, int], block: tuple[int, int], at: tuple[int, int]) -> None: ...

class GridTest:
    @property
    def p_values(self) -> NDArray[numpy.float64]: ...

    @property
    def corrected_p_values(self) -> NDArray[numpy.float64]: ...

    @property
    def permutations(self) -> int: ...

    @property
    def causes(self) -> list[Cause]: ...

class PairTest:
    @property
    def p_value(self) -> float: ...

    @property
    def threshold(self) -> float: ...

    @property
    def calibrated(self) -> float: ...

    @property
    def exact(self) -> bool: ...

    def null(self) -> NDArray[numpy.float64]: ...

def why_untestable(measure: str) -> str: ...

def check_pair_test(measure: str, alpha: float) -> None: ...

def tally_permutations(rows: Sequence[tuple[str, Input]], columns: Sequence[tuple[str, Input]], measures: Sequence[str], observed: Annotated[NDArray[numpy.float64], dict(shape=(None, None, None), order='C', device='cpu', writable=False)], count: int, seed: int, part: tuple[int, int], options: Options, progress: object | None) -> NullTally: ...

def conclude_grid(measures: Sequence[str], observed: Annotated[NDArray[numpy.float64], dict(shape=(None, None, None), order='C', device='cpu', writable=False)], tally: NullTally) -> GridTest: ...

def conclude_pair(measure: str, observed: float, tally: NullTally, alpha: float) -> PairTest: ...

class Interval:
    @property
    def scores(self) -> Scores: ...

    @property
    def score(self) -> float: ...

    @property
    def low(self) -> float: ...

    @property
    def high(self) -> float: ...

    @property
    def standard_error(self) -> float: ...

    @property
    def dropped(self) -> int: ...

    @property
    def p_value(self) -> float: ...

    @property
    def first_cell(self) -> int: ...

    @property
    def second_cell(self) -> int: ...

class GridIntervals:
    @property
    def scores(self) -> Scores: ...

    @property
    def low(self) -> NDArray[numpy.float64]: ...

    @property
    def high(self) -> NDArray[numpy.float64]: ...

    @property
    def standard_errors(self) -> NDArray[numpy.float64]: ...

def interval(x: Input, y: Input, measure: str, rival: Input | None, count: int, seed: int, level: float, options: Options, progress: object | None) -> Interval: ...

def closer(first: Sequence[tuple[str, Input]], second: Sequence[tuple[str, Input]], target: Sequence[tuple[str, Input]], measure: str, count: int, seed: int, level: float, options: Options, progress: object | None) -> Interval: ...

def grid_intervals(rows: Sequence[tuple[str, Input]], columns: Sequence[tuple[str, Input]], measures: Sequence[str], count: int, seed: int, level: float, options: Options, progress: object | None) -> GridIntervals: ...

class Fit(enum.Enum):
    none = 0

    select = 1

    weights = 2

    nonnegative = 3

    interpolate = 4

    custom = 5

class Over(enum.Enum):
    nothing = 0

    subjects = 1

    conditions = 2

    both = 3

    dual = 4

class EvaluationSettings:
    def __init__(self, over: Over, draws: int, seed: int, subject_groups: Sequence[int], condition_groups: Sequence[int], subject_folds: int, condition_folds: int, splits: int, resample_ceiling: bool, subject_draws: Sequence[Sequence[int]], condition_draws: Sequence[Sequence[int]]) -> None: ...

    @property
    def tested_subjects(self) -> int: ...

    @tested_subjects.setter
    def tested_subjects(self, arg: int, /) -> None: ...

    @property
    def tested_conditions(self) -> int: ...

    @tested_conditions.setter
    def tested_conditions(self, arg: int, /) -> None: ...

    @property
    def correct_for_splits(self) -> bool: ...

    @correct_for_splits.setter
    def correct_for_splits(self, arg: bool, /) -> None: ...

class Tests:
    def pairwise(self) -> NDArray[numpy.float64]: ...

    def zero(self) -> NDArray[numpy.float64]: ...

    def noise(self) -> NDArray[numpy.float64]: ...

class Evaluation:
    def scores(self) -> NDArray[numpy.float64]: ...

    def ceilings(self) -> NDArray[numpy.float64]: ...

    def means(self) -> NDArray[numpy.float64]: ...

    def variances(self) -> NDArray[numpy.float64]: ...

    def pair_variances(self) -> NDArray[numpy.float64]: ...

    def ceiling_variances(self) -> NDArray[numpy.float64]: ...

    @property
    def degrees_of_freedom(self) -> float: ...

    @property
    def dropped(self) -> int: ...

    @property
    def t_tests(self) -> Tests: ...

    @property
    def other_tests(self) -> Tests: ...

def evaluate(models: Sequence[tuple[Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], Fit, float, bool, Callable | None]], data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, settings: EvaluationSettings, sigma_k: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None, drop_missing: bool, options: Options, progress: object | None) -> Evaluation: ...

def evaluate_left_out(models: Sequence[tuple[Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], Fit, float, bool, Callable | None]], data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, settings: EvaluationSettings, sigma_k: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None, drop_missing: bool, options: Options, progress: object | None) -> NDArray[numpy.float64]: ...

def fit_parameters(predict: Callable, count: int, ridge: float, data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, conditions: Sequence[int], sigma_k: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None) -> NDArray[numpy.float64]: ...

def contrast_variances(covariances: Sequence[Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)]], models: int, subjects: int, conditions: int) -> tuple[NDArray[numpy.float64], NDArray[numpy.float64], NDArray[numpy.float64]]: ...

def test_scores(scores: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], are_draws: bool, models: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], pairs: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], ceilings: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], dof: float) -> Evaluation: ...

def interval_reach(level: float, degrees_of_freedom: float) -> float: ...

class Ceiling:
    @property
    def lower(self) -> float: ...

    @property
    def upper(self) -> float: ...

class ConditionTest:
    @property
    def observed(self) -> NDArray[numpy.float64]: ...

    @property
    def null(self) -> NDArray[numpy.float64]: ...

    @property
    def p_values(self) -> NDArray[numpy.float64]: ...

    @property
    def exact(self) -> bool: ...

def pool(data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, sigma_k: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None) -> NDArray[numpy.float64]: ...

def noise_ceiling(data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, groups: Sequence[int], sigma_k: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None) -> Ceiling: ...

def fit(model: tuple[Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], Fit, float, bool, Callable | None], data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, conditions: Sequence[int], sigma_k: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None) -> NDArray[numpy.float64]: ...

def test_conditions(models: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], method: str, count: int, seed: int, sigma_k: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None, orders: Sequence[Sequence[int]], options: Options) -> ConditionTest: ...

class Searchlight:
    def __init__(self, mask: Annotated[NDArray[numpy.bool_], dict(shape=(None, None, None), order='C', device='cpu', writable=False)], radius: float, threshold: float, truncate: bool) -> None: ...

class Neighbourhoods:
    def members(self, index: int) -> list[int]: ...

def find_centres(searchlight: Searchlight, steps: Sequence[Sequence[float]]) -> list[int]: ...

def spheres_around(searchlight: Searchlight, centres: Sequence[int], steps: Sequence[Sequence[float]]) -> Neighbourhoods: ...

def patches_around(vertices: Sequence[Sequence[float]], triangles: Sequence[Sequence[int]], mask: Sequence[bool], centres: Sequence[int], radius: float, options: Options) -> Neighbourhoods: ...

def listed_neighbourhoods(lists: Sequence[Sequence[int]], columns: int) -> Neighbourhoods: ...

def cross_neighbourhoods(outer: Neighbourhoods, inner: Neighbourhoods) -> Neighbourhoods: ...

def pick_neighbourhoods(every: Neighbourhoods, indices: Sequence[int]) -> Neighbourhoods: ...

def neighbourhood_rdms(data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], neighbourhoods: Neighbourhoods, estimation: tuple[str, Design, str, Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None], options: Options, progress: object | None) -> NDArray[numpy.float64]: ...

def neighbourhood_scores(data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], neighbourhoods: Neighbourhoods, estimation: tuple[str, Design, str, Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None], options: Options, progress: object | None, models: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], comparison: str, controls: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None) -> NDArray[numpy.float64]: ...

def partition_variance(data: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], neighbourhoods: Neighbourhoods, estimation: tuple[str, Design, str, Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)] | None], options: Options, progress: object | None, models: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], comparison: str) -> NDArray[numpy.float64]: ...

class MapCorrection(enum.Enum):
    max = 0

    cluster = 1

    tfce = 2

class MapAlternative(enum.Enum):
    greater = 0

    less = 1

    two_sided = 2

class FlipSettings:
    def __init__(self, correction: MapCorrection, alternative: MapAlternative, flips: int, seed: int, chance: float, threshold: float | None, extent_power: float, height_power: float, step: float) -> None: ...

class MapCluster:
    @property
    def points(self) -> list[int]: ...

    @property
    def mass(self) -> float: ...

    @property
    def p_value(self) -> float: ...

class MapTest:
    def means(self) -> NDArray[numpy.float64]: ...

    def t(self) -> NDArray[numpy.float64]: ...

    def statistics(self) -> NDArray[numpy.float64]: ...

    def p_values(self) -> NDArray[numpy.float64]: ...

    def null(self) -> NDArray[numpy.float64]: ...

    @property
    def clusters(self) -> list[MapCluster]: ...

    @property
    def threshold(self) -> float: ...

    @property
    def exact(self) -> bool: ...

def sign_flip_test(maps: Annotated[NDArray, dict(shape=(None, None), device='cpu', writable=False)], edges: Annotated[NDArray[numpy.uint64], dict(shape=(None, 2), order='C', device='cpu', writable=False)], settings: FlipSettings, options: Options, progress: object | None) -> MapTest: ...
