"""Text that the docstrings of the evaluations share."""

from similis.rsa._docstrings import filling
from similis.rsa.model._docstrings import COMMON_TEXTS

_TEXTS = {
    "models": """
models: One model or a list of them. `RDMs`, or an array of vectors, give a fixed model for
    each RDM.""",
    "data": "data: An RDM for each subject: `RDMs`, or an array with a vector in each row.",
    "rdms": "rdms: An RDM for each subject: `RDMs`, or an array with a vector in each row.",
    "theta": """
theta: The parameters of the model, or a list with those of each. Nothing is fitted here: None
    stands for a model's default. They must not have been fitted to these data.""",
    "fitter": """
fitter: The function that fits the parameters, or a list with one for each model. By default,
    each model's `default_fitter`.""",
    "N": "N: The number of bootstrap draws.",
    "folds": """
k_pattern, k_rdm: Into how many folds the conditions and the subjects are split; 1 is no split.
    A model is scored on each fold after a fit to the others.""",
    "n_cv": "n_cv: How often the random split is repeated. The scores are averaged over these.",
    "pattern_descriptor": """
pattern_descriptor: The name of a descriptor of the conditions. Those with the same value stay
    together in every draw and fold. By default each is on its own.""",
    "rdm_descriptor": """
rdm_descriptor: Which subject each RDM belongs to, if some have several. It is the name of a
    descriptor, a field of its values ("name:2" is BE in ``hIT | BE | Session: 1``), or a
    list of labels. By default each RDM is a subject.""",
    "plain_rdm_descriptor": """
rdm_descriptor: The name of a descriptor of the RDMs, such as "subject". Those with the same
    value stay together. By default each is on its own.""",
    "boot_noise_ceil": """
boot_noise_ceil: Whether each draw has its own noise ceiling, or all share that of the data.""",
    "boot_type": """
boot_type: What is resampled: "rdm" for subjects, "pattern" for conditions, or "both".""",
    "use_correction": """
use_correction: Take out of the variance what the random splits have added to it. That needs an
    `n_cv` of 2 or more.""",
    "labels": """
labels: The descriptor by which the models' conditions are matched with the data's, or False to
    pair them by position. By default, the first in which they have labels in common.""",
    "extras": """
extras: Further keywords. `seed` (0 by default) decides any draws and folds. `sigma_k`,
    `labels`, `drop_missing` and `threads` mean what they do in `similis.rsa.rdm.compare`.
    `progress` is True for a bar, or a function that gets the share done. A `verbose` above 0
    draws the bar too. For a bootstrap, `subject_draws` and `condition_draws` replace the
    random draws, with a row of positions for each.""",
    "seed": "seed: Of the random numbers. By default it comes from NumPy's global state.",
    "random": """
random: Whether to shuffle before splitting, or to take the descriptor's sorted values in order.""",
    "test_type": """
test_type: "t-test", or the result's other test. After a bootstrap that is "bootstrap", which
    counts draws. Otherwise it is "ranksum", Wilcoxon's signed-rank test over subjects.""",
    "evaluations": """
evaluations: The scores, as draws × models, or as 1 × models × subjects. Further axes are
    averaged.""",
    "by_subject": "evaluations: The scores, as draws × models × subjects. The draws are averaged.",
    "dof": "dof: The degrees of freedom, such as the number of subjects less 1.",
    "result": "A `Result`, with the score of each model in each draw, the noise ceiling and tests.",
    "sets": """
Three lists with an entry for each fold: the training sets, the test sets, and the sets for the
noise ceiling, which have the training subjects on the test conditions. Each entry is a pair
of `RDMs` and the values of the pattern descriptor that they have.""",
    "pattern_sets": """
The training sets, the test sets, and None, since no subject is held out for the noise ceiling.
Each list has a pair for each fold: `RDMs`, and the values of the descriptor that they have.""",
    "invalid": """
ValueError: The conditions of a model are not the data's, a descriptor does not exist, or the
    method or another argument is invalid.
TypeError: There is no such keyword.""",
    "one_subject": "ValueError: Subjects are to be resampled, but there is only one.",
    "whole_rdms": """
ValueError: Conditions are to be resampled under a Bures or Riemannian method, or with a matrix
    as `sigma_k`.""",
    "small_folds": """
ValueError: There are fewer subjects than their folds, or fewer than 3 conditions to a fold.""",
    "warns": """
ScoreWarning: A model is scored on the data that it was fitted to, or a descriptor suggests
    that some RDMs are of the same subject.
UndefinedWarning: A model has no score under this method.""",
    "fixed_study": """
>>> import numpy as np
>>> from similis import rsa
>>> rng = np.random.default_rng(0)
>>> size = rng.random(190)  # an RDM of 20 conditions
>>> data = size + rng.normal(0, 0.5, (8, 190))  # 8 subjects
>>> model = rsa.model.ModelFixed("size", size)""",
    "weighted_study": """
>>> import numpy as np
>>> from similis import rsa
>>> rng = np.random.default_rng(0)
>>> size, hue = rng.random((2, 190))  # two RDMs of 20 conditions
>>> data = size + rng.normal(0, 0.5, (8, 190))  # 8 subjects
>>> model = rsa.model.ModelWeighted("both", [size, hue])""",
}

inference_doc = filling(COMMON_TEXTS | _TEXTS)
