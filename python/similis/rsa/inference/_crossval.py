"""Cross-validation over sets that the caller has made."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from similis import _core
from similis.results.remarks import Remark
from similis.rsa.inference._docstrings import inference_doc
from similis.rsa.inference._evaluate import with_fitters
from similis.rsa.inference._remarks import Plan, add_remarks
from similis.rsa.inference._result import Result
from similis.rsa.inference._sets import LEAST_CONDITIONS, Part, locate_sets
from similis.rsa.inference._training import Trainee, cut_sigma
from similis.rsa.inference.noise_ceiling import cv_noise_ceiling
from similis.rsa.model._fit import over_places
from similis.rsa.rdm._compare import compare
from similis.rsa.rdm._conditions import as_sigma, conditions_of
from similis.rsa.rdm._rdms import altered, as_rdms


@inference_doc
def crossval(
    models: Any,
    rdms: Any,
    train_set: Sequence[Any],
    test_set: Sequence[Any],
    ceil_set: Sequence[Any] | None = None,
    method: str = "cosine",
    fitter: Any = None,
    pattern_descriptor: str = "index",
    calc_noise_ceil: bool = True,
    *,
    sigma_k: Any = None,
    labels: str | bool | None = None,
) -> Result:
    """Fit the models on each of some training sets, and score them on its test set.

    Use it for the score of each fold, or for folds of your own. Folds are not independent, so there
    is no variance and no test. `eval_dual_bootstrap` has both.

    Args:
        {models}
        rdms: All the data, from which the sets were made.
        train_set, test_set, ceil_set: The three results of a function such as `sets_k_fold`.
        {method, fitter}
        pattern_descriptor: The descriptor of the conditions by which the sets were made.
        calc_noise_ceil: Whether to compute the noise ceiling, with `cv_noise_ceiling`.
        {sigma_k, labels}

    Returns:
        A `Result` whose `evaluations` are (1, models, folds). A fold with fewer than 3 conditions
        to test on is NaN.

    Raises:
        ValueError: The sets differ in number, or do not come from `rdms` by that descriptor. The
            conditions of a model are not the data's, or the method is unknown.

    Warns:
        ScoreWarning: The sets hold out neither subjects nor conditions, and a model is fitted.
        UndefinedWarning: A model has no score.

    Examples:
        {weighted_study}
        >>> sets = rsa.inference.sets_k_fold(data, k_rdm=3, k_pattern=2, seed=0)
        >>> rsa.inference.crossval(model, data, *sets).evaluations.shape
        (1, 1, 6)
    """
    data, fitted = as_rdms(rdms), with_fitters(models, fitter)
    name = _core.describe_method(method).name
    sigma = as_sigma(sigma_k, conditions_of(data, "the data", labels), method)
    folds = locate_sets(data, train_set, test_set, pattern_descriptor)
    trainees = [
        Trainee(model, own, data, method, pattern_descriptor, sigma, labels)
        for model, own in zip(fitted.listed, fitted.fitters, strict=True)
    ]
    least_trained = LEAST_CONDITIONS if fitted.fitted_names() else 0

    def scores_in(training: Part, test: Part) -> Any:
        if len(set(test.positions)) < LEAST_CONDITIONS or len(training.positions) < least_trained:
            return np.full(len(trainees), np.nan)
        predicted = over_places(
            np.stack([own.predict(*training) for own in trainees]), test.positions
        )
        models_rdms = altered(test.rdms, dissimilarities=predicted, rdm_descriptors={})
        return compare(
            models_rdms, test.rdms, method, cut_sigma(sigma, test.positions), labels=False
        ).mean(axis=1)

    scores = np.stack([scores_in(*fold) for fold in folds], axis=1)
    ceiling = (np.nan, np.nan)
    if calc_noise_ceil:
        ceiling = cv_noise_ceiling(
            data, ceil_set, test_set, method, pattern_descriptor, sigma_k=sigma_k
        )
    result = Result(fitted.listed, scores[None], name, "crossvalidation", ceiling, dof=0)
    result.n_rdm, result.n_pattern = data.n_rdm, data.n_cond
    k_rdm = 1 if any(a.shares_subjects(b) for a, b in folds) else 2
    k_pattern = 1 if any(set(a.positions) & set(b.positions) for a, b in folds) else 2
    add_remarks(
        result,
        Plan(_core.Over.nothing, data.n_rdm, k_rdm, k_pattern, fitted.fitted_names()),
        [],
        None,
    )
    if empty := np.isnan(scores).all(axis=0).sum():
        reason = f"{empty} of {len(folds)} folds have no score, as with too few conditions"
        result.undefined.append(Remark(name, "", "", reason))
    return result
