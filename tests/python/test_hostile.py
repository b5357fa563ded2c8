"""Hostile shapes, values and text give a right value, a reason or a clear error."""

import contextlib

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import similis

pytestmark = pytest.mark.filterwarnings(
    "ignore::similis.ScoreWarning", "ignore::similis.InputWarning"
)
NAMES = [name for family in similis.families() for name in family.examples]
DESCRIPTIONS = [similis.describe(name) for name in NAMES]
SPOILERS = {
    "plain": lambda X: X,
    "constant": lambda X: X * 0 + 0.1,
    "zero": lambda X: X * 0,
    "duplicated rows": lambda X: X[np.arange(len(X)) // 2],
    "duplicated columns": lambda X: X[:, np.arange(X.shape[1]) // 2],
    "one outlier": lambda X: X * (np.arange(X.size).reshape(X.shape) == 0),
    "binary": lambda X: (X > 0) * 1.0,
    "huge": lambda X: X * 1e150,
    "tiny": lambda X: X * 1e-150,
    "offset": lambda X: X + 1e9,
}


@st.composite
def pairs(draw):
    rows = draw(st.sampled_from([1, 2, 3, 4, 5, 11, 12, 17]))
    rng = np.random.default_rng(draw(st.integers(0, 9)))
    return [
        SPOILERS[draw(st.sampled_from(list(SPOILERS)))](
            rng.normal(size=(rows, draw(st.sampled_from([1, 2, 5, 40]))))
        )
        for _ in "XY"
    ]


def strided(X):
    return np.asfortranarray(X[::-1].repeat(2, axis=1))[::-1, ::2]


@settings(max_examples=300)
@given(pairs())
def test_each_score_is_in_range_or_has_a_reason_whatever_the_layout(pair):
    scores = similis.pairwise(pair, None, NAMES)
    np.testing.assert_array_equal(
        similis.pairwise(list(map(strided, pair)), None, NAMES).values, scores.values
    )
    assert len(scores.undefined) == np.isnan(scores.values).sum()
    for description, values in zip(DESCRIPTIONS, scores.values, strict=True):
        low, high = description.range
        assert not (np.isinf(values) | (values < low - 1e-12) | (values > high + 1e-12)).any(), (
            description.name
        )


@settings(max_examples=60)
@given(pairs())
def test_each_test_and_interval_is_sound_or_has_a_reason(pair):
    scores = similis.pairwise(pair[:1], pair[1:], NAMES, permutations=3)
    assert not ((scores.p_values <= 0) | (scores.p_values > 1)).any()
    assert np.isnan(scores.p_values[np.isnan(scores.values)]).all()
    if len(pair[0]) >= 5:
        found = similis.interval(*pair, resamples=5)
        assert not found.low > found.score
        assert not found.high < found.score


@pytest.mark.parametrize("shape", [(0, 3), (4, 0), (0, 0), (0, 2, 2)])
def test_an_empty_input_is_named(shape):
    for name in NAMES:
        with pytest.raises(ValueError, match="input 'X' is empty"):
            similis.compare(np.zeros(shape), np.zeros(shape), name)


@contextlib.contextmanager
def refused_in_words():
    """A reader's own slip, such as an IndexError, would also reach the user as a ValueError."""
    try:
        yield
    except ValueError as error:
        if error.__cause__ is not None and not isinstance(error.__cause__, ValueError):
            raise


@settings(max_examples=600, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(
            ["1", "0", "2.5", "x", "id", "nan", ",", ",", ";", "\t", " ", '"', "\n", "\n", "\r\n"]
        ),
        max_size=25,
    )
)
def test_any_text_is_a_table_or_is_refused_in_words(tmp_path, pieces):
    (tmp_path / "t.csv").write_text("".join(pieces))
    with refused_in_words():
        assert similis.rsa.rdm.load_rdm(tmp_path / "t.csv").n_rdm > 0
    with refused_in_words():
        (values,) = similis.load(tmp_path / "t.csv").values()
        assert values.size > 0
        assert len(getattr(values, "samples", None) or values) == len(values)
