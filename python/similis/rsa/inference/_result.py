"""The outcome of an evaluation."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.remarks import Remark, summary_lines
from similis.rsa._descriptors import as_float64
from similis.rsa._stored import Saved
from similis.rsa.inference._statistics import extract_variances, score_table, tests_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from similis.io.files import PathLike

Array = NDArray[np.float64]


# What a saved result holds beside rsatoolbox's fields, so that it opens exactly as it was.
_OWN_FIELDS = ("model_var", "diff_var", "noise_ceil_var", "dropped", "n_rdm", "n_pattern")
_REMARKS = ("undefined", "cautions")
_TESTS = ("pairwise", "zero", "noise")


class Result(Saved):
    """Models' scores with their uncertainty. No test is corrected for the number of tests.

    The evaluations return one. For scores that were computed elsewhere, call
    `Result(models, evaluations, method, cv_method, noise_ceiling, variances=None, dof=1,
    fitter=None, n_rdm=None, n_pattern=None)`; `extract_variances` has the layout of `variances`.

    Attributes:
        evaluations: (draws, models) after a bootstrap, and otherwise (1, models, subjects), or
            (1, models, folds) after `crossval`.
        noise_ceiling: The lower and the upper; (2, draws) if they were resampled.
        model_var, diff_var: The variance of each mean, and of each difference of two.
        noise_ceil_var: Of each mean's difference from the lower and the upper ceiling.
        n_rdm, n_pattern: The numbers of subjects and of conditions, if they are known.
        dropped: The draws without a value, as when they hold fewer than 3 distinct conditions.
        undefined, cautions: Why a figure is NaN, and where one misleads; a remark for each cause.
            Its `row` names the models that it concerns, and is empty if it concerns all.

    Examples:
        >>> from similis import rsa
        >>> model = rsa.model.ModelFixed("size", [1, 2, 3])
        >>> scores = [[[0.4, 0.6]]]
        >>> result = rsa.inference.Result(model, scores, "corr", "fixed", [0.7, 0.8], [0.01])
        >>> result.get_means().tolist(), result.get_errorbars()[0].tolist()
        ([0.5], [0.1])
    """

    evaluations: Array
    noise_ceiling: Array
    model_var: Array
    diff_var: Array
    noise_ceil_var: Array
    is_bootstrap: bool
    fitter: Any = None
    n_rdm: int | None = None
    n_pattern: int | None = None

    def __init__(self, *arguments: Any, **named: Any) -> None:
        first = next(iter(arguments), named.get("found"))
        fill: Any = (
            self._take_evaluation if isinstance(first, _core.Evaluation) else self._take_scores
        )
        fill(*arguments, **named)

    def _take_scores(
        self,
        models: Any,
        evaluations: Any,
        method: str,
        cv_method: str,
        noise_ceiling: Any,
        variances: Any = None,
        dof: int = 1,
        fitter: Any = None,
        n_rdm: int | None = None,
        n_pattern: int | None = None,
    ) -> None:
        listed = [models] if hasattr(models, "predict") else list(models)
        scores, ceilings = (
            as_float64(evaluations, "evaluations"),
            as_float64(noise_ceiling, "noise_ceiling"),
        )
        table = score_table(scores, ceilings, are_folds=cv_method == "crossvalidation")
        if scores.shape[1] != len(listed):
            raise ValueError(
                f"there are {len(listed)} models, but evaluations of {scores.shape[1]}"
            )
        spread = np.full(len(listed), np.nan) if variances is None else np.atleast_1d(variances)
        contrasts = extract_variances(spread, spread.shape[-1] > len(listed), n_rdm, n_pattern)
        is_bootstrap = len(scores) > 1
        self._take_evaluation(
            tests_of(table, is_bootstrap, contrasts, dof), listed, method, cv_method, is_bootstrap
        )
        self.evaluations, self.noise_ceiling = scores, ceilings
        self.fitter, self.n_rdm, self.n_pattern = fitter, n_rdm, n_pattern

    def _take_evaluation(
        self,
        found: _core.Evaluation,
        models: list[Any],
        method: str,
        cv_method: str,
        is_bootstrap: bool | None = None,
    ) -> None:
        self.models, self.n_model, self.method, self.cv_method = (
            models,
            len(models),
            method,
            cv_method,
        )
        self.is_bootstrap = "bootstrap" in cv_method if is_bootstrap is None else is_bootstrap
        self.evaluations = found.scores() if self.is_bootstrap else found.scores().T[None]
        ceilings = found.ceilings()
        self.noise_ceiling = ceilings[0] if len(ceilings) == 1 else ceilings.T
        dof = found.degrees_of_freedom
        self.dof, self.dropped = int(dof) if dof.is_integer() else dof, found.dropped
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

    @property
    def n_bootstraps(self) -> int:
        return len(self.evaluations)

    @property
    def variances(self) -> Array | None:
        """A covariance of the models' means and then the two ceilings, which gives `model_var`,
        `diff_var` and `noise_ceil_var` as it is. None if there is no variance."""
        if np.isnan(self.model_var).all():
            return None
        count = self.n_model
        apart = np.zeros((count + 2, count + 2))
        apart[np.triu_indices(count, 1)] = self.diff_var
        apart[:count, count:] = self.noise_ceil_var
        own = np.append(self.model_var, [0, 0])
        return np.asarray((own[:, None] + own - apart - apart.T) / 2)

    def get_model_var(self) -> Array:
        """The variance of each model's mean."""
        return self.model_var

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
            return self.noise_ceiling[:2].copy()
        draws = np.ma.masked_invalid(self.noise_ceiling[:2].reshape(2, -1))
        return np.asarray(draws.mean(axis=1).filled(np.nan))

    def get_ci(self, ci_percent: float = 0.95, test_type: str = "t-test") -> Array:
        """The lower and upper ends, (2, models), at a level between 0 and 1."""
        self._check(test_type)
        reach = _core.interval_reach(ci_percent, self.dof) * self.get_sem()
        if test_type == "bootstrap":
            draws = score_table(self.evaluations)[:, :-2]
            ends = [(1 - ci_percent) / 2, (1 + ci_percent) / 2]
            return np.asarray(np.nanquantile(draws, ends, axis=0))
        return np.array([self._means - reach, self._means + reach])

    def get_errorbars(self, eb_type: str = "sem", test_type: str = "t-test") -> tuple[Array, Array]:
        """How far each bar reaches below and above its mean.

        `eb_type` is "sem", "ci" for 95%, or an interval of another level, such as "ci99".
        """
        kind = eb_type.lower()
        if kind == "sem":
            return self.get_sem(), self.get_sem()
        if not re.fullmatch(r"ci\s*(\d+\.?\d*)?", kind):
            raise ValueError(f"eb_type must be 'sem', 'ci' or such as 'ci99', not {eb_type!r}")
        lower, upper = self.get_ci(float(kind[2:].strip() or 95) / 100, test_type)
        return self._means - lower, upper - self._means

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
        title = self.method
        with contextlib.suppress(ValueError):  # scores from elsewhere may have any method
            title += f" ({_core.describe_method(self.method).direction} is closer)"
        names = [str(model.name) for model in self.models]
        width = max(map(len, [*names, "model"]))
        columns = zip(names, self._means, self.get_sem(), zero, noise, strict=True)
        lower, upper = self.get_mean_ceiling()
        lines = [
            f"{title}, {self.cv_method}, dof = {self.dof}",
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

    def to_dict(self) -> dict[str, Any]:
        """What `result_from_dict` takes, here and in rsatoolbox."""
        own = {field: getattr(self, field) for field in _OWN_FIELDS}
        own["means"] = self._means
        own["tests"] = {kind: dict(zip(_TESTS, p, strict=True)) for kind, p in self._tests.items()}
        for field in _REMARKS:
            own[field] = {str(k): remark._asdict() for k, remark in enumerate(getattr(self, field))}
        return {
            "models": {f"model_{k}": model.to_dict() for k, model in enumerate(self.models)},
            "evaluations": self.evaluations,
            "method": self.method,
            "cv_method": self.cv_method,
            "noise_ceiling": self.noise_ceiling,
            "variances": self.variances,
            "dof": self.dof,
            "n_rdm": None,  # the variances already allow for these two counts
            "n_pattern": None,
            "similis": own,
        }

    def _restore(self, own: Mapping[str, Any]) -> None:
        """The inverse of the entry "similis" of `to_dict`."""
        vars(self).update({field: own[field] for field in _OWN_FIELDS}, _means=own["means"])
        self._tests = {
            kind: (tests["pairwise"], tests["zero"], tests["noise"])
            for kind, tests in sorted(own["tests"].items(), reverse=True)
        }
        for field in _REMARKS:
            remarks = own[field].values() if isinstance(own[field], Mapping) else own[field]
            setattr(self, field, [Remark(**remark) for remark in remarks])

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
