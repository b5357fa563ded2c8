"""Hostile shapes, values and text give a right value, a reason or a clear error."""

import contextlib

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import similis
from test_properties import NAMES as VARIANTS
from test_properties import TYING, differing, ignoring, related, scores_of

pytestmark = pytest.mark.filterwarnings(
    "ignore::similis.ScoreWarning", "ignore::similis.InputWarning"
)
NAMES = [name for f in similis.families() if not f.needs for name in f.examples]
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
def pairs(draw, spoilers=tuple(SPOILERS)):
    rows = draw(st.sampled_from([1, 2, 3, 4, 5, 11, 12, 17]))
    rng = np.random.default_rng(draw(st.integers(0, 9)))
    return [
        SPOILERS[draw(st.sampled_from(spoilers))](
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


@settings(max_examples=150)
@given(
    pairs([kind for kind in SPOILERS if kind not in ("huge", "tiny", "offset")]),
    st.sampled_from([1e150, 1e-150]),
)
def test_a_degenerate_input_has_the_same_score_or_none_at_any_scale(pair, scale):
    X, Y = pair
    names = [d.name for d in DESCRIPTIONS if "scale" in d.invariances and "-reverse" not in d.name]
    assert not differing(names, scores_of(X * scale, Y, names), scores_of(X, Y, names))


ORDINARY = {
    "tall": related(lambda Z: Z + 1, (40, 7)),
    "wide": related(lambda Z: Z + 1, (14, 30)),
    "sparse": related(TYING["sparse"], (30, 12)),
    "counts": related(TYING["counts"], (30, 12)),
}
each_ordinary_pair = pytest.mark.parametrize(("X", "Y"), ORDINARY.values(), ids=ORDINARY)


@each_ordinary_pair
@pytest.mark.parametrize("scale", [1e150, 1e-150])
def test_a_measure_that_ignores_scale_ignores_any(X, Y, scale):
    names = ignoring("scale")
    assert not differing(names, scores_of(X * scale, Y, names), scores_of(X, Y, names))


@each_ordinary_pair
@pytest.mark.parametrize("scale", [1e150, 1e-150, 1e70, 1e-70])
def test_a_score_that_grows_as_a_power_of_the_scale_does_so_while_float64_holds_it(X, Y, scale):
    plain, less, more = (scores_of(X * c, Y * c, VARIANTS) for c in (1, 1 / 64, 64))
    found = scores_of(X * scale, Y * scale, VARIANTS)
    checked = 0
    for power in (0, 1, 2, 4):
        if power * abs(np.log10(scale)) > 300:
            continue
        follows = abs(plain) > 1e-6
        for values, factor in ((less, 64.0**-power), (more, 64.0**power)):
            follows &= np.isclose(values / factor, plain, rtol=1e-12, atol=0)
        names = np.array(VARIANTS)[follows]
        assert not differing(names, found[follows] / scale**power, plain[follows]), power
        checked += len(names)
    assert checked > len(VARIANTS) / 2


@each_ordinary_pair
@pytest.mark.parametrize("scale", [1e150, 1e-150])
def test_scale_alone_leaves_no_score_undefined(X, Y, scale):
    X, Y = abs(X), abs(Y)  # Poisson rates must be positive
    plain, more, found = (scores_of(X * c, Y * c, VARIANTS) for c in (1, 64, scale))
    overflows = (abs(more) > 64**3 * abs(plain)) & (scale > 1)
    lost = np.array(VARIANTS)[np.isnan(found) & ~np.isnan(plain) & ~overflows]
    # A fixed penalty shrinks all predicted rows to the mean, and their correlations then tie.
    assert set(lost) <= ({"ridge-rdm_kendall"} if scale < 1 else set())


def test_the_poisson_rdm_of_tiny_counts_is_the_squared_euclidean_one():
    X, Y = ORDINARY["counts"]
    assert similis.compare(
        X * 1e-150, Y * 1e-12, "rsa-rdm=poisson-compare=pearson"
    ) == pytest.approx(
        similis.compare(X, Y, "rsa-rdm=squared_euclidean-compare=pearson"), abs=1e-10
    )


@each_ordinary_pair
def test_a_measure_that_ignores_translation_ignores_a_large_one(X, Y):
    names = ignoring("translation")
    shifted = X + 1e9
    assert not differing(names, scores_of(shifted, Y, names), scores_of(shifted - 1e9, Y, names))


@each_ordinary_pair
def test_duplicated_columns_are_a_rotation_of_longer_ones(X, Y):
    names = ignoring("rotation")
    longer = np.hstack([X * np.sqrt(2), 0 * X])
    assert not differing(names, scores_of(np.hstack([X, X]), Y, names), scores_of(longer, Y, names))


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
