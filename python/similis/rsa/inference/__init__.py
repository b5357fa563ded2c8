"""Evaluating model RDMs on subjects' RDMs."""

from similis.rsa.inference import (
    boot_testset,
    bootstrap,
    crossvalsets,
    evaluate,
    noise_ceiling,
    result,
)
from similis.rsa.inference._ceiling import pool_rdm
from similis.rsa.inference._permutation import ConditionTest, permutation_test
from similis.rsa.inference.boot_testset import (
    bootstrap_testset,
    bootstrap_testset_pattern,
    bootstrap_testset_rdm,
)
from similis.rsa.inference.bootstrap import (
    bootstrap_sample,
    bootstrap_sample_pattern,
    bootstrap_sample_rdm,
)
from similis.rsa.inference.crossvalsets import (
    sets_k_fold,
    sets_k_fold_pattern,
    sets_k_fold_rdm,
    sets_leave_one_out_pattern,
    sets_leave_one_out_rdm,
    sets_of_k_pattern,
    sets_of_k_rdm,
    sets_random,
)
from similis.rsa.inference.evaluate import (
    bootstrap_crossval,
    crossval,
    eval_bootstrap,
    eval_bootstrap_pattern,
    eval_bootstrap_rdm,
    eval_crossval,
    eval_dual_bootstrap,
    eval_dual_bootstrap_random,
    eval_fixed,
)
from similis.rsa.inference.noise_ceiling import boot_noise_ceiling, cv_noise_ceiling
from similis.rsa.inference.result import Result, load_results, result_from_dict

__all__ = [
    "ConditionTest",
    "Result",
    "boot_noise_ceiling",
    "boot_testset",
    "bootstrap",
    "bootstrap_crossval",
    "bootstrap_sample",
    "bootstrap_sample_pattern",
    "bootstrap_sample_rdm",
    "bootstrap_testset",
    "bootstrap_testset_pattern",
    "bootstrap_testset_rdm",
    "crossval",
    "crossvalsets",
    "cv_noise_ceiling",
    "eval_bootstrap",
    "eval_bootstrap_pattern",
    "eval_bootstrap_rdm",
    "eval_crossval",
    "eval_dual_bootstrap",
    "eval_dual_bootstrap_random",
    "eval_fixed",
    "evaluate",
    "load_results",
    "noise_ceiling",
    "permutation_test",
    "pool_rdm",
    "result",
    "result_from_dict",
    "sets_k_fold",
    "sets_k_fold_pattern",
    "sets_k_fold_rdm",
    "sets_leave_one_out_pattern",
    "sets_leave_one_out_rdm",
    "sets_of_k_pattern",
    "sets_of_k_rdm",
    "sets_random",
]
