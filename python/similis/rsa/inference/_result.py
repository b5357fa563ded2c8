"""The outcome of an evaluation."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.remarks import Remark, summary_lines
from similis.rsa._descriptors import as_float64
from similis.rsa._stored import Saved
from similis.rsa.inference._docstrings import inference_doc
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
    """The scores of some models, with their uncertainty, the noise ceiling and tests.

    Every evaluation, such as `eval_fixed`, returns one. Print it for a table, or call `plot`. No
    p-value is corrected for the number of tests. Call the class yourself only to test scores that
    were computed elsewhere.

    Args:
        models: One model or a list of them.
        evaluations: Their scores, in the layout of the attribute. Further axes are averaged.
        method: The name of the comparison that gave the scores.
        cv_method: The name of the evaluation, such as "fixed" or "bootstrap". Under
            "crossvalidation", the last axis holds folds and not subjects.
        noise_ceiling: Its lower and upper bound.
        variances: The covariance of the mean scores, as `extract_variances` takes it. Without it,
            the t-tests are NaN.
        dof: The degrees of freedom of the t-tests.
        fitter: Only stored.
        n_rdm, n_pattern: How many subjects and conditions were resampled, to correct `variances`.

    Attributes:
        models, method, cv_method, dof: As above.
        evaluations: The scores. They are (draws, models) after a bootstrap, (1, models, subjects)
            after `eval_fixed`, (1, models, folds) after `crossval`, and (1, models, 1) after
            `eval_crossval`.
        noise_ceiling: The lower and the upper bound; (2, draws) if each draw has its own.
        model_var, diff_var: The variance of each model's mean, and of each difference of two.
        noise_ceil_var: The variance of each mean's difference from the two bounds, as (models, 2).
        n_rdm, n_pattern: The numbers of subjects and of conditions, if they are known.
        dropped: The number of draws without a score, as when they hold fewer than 3 conditions.
        undefined, cautions: Lists of `similis.Remark`, which say why a figure is NaN and where one
            misleads. A remark's `row` names its models, and is empty if it concerns all.

    Raises:
        ValueError: The shapes of the arguments disagree.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> rng = np.random.default_rng(0)
        >>> size, hue = rng.random((2, 190))  # two RDMs of 20 conditions
        >>> data = 2 * size + hue + rng.normal(size=(8, 190))  # 8 subjects
        >>> models = [rsa.model.ModelFixed("size", size), rsa.model.ModelFixed("hue", hue)]
        >>> result = rsa.inference.eval_fixed(models, data, method="corr")
        >>> print(result.summary())
        corr (higher is closer), fixed, dof = 7
        model     score       SEM    p zero  p ceiling
        size     0.5163    0.0279   1.7e-07       0.27
        hue      0.2473    0.0223   5.4e-06    1.5e-05
        noise ceiling: 0.4826 to 0.6274

        The same numbers, and more, as arrays:

        >>> result.get_means().round(2).tolist(), result.get_sem().round(2).tolist()
        ([0.52, 0.25], [0.03, 0.02])
        >>> result.get_model_var().round(4).tolist()
        [0.0008, 0.0005]
        >>> result.get_ci(0.95).round(2).tolist()
        [[0.45, 0.19], [0.58, 0.3]]
        >>> result.get_errorbars("ci")[0].round(2).tolist()
        [0.07, 0.05]
        >>> result.get_mean_ceiling().round(2).tolist(), result.get_noise_ceil().shape
        ([0.48, 0.63], (2,))
        >>> (result.test_zero() < 0.05).tolist(), (result.test_noise() < 0.05).tolist()
        ([True, True], [False, True])
        >>> bool(result.test_pairwise()[0, 1] < 0.05)
        True
        >>> pairwise, zero, noise = result.test_all("ranksum")

        To keep it:

        >>> result.save("result.hdf5")
        >>> result.to_dict()["method"]
        'corr'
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

    def __init__(self, *arguments: Any, **named: Any) -> None:
        """An evaluation of the core may come first instead, as in release 0.1.0."""
        is_of_core = isinstance(next(iter(arguments), named.get("found")), _core.Evaluation)
        fill: Any = self._take_evaluation if is_of_core else self._take_scores
        fill(*arguments, **named)

    functools.update_wrapper(__init__, _take_scores, assigned=())  # for the signature in `help`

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
        """The number of draws, or 1 if there was no bootstrap."""
        return len(self.evaluations)

    @property
    def variances(self) -> Array | None:
        """The covariance of the models' means and then the two bounds of the noise ceiling.

        It is made so that `model_var`, `diff_var` and `noise_ceil_var` follow from it with no
        further correction. It is None if the result has no variance.
        """
        if np.isnan(self.model_var).all():
            return None
        count = self.n_model
        apart = np.zeros((count + 2, count + 2))
        apart[np.triu_indices(count, 1)] = self.diff_var
        apart[:count, count:] = self.noise_ceil_var
        own = np.append(self.model_var, [0, 0])
        return np.asarray((own[:, None] + own - apart - apart.T) / 2)

    def get_model_var(self) -> Array:
        """Give the variance of each model's mean score.

        Returns:
            The squares of `get_sem`.
        """
        return self.model_var

    def get_means(self) -> Array:
        """Give the score of each model.

        Returns:
            Its mean over the subjects, the folds or the draws.
        """
        return self._means

    def get_sem(self) -> Array:
        """Give the standard error of each model's score.

        Returns:
            One for each model. It is NaN for one subject, or for folds, without a bootstrap.
        """
        return np.sqrt(self.model_var)

    def get_noise_ceil(self) -> Array:
        """Give the noise ceiling as it is stored.

        Returns:
            The lower and the upper bound; (2, draws) if each draw has its own.
        """
        return self.noise_ceiling

    def get_mean_ceiling(self) -> Array:
        """Give the noise ceiling as two numbers.

        Returns:
            The lower and the upper bound, as means over any draws.
        """
        if self.noise_ceiling.ndim == 1:
            return self.noise_ceiling[:2].copy()
        draws = np.ma.masked_invalid(self.noise_ceiling[:2].reshape(2, -1))
        return np.asarray(draws.mean(axis=1).filled(np.nan))

    def get_ci(self, ci_percent: float = 0.95, test_type: str = "t-test") -> Array:
        """Give a confidence interval for each model's score.

        Args:
            ci_percent: The level of confidence. Despite its name, it lies between 0 and 1.
            test_type: "t-test" for the mean plus or minus a multiple of its standard error, or
                "bootstrap" for the percentiles of the draws.

        Returns:
            The lower ends and the upper ends, as (2, models).

        Raises:
            ValueError: The level is not between 0 and 1, or the result has no such test.
        """
        self._check(test_type)
        reach = _core.interval_reach(ci_percent, self.dof) * self.get_sem()
        if test_type == "bootstrap":
            draws = score_table(self.evaluations)[:, :-2]
            ends = [(1 - ci_percent) / 2, (1 + ci_percent) / 2]
            return np.asarray(np.nanquantile(draws, ends, axis=0))
        return np.array([self._means - reach, self._means + reach])

    def get_errorbars(self, eb_type: str = "sem", test_type: str = "t-test") -> tuple[Array, Array]:
        """Give the lengths of error bars, as matplotlib's `yerr` takes them.

        Args:
            eb_type: "sem" for the standard error, "ci" for the 95% confidence interval, or such as
                "ci99" for another level.
            test_type: How an interval is found: "t-test" or "bootstrap", as in `get_ci`.

        Returns:
            How far each bar reaches below its mean, and how far above.

        Raises:
            ValueError: `eb_type` is none of these, or the result has no such test.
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
            kind = "of" if self.is_bootstrap else "without"
            raise ValueError(
                f"for a result {kind} a bootstrap, test_type must be {known}, not {test_type!r}"
            )

    @inference_doc
    def test_all(self, test_type: str = "t-test") -> tuple[Array, Array, Array]:
        """Give the p-values of all three tests.

        Args:
            {test_type}

        Returns:
            What `test_pairwise`, `test_zero` and `test_noise` return.

        Raises:
            ValueError: The result has no such test.
        """
        self._check(test_type)
        return self._tests[test_type]

    @inference_doc
    def test_pairwise(self, test_type: str = "t-test") -> Array:
        """Test whether the scores of each two models differ. The test is two-sided.

        Args:
            {test_type}

        Returns:
            The p-values, as models × models.

        Raises:
            ValueError: The result has no such test.
        """
        return self.test_all(test_type)[0]

    @inference_doc
    def test_zero(self, test_type: str = "t-test") -> Array:
        """Test whether each model scores above 0.

        The test is one-sided, except under "ranksum". It means nothing for a distance, such as
        euclidean, which is always above 0.

        Args:
            {test_type}

        Returns:
            A p-value for each model.

        Raises:
            ValueError: The result has no such test.
        """
        return self.test_all(test_type)[1]

    @inference_doc
    def test_noise(self, test_type: str = "t-test") -> Array:
        """Test whether each model's score differs from the lower bound of the noise ceiling.

        The test is two-sided, so a small p shows a poor fit only if the model is below that bound.
        Under "bootstrap" it is one-sided, and asks whether the model is below.

        Args:
            {test_type}

        Returns:
            A p-value for each model.

        Raises:
            ValueError: The result has no such test.
        """
        return self.test_all(test_type)[2]

    @inference_doc
    def summary(self, test_type: str = "t-test", *, remarks: bool = True) -> str:
        """Write the result as a table, which is also what printing it shows.

        Args:
            {test_type}
            remarks: Whether to add what is in `undefined` and `cautions`.

        Returns:
            A line for each model, with its score, its standard error and its p-values against 0
            and against the lower noise ceiling.

        Raises:
            ValueError: The result has no such test.
        """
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
        """Give the result as a dictionary.

        Returns:
            What `result_from_dict` takes, here and in rsatoolbox.
        """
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
        """Draw a bar for each model, with its standard error, the noise ceiling and the tests.

        `similis.rsa.vis.plot_model_comparison` draws the same figure with more choices.

        Args:
            path: A .png, .pdf, .svg or .jpg file to save the figure in.
            alpha: The level at which a t-test is marked.
            correction: For the number of tests: "bonferroni", "fdr" or "none".
            ax: Your own matplotlib Axes to draw into.

        Returns:
            The figure.

        Raises:
            ValueError: The suffix or the correction is unknown, or `alpha` is not between 0 and 1.

        Examples:
            >>> from similis.rsa.inference import eval_fixed
            >>> result = eval_fixed([1, 2, 3], [[1, 2, 4], [2, 2, 3], [1, 3, 3]])
            >>> figure = result.plot("bars.png")
        """
        from similis.present.evaluation import plot_result

        return plot_result(self, path, alpha, correction, ax)
