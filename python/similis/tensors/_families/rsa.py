"""Representational similarity analysis."""

from similis.tensors._algebra.guards import either, root
from similis.tensors._algebra.inputs import Grid, Input
from similis.tensors._algebra.measure import Measure, Score
from similis.tensors._algebra.products import exact_cosine, log_units, products
from similis.tensors._algebra.ranks import RANK_CORRELATIONS, ranking
from similis.tensors._algebra.rdms import read_rdm
from similis.tensors._algebra.scoring import Scoring
from similis.tensors._tokens import Tokens

# Whitening by the covariance of the entries is double centring.
_CENTRINGS = {
    "cosine": "none",
    "pearson": "mean",
    "cosine_cov": "gretton",
    "corr_cov": "mean_and_gretton",
    "euclidean": "none",
}
_REASON = "it would decompose each n × n RDM; for squared Euclidean RDMs, bures is procrustes"


def rsa(tokens: Tokens) -> Measure:
    comparison = tokens.word("compare", (*_CENTRINGS, *RANK_CORRELATIONS), _REASON)
    return (_RsaByProducts if comparison in _CENTRINGS else _RsaByRanks)(tokens, comparison)


class _RsaByProducts(Measure):
    smooth = True

    def __init__(self, tokens: Tokens, comparison: str) -> None:
        self.rdm, self.centring = read_rdm(tokens), _CENTRINGS[comparison]
        self.is_distance = self.precise = comparison == "euclidean"

    def score_grid(self, grid: Grid) -> Score:
        lib, xp = grid.lib, grid.lib.xp
        found = grid.get(products, self.rdm, self.centring)
        if not self.is_distance:
            value, is_zero = found.cosine(lib)
            value = lib.clip(value, -1.0, 1.0)
            return Score(value, either(is_zero, found.undefined))
        x_log_unit, y_log_unit = log_units(grid, self.rdm)
        a = root(lib, found.xx / 2) * xp.exp(x_log_unit)
        b = root(lib, found.yy / 2) * xp.exp(y_log_unit)
        cosine = exact_cosine(grid, self.rdm, self.centring)
        return Score(Scoring("distance=euclidean").value(lib, cosine, a, b), found.undefined)


class _RsaByRanks(Measure):
    has_gradients = False
    precise = True

    def __init__(self, tokens: Tokens, comparison: str) -> None:
        self.rdm, self.comparison = read_rdm(tokens), comparison
        self.divides_by_count = comparison in ("rho_a", "tau_a")
        if self.divides_by_count:
            self.least_rows = 3

    def score_pair(self, x: Input, y: Input) -> Score:
        a, b = x.get(ranking, self.rdm), y.get(ranking, self.rdm)
        is_constant = False if self.divides_by_count else (a.distinct < 2) | (b.distinct < 2)
        undefined = either(is_constant, x.get(*self.rdm).undefined, y.get(*self.rdm).undefined)
        return Score(RANK_CORRELATIONS[self.comparison](x.lib, a, b), undefined)
