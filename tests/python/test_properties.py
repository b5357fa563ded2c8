"""What each declaration claims, checked on its examples under every scoring and preparation."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import similis
from similis import _core

pytestmark = pytest.mark.filterwarnings("ignore::similis.ScoreWarning")


def variants(family):
    """The examples, and each valid name that adds one listed token to the family or to them."""
    additions = [t.spelling for t in family.tokens + _core.common_tokens() if "…" not in t.spelling]
    names = set(family.examples)
    for base, token in itertools.product([family.name, *family.examples[:2]], additions):
        try:
            names.add(similis.describe(f"{base}-{token}").name)
        except ValueError:
            continue
    return sorted(names)


# Those that need more than two matrices have their turn in test_design_properties.py.
FAMILIES = [family for family in similis.families() if not family.needs]
NAMES = list(dict.fromkeys(name for family in FAMILIES for name in variants(family)))
MEASURES = [similis.describe(name) for name in NAMES]

CHANGES = {
    "translation": lambda X, rng: X + rng.normal(size=X.shape[1]),
    "rotation": lambda X, rng: X @ np.linalg.qr(rng.normal(size=(X.shape[1],) * 2))[0],
    "scale": lambda X, rng: X * rng.uniform(2, 9),
    "column order": lambda X, rng: np.roll(X, 1, axis=1),
    "column scales": lambda X, rng: X * rng.uniform(0.5, 4, size=X.shape[1]),
}


SHAPES = st.one_of(
    st.tuples(st.integers(20, 40), st.integers(11, 14)),
    st.tuples(st.integers(12, 20), st.just(50)),
    st.just((12, 12)),
)
NEVER_DEFINED = {"concentricity_difference-prep=center", "concentricity_difference-prep=zscore"}


def slack(values):
    return 1e-8 * max(1, np.abs(values[np.isfinite(values)]).max(initial=0))


@pytest.mark.parametrize("measure", MEASURES, ids=lambda measure: measure.name)
@settings(max_examples=6)
@given(seed=st.integers(0, 2**32), shape=SHAPES)
def test_declared_properties(measure, seed, shape):
    n, p = shape
    if "neg_riem_dist" in measure.name:
        p += n  # with fewer features than rows, the second moments are singular
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(n, p))
    if "hsic=chun" in measure.name:
        signal += 4 * rng.random(size=(n, 1))  # it is undefined for columns that share nothing
    inputs = [
        abs(signal + noise * rng.normal(size=(n, p)) + 1) / np.sqrt(p) for noise in (0, 0.3, 1)
    ]
    # Copies, so that the engine cannot get a cell from its mirror image.
    table = similis.pairwise(inputs, [X.copy() for X in inputs], measure.name).values[0]
    if measure.name in NEVER_DEFINED:
        assert np.isnan(table).all()
        return
    assert np.isfinite(table[:2, :2]).all()
    tolerance = slack(table)

    low, high = measure.range
    assert low <= np.nanmin(table) <= np.nanmax(table) <= high
    if measure.symmetric:
        np.testing.assert_allclose(table, table.T, atol=tolerance)
    if measure.metric:
        assert measure.direction == "lower"
        assert np.abs(np.diag(table)).max() <= tolerance
        for i, j, k in itertools.permutations(range(3)):
            assert table[i, j] <= table[i, k] + table[k, j] + tolerance
    order = slice(None, None, -1 if "-reverse" in measure.name else 1)
    for invariance in measure.invariances:
        value = similis.compare(
            *[CHANGES[invariance](inputs[0], rng), inputs[1]][order], measure.name
        )
        assert value == pytest.approx(table[(0, 1)[order]], abs=tolerance), invariance


def with_a_unit_on(X):
    """No row is zero, so that cosines exist."""
    return X + np.eye(X.shape[1])[np.arange(len(X)) % X.shape[1]]


TYING = {
    "sparse": lambda Z: np.maximum(Z - 1.2, 0) + with_a_unit_on(0 * Z) * abs(Z),
    "counts": lambda Z: with_a_unit_on(abs(Z).round()),
    "integers": np.round,
    "binary": lambda Z: (Z > 0.3) * 1.0,
    "repeated": lambda Z: abs(Z)[np.arange(len(Z)) // 2],
}
TYING_SHAPES = [(34, 12), (16, 50)]


def related(make, shape):
    signal, noise = np.random.default_rng(1).normal(size=(2, *shape))
    return make(signal), make(signal + noise / 2)


def scores_of(X, Y, names):
    return similis.pairwise([X], [Y], names).values.ravel()


def differing(names, found, expected, tolerance=1e-8):
    agree = np.isclose(found, expected, rtol=tolerance, atol=tolerance, equal_nan=True)
    return [f"{names[i]}: {found[i]} for {expected[i]}" for i in np.flatnonzero(~agree)]


def ignoring(invariance):
    """The names whose score stays when the first input changes in this way."""
    return [m.name for m in MEASURES if invariance in m.invariances and "-reverse" not in m.name]


@pytest.mark.parametrize("shape", TYING_SHAPES, ids=str)
@pytest.mark.parametrize("kind", TYING)
@pytest.mark.parametrize("invariance", CHANGES)
def test_invariances_hold_where_values_tie(invariance, kind, shape):
    X, Y = related(TYING[kind], shape)
    names = ignoring(invariance)
    if invariance == "column order":  # by its definition, the first of equally good units predicts
        names = [name for name in names if not name.startswith("best_unit")]
    changed = CHANGES[invariance](X, np.random.default_rng(0))
    assert not differing(names, scores_of(changed, Y, names), scores_of(X, Y, names))


# Folds, batches, random probes and triangles go by position, and transposed rows are columns.
READS_POSITIONS = re.compile("cv=|batch=|probes=|entries=|prep=transpose")
# By their definitions, the lower index wins a tie for a place in a list.
PICKS_NEIGHBOURS = re.compile("knn|jaccard|rank_similarity|second_order|imd|sparse_hsic|imbalance")


@pytest.mark.parametrize("shape", TYING_SHAPES, ids=str)
@pytest.mark.parametrize("kind", ["continuous", *TYING])
def test_the_order_of_rows_does_not_matter(kind, shape):
    X, Y = related(TYING.get(kind, abs), shape)
    names = [name for name in NAMES if not READS_POSITIONS.search(name)]
    if kind != "continuous":
        names = [name for name in names if not PICKS_NEIGHBOURS.search(name)]
    order = np.random.default_rng(0).permutation(len(X))
    assert not differing(names, scores_of(X[order], Y[order], names), scores_of(X, Y, names))


@pytest.mark.parametrize("family", similis.families(), ids=lambda family: family.name)
def test_every_family_is_documented_and_has_examples(family):
    assert all([family.summary, family.formula, family.notes, family.examples])
    assert all(token.meaning for token in family.tokens)


# Those that both GitHub and latex2mathml typeset. Markdown would eat the backslash of \, or \{.
LATEX_COMMANDS = r"""
    \frac \sqrt \sum \lVert \rVert \lvert \rvert \langle \rangle \left \right \bar \hat \tilde
    \overline \top \ast \mathrm \text \min \max \cos \ln \cdot \circ \times \cap \cup \in \le
    \approx \propto \mapsto \ldots \qquad \alpha \varepsilon \lambda \mu \nu \rho \sigma \varphi
    \Gamma \Sigma
"""


@pytest.mark.parametrize("family", similis.families(), ids=lambda family: family.name)
def test_every_family_has_equations_in_plain_latex(family):
    assert family.equations
    for equation in family.equations:
        assert equation.latex
        assert equation.explanation
        assert equation.explanation.count("$") % 2 == 0
        for latex in [equation.latex, *equation.explanation.split("$")[1::2]]:
            assert set(re.findall(r"\\(?:[a-zA-Z]+|.)", latex)) <= set(LATEX_COMMANDS.split())
            assert latex.count("{") == latex.count("}")


HOSTILE = {
    "one row": lambda X: X[:1],
    "two rows": lambda X: X[:2],
    "one column": lambda X: X[:, :1],
    "zeros": np.zeros_like,
    "constant": lambda X: np.full_like(X, 0.1),
    "duplicated": lambda X: X[np.arange(len(X)) % 3],
    "huge": lambda X: X * 1e150,
    "tiny": lambda X: X * 1e-150,
    "subnormal": lambda X: X * 1e-315,
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_hostile_inputs_give_a_value_in_range_or_a_reason(kind):
    X, Y = (HOSTILE[kind](Z) for Z in np.random.default_rng(0).normal(size=(2, 14, 6)))
    scores = similis.pairwise([X], [X, Y], [measure.name for measure in MEASURES])
    assert np.isnan(scores.values).sum() == len(scores.undefined)
    for measure in MEASURES:
        low, high = measure.range
        values = scores[measure.name]
        assert (np.isnan(values) | ((low <= values) & (values <= high))).all(), measure.name
