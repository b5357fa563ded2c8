"""The outcome of an evaluation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.remarks import Remark, summary_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from similis.io.files import PathLike

Array = NDArray[np.float64]


class Result:
    """Models' scores with their uncertainty. No test is corrected for the number of tests.

    Attributes:
        evaluations: (draws, models) after a bootstrap, and otherwise (1, models, subjects).
        noise_ceiling: The lower and the upper; (2, draws) if they were resampled.
        model_var, diff_var: The variance of each mean, and of each difference of two.
        noise_ceil_var: Of each mean's difference from the lower and the upper ceiling.
        dropped: The draws without a value, as when they hold fewer than 3 distinct conditions.
        undefined, cautions: Why a figure is NaN, and where one misleads; a remark for each cause.
            Its `row` names the models that it concerns, and is empty if it concerns all.
    """

    def __init__(
        self, found: _core.Evaluation, models: list[Any], method: str, cv_method: str
    ) -> None:
        self.models, self.n_model, self.method, self.cv_method = (
            models,
            len(models),
            method,
            cv_method,
        )
        self.is_bootstrap = "bootstrap" in cv_method
        self.evaluations = found.scores() if self.is_bootstrap else found.scores().T[None]
        ceilings = found.ceilings()
        self.noise_ceiling = ceilings[0] if len(ceilings) == 1 else ceilings.T
        self.dof, self.dropped = int(found.degrees_of_freedom), found.dropped
        self.model_var, self.diff_var = found.variances(), found.pair_variances()
        self.noise_ceil_var = found.ceiling_variances()
        self._means = found.means()
        kinds = {
            "t-test": found.t_tests,
            "bootstrap" if self.is_bootstrap else "ranksum": found.other_tests,
        }
        self._tests = {kind: (t.pairwise(), t.zero(), t.noise()) for kind, t in kinds.items()}
        self.undefined: list[Remark] = []
        self.cautions: list[Remark] = []

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An older pickle has no remarks."""
        self.__dict__.update({"undefined": [], "cautions": []} | state)

    def get_means(self) -> Array:
        return self._means

    def get_sem(self) -> Array:
        """NaN if there is one subject, or folds without a bootstrap."""
        return np.sqrt(self.model_var)

    def get_noise_ceil(self) -> Array:
        return self.noise_ceiling

    def get_mean_ceiling(self) -> Array:
        """The lower and the upper, as means over any draws."""
        if self.noise_ceiling.ndim == 1:
            return self.noise_ceiling.copy()
        draws = np.ma.masked_invalid(self.noise_ceiling)
        return np.asarray(draws.mean(axis=1).filled(np.nan))

    def get_ci(self, ci_percent: float = 0.95, test_type: str = "t-test") -> Array:
        """The lower and upper ends, (2, models), at a level between 0 and 1."""
        self._check(test_type)
        reach = _core.interval_reach(ci_percent, self.dof) * self.get_sem()
        if test_type == "bootstrap":
            return np.asarray(
                np.nanquantile(
                    self.evaluations, [(1 - ci_percent) / 2, (1 + ci_percent) / 2], axis=0
                )
            )
        return np.array([self._means - reach, self._means + reach])

    def _check(self, test_type: str) -> None:
        if test_type not in self._tests:
            known = " or ".join(map(repr, self._tests))
            raise ValueError(f"after {self.cv_method}, test_type is {known}, not {test_type!r}")

    def test_all(self, test_type: str = "t-test") -> tuple[Array, Array, Array]:
        """The p-values of the three tests below. "ranksum" is Wilcoxon's signed-rank test."""
        self._check(test_type)
        return self._tests[test_type]

    def test_pairwise(self, test_type: str = "t-test") -> Array:
        """Between each two models; two-sided."""
        return self.test_all(test_type)[0]

    def test_zero(self, test_type: str = "t-test") -> Array:
        """Whether each model scores above 0; one-sided, except under "ranksum"."""
        return self.test_all(test_type)[1]

    def test_noise(self, test_type: str = "t-test") -> Array:
        """Against the lower ceiling; two-sided, except under "bootstrap"."""
        return self.test_all(test_type)[2]

    def summary(self, test_type: str = "t-test", *, remarks: bool = True) -> str:
        _, zero, noise = self.test_all(test_type)
        direction = _core.describe_method(self.method).direction
        names = [str(model.name) for model in self.models]
        width = max(map(len, [*names, "model"]))
        columns = zip(names, self._means, self.get_sem(), zero, noise, strict=True)
        lower, upper = self.get_mean_ceiling()
        lines = [
            f"{self.method} ({direction} is closer), {self.cv_method}, dof = {self.dof}",
            f"{'model':{width}}  {'score':>8}  {'SEM':>8}  {'p zero':>8}  {'p ceiling':>9}",
            *(f"{n:{width}}  {m:8.4f}  {s:8.4f}  {z:8.2g}  {c:9.2g}" for n, m, s, z, c in columns),
            f"noise ceiling: {lower:.4f} to {upper:.4f}",
        ]
        if remarks:
            every = len(self.undefined) + len(self.cautions)
            found = summary_lines(self.undefined, self.cautions, every)
            lines += [f"{heading}: {line}" for heading, line in found]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()

    def plot(
        self,
        path: PathLike | None = None,
        *,
        alpha: float = 0.05,
        correction: str = "bonferroni",
        ax: Any = None,
    ) -> Figure:
        """Bars with standard errors, the ceiling, and the tests that pass at the level `alpha`.

        `correction` may also be "fdr" or "none". `vis.plot_model_comparison` has more choices.
        """
        from similis.present.evaluation import plot_result

        return plot_result(self, path, alpha, correction, ax)
