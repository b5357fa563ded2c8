"""Lends SciPy's BLAS and LAPACK to the core, which calls back here to set their threads."""

import ctypes
import functools
import importlib
import itertools
from collections.abc import Callable
from typing import Any

_threads_to_restore: list[int] = []
_OPENBLAS_SETTERS = [
    f"{prefix}openblas_set_num_threads{suffix}"
    for prefix, suffix in itertools.product(("", "scipy_"), ("", "64_", "_64"))
]


def routines() -> dict[str, Any]:
    """Those that SciPy exports to Cython."""
    modules = (importlib.import_module(f"scipy.linalg.cython_{n}") for n in ("blas", "lapack"))
    return {name: capsule for module in modules for name, capsule in module.__pyx_capi__.items()}


@functools.cache
def _libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _is_on_openmp(library: Any) -> bool:
    return bool(library.internal_api == "openblas" and library.threading_layer == "openmp")


def per_thread_functions() -> list[int]:
    """The addresses, or zeros, of MKL's setter and of OpenMP's getter and setter."""
    mkl = [library.dynlib for library in _libraries() if library.internal_api == "mkl"]
    openmp = [library.dynlib for library in _libraries() if _is_on_openmp(library)]
    wanted = {
        "MKL_Set_Num_Threads_Local": mkl,
        "omp_get_max_threads": openmp,
        "omp_set_num_threads": openmp,
    }
    return [
        ctypes.cast(getattr(found[0], name, 0) if found else 0, ctypes.c_void_p).value or 0
        for name, found in wanted.items()
    ]


def _setter(library: Any) -> Callable[[int], object]:
    """OpenBLAS's own. From 3.8, threadpoolctl's ignores every thread but the first to call it,
    whereas the call that ends a hold need not be in the thread that began it."""
    own = (getattr(library.dynlib, name, None) for name in _OPENBLAS_SETTERS)
    setter: Callable[[int], object] = (
        next(filter(None, own)) if library.internal_api == "openblas" else library.set_num_threads
    )
    return setter


@functools.cache
def _process_wide() -> list[tuple[Any, Callable[[int], object]]]:
    """The libraries that have one limit for all threads, and what sets it."""
    return [
        (library, _setter(library))
        for library in _libraries()
        if library.internal_api != "mkl" and not _is_on_openmp(library)
    ]


# Both may be repeated after a Ctrl-C has cut them short.
def hold_at_one_thread() -> None:
    if not _threads_to_restore:
        _threads_to_restore.extend([library.num_threads for library, _ in _process_wide()])
    for _, set_threads in _process_wide():
        set_threads(1)


def restore_threads() -> None:
    for (_, set_threads), threads in zip(_process_wide(), _threads_to_restore, strict=False):
        set_threads(threads)
    _threads_to_restore.clear()
