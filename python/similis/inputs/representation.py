"""Inputs that keep their cached reductions between calls."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.adapter import HoldsInputs, as_input
from similis.inputs.arrays import BFLOAT16, decoded
from similis.inputs.axes import ExtraAxes
from similis.inputs.headings import role_of
from similis.inputs.input import Input, Kind, Source, open_matrix
from similis.inputs.labels import Design, Labellings, design_of, labels_among
from similis.inputs.pieces import MemoryShare
from similis.inputs.roles import with_roles
from similis.inputs.squares import as_square


class Numbers:
    """What a `Representation` pickled by release 0.1.0 holds its array in."""

    def __new__(cls, array: Any, bfloat16: bool = False) -> Any:
        return array.view(BFLOAT16) if bfloat16 else array


# The shape that a matrix unfolds to, and the axis of the features in it.
_Axes = tuple[tuple[int, ...], int] | None


class _KeptSource(Source):
    """It keeps the core's input, with its cached reductions, for each way of reading its rows."""

    def __init__(self, matrix: NDArray[Any], kind: Kind, axes: _Axes = None) -> None:
        self.matrix, self.kind, self.shape, self.axes = matrix, kind, matrix.shape, axes
        if axes:
            self.unfolded = _KeptSource(np.moveaxis(matrix.reshape(axes[0]), axes[1], -1), kind)
        self._whole = open_matrix(matrix, kind, reused=True) if matrix.ndim == 2 else None
        self._in_runs: dict[str, tuple[Any, _core.Input]] = {}

    def __reduce__(self) -> Any:
        return type(self), (self.matrix, self.kind, self.axes)

    def read(self, name: str, share: MemoryShare) -> NDArray[Any]:
        return self.matrix

    def open(self, given: Input, share: MemoryShare) -> _core.Input:
        if given.runs is None:
            return self._whole if self._whole and given.is_whole else super().open(given, share)
        used = (
            given.runs,
            *(None if k is None else k.tobytes() for k in (given.rows, given.columns)),
        )
        kept = self._in_runs.get(given.runs.design)
        if kept is None or kept[0] != used:
            kept = self._in_runs[given.runs.design] = used, super().open(given, share)
        return kept[1]


def _axes_of(given: Input) -> _Axes:
    if isinstance(given.source, _KeptSource):
        return given.source.axes
    if len(shape := given.source.shape) < 3 or given.extra_axes == "mean":
        return None
    axis = given.feature_axis % len(shape)
    if given.extra_axes == "flatten":
        return shape, axis
    return (*shape[:axis], *shape[axis + 1 :], shape[axis]), -1


def _features_with_roles(given: Input) -> list[str] | None:
    """The columns' names, if a measure of repeats or time must not take one of them for a unit."""
    if not given.features or not any(map(role_of, given.features)):
        return None
    return given.features if given.columns is None else [given.features[k] for k in given.columns]


class Representation(HoldsInputs):
    """A samples × features matrix that remembers what measures have derived from it.

    Much of a measure's work is done on each input alone, such as its kernel matrix or its SVD. Wrap
    an input that you compare many times, and that work is kept from one call to the next. A
    `Representation` is accepted wherever an array is, and may be shared between threads.

    Args:
        data: An array, tensor or data frame with a row for each sample, or what `load` returns for
            one array. The labels of its rows are kept.
        borrow: Refer to `data` in place of copying it, which saves memory. You must then never
            change it, or later scores will be wrong.
        extra_axes: What to do with an array of more than two axes, such as samples × tokens ×
            units. "flatten" makes each token's units further features, "mean" averages over the
            tokens, and "samples" makes each token a row. A measure of repeats or time still reads
            three axes as such, unless they are averaged.
        feature_axis: The axis of the units, for "mean", "samples" and measures of repeats or time.
        design: For measures of repeats or time, a dict that gives the "stimulus" of each row, or
            its "trial" and "step". Each entry is a value for each row, or the name of a column.
            Columns that are named after their role are found without this.

    Raises:
        ValueError: `data` is not one array of real numbers, or `extra_axes`, `feature_axis` or
            `design` does not fit it. NaN is refused only later, when a measure meets it.

    Warns:
        InputWarning: A data frame has columns that were taken as labels, or left out.

    Examples:
        >>> import numpy as np, similis
        >>> X = np.array([[1, 0], [2, 1], [0, 3], [4, 1], [3, 5], [6, 2]])
        >>> Y = np.array([[2, 1], [1, 1], [0, 4], [5, 0], [2, 3], [4, 4]])
        >>> brain = similis.Representation(X)
        >>> [round(similis.compare(brain, layer), 2) for layer in (Y, 3 * X)]
        [0.58, 1.0]

        Here each of 6 texts has 5 tokens of 8 units, and the tokens are averaged:

        >>> similis.Representation(np.ones((6, 5, 8)), extra_axes="mean").shape
        (6, 8)
    """

    def __init__(
        self,
        data: Any,
        *,
        borrow: bool = False,
        extra_axes: ExtraAxes = "flatten",
        feature_axis: int = -1,
        design: Mapping[str, Any] | None = None,
    ) -> None:
        given = as_input(data, "data")
        given = (with_roles(given, design) if design else given).with_axes(extra_axes, feature_axis)
        matrix = given.read(MemoryShare())
        self._keep(
            matrix if borrow else matrix.copy(),
            given.source.kind,
            given.labellings,
            given.design,
            _axes_of(given),
            _features_with_roles(given),
        )

    def _keep(
        self,
        matrix: NDArray[Any],
        kind: Kind,
        labellings: Labellings = (),
        design: Design | None = None,
        axes: _Axes = None,
        features: list[str] | None = None,
    ) -> None:
        self._source = _KeptSource(matrix, kind, axes)
        self._input = Input("", self._source, id(self._source), labellings, design or {}, features)

    def _inputs(self) -> Mapping[str, Input]:
        return {"": self._input}

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of rows and of columns, after any further axes have been folded in."""
        return self._source.shape

    def __getstate__(self) -> tuple[Any, ...]:
        source, given = self._source, self._input
        return (
            source.matrix,
            source.kind,
            given.labellings,
            given.design,
            source.axes,
            given.features,
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._keep(*state)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.shape[0]} × {self.shape[1]}, {self._source.kind}>"


class Precomputed(Representation):
    """A samples × samples matrix, to use in place of the features that it came from.

    Sometimes you have only how alike each two samples are (a kernel), or how different (an RDM).
    Wrap such a matrix, or it would be read as samples × features. Measures that need the features
    themselves, such as CCA, refuse it.

    Kernel measures such as CKA read an RDM as **squared** Euclidean distances. Plain distances
    give another score, and no error, so square them first. The `rsa` measures take an RDM as it is.

    Args:
        matrix: A symmetric matrix. An RDM has zeros on its diagonal. It may also be the vector of
            its upper triangle, as SciPy's ``pdist`` returns, or `RDMs` that hold one RDM. The
            labels of a data frame or of `RDMs` are kept.
        kind: "kernel" for similarities, or "rdm" for dissimilarities. A kernel stands for XXᵀ, so
            `kernel=linear` uses it as it is, whichever kernel made it.
        borrow: Refer to `matrix` in place of copying it, which saves memory. You must then never
            change it, or later scores will be wrong.

    Raises:
        ValueError: `kind` is unknown, the matrix is not square, a vector's length fits no number
            of samples, or the `RDMs` hold several. Symmetry and the diagonal are checked later,
            when a measure reads the matrix.

    Warns:
        InputWarning: A data frame has its rows and its columns in different orders.

    Examples:
        A kernel, and the squared distances, give the same CKA as the features do:

        >>> import numpy as np, similis
        >>> from scipy.spatial.distance import pdist
        >>> X = np.array([[1, 0], [2, 1], [0, 3], [4, 1], [3, 5], [6, 2]])
        >>> Y = np.array([[2, 1], [1, 1], [0, 4], [5, 0], [2, 3], [4, 4]])
        >>> kernel = similis.Precomputed(X @ X.T, "kernel")
        >>> rdm = similis.Precomputed(pdist(X) ** 2, "rdm")
        >>> [round(similis.compare(given, Y, "cka"), 4) for given in (X, kernel, rdm)]
        [0.5811, 0.5811, 0.5811]
    """

    def __init__(
        self, matrix: Any, kind: Literal["kernel", "rdm"], *, borrow: bool = False
    ) -> None:
        if kind not in ("kernel", "rdm"):
            raise ValueError(f"kind must be 'kernel' or 'rdm', not {kind!r}")
        if hasattr(matrix, "get_vectors"):
            if len(matrix) != 1:
                raise ValueError(
                    f"an input is one RDM, but these are {len(matrix)}; choose one, as in rdms[0]"
                )
            array = np.asarray(matrix.get_vectors()[0])
            labellings = labels_among(design_of(matrix.pattern_descriptors))
        else:
            array, labellings = as_square(matrix, f"the {kind}")
        if kind == "rdm" and array.ndim == 1:
            from scipy.spatial.distance import is_valid_y, squareform

            if not is_valid_y(array):
                raise ValueError(
                    "an RDM as a vector has n(n − 1)/2 entries, one for each pair of n samples, "
                    f"but this one has {len(array)}"
                )
            array, borrow = squareform(decoded(array).astype(np.float64)), True
        if array.ndim != 2 or array.shape[0] != array.shape[1]:
            raise ValueError(f"a precomputed {kind} must be square, but its shape is {array.shape}")
        self._keep(array if borrow else array.copy(), kind, labellings)
