"""Evaluating model RDMs on subjects' RDMs."""

from similis.rsa.inference._ceiling import boot_noise_ceiling, pool_rdm
from similis.rsa.inference._evaluate import (
    bootstrap_crossval,
    eval_bootstrap,
    eval_bootstrap_pattern,
    eval_bootstrap_rdm,
    eval_crossval,
    eval_dual_bootstrap,
    eval_fixed,
)
from similis.rsa.inference._permutation import ConditionTest, permutation_test
from similis.rsa.inference._result import Result

__all__ = [
    "ConditionTest",
    "Result",
    "boot_noise_ceiling",
    "bootstrap_crossval",
    "eval_bootstrap",
    "eval_bootstrap_pattern",
    "eval_bootstrap_rdm",
    "eval_crossval",
    "eval_dual_bootstrap",
    "eval_fixed",
    "permutation_test",
    "pool_rdm",
]
