"""Lends SciPy's BLAS and LAPACK to the core, which calls back here to set their threads."""

import functools
import importlib
from typing import Any

_threads_to_restore: list[int] = []


def routines() -> dict[str, Any]:
    """Those that SciPy exports to Cython."""
    modules = (importlib.import_module(f"scipy.linalg.cython_{n}") for n in ("blas", "lapack"))
    return {name: capsule for module in modules for name, capsule in module.__pyx_capi__.items()}


@functools.cache
def _libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


# Both may be repeated after a Ctrl-C has cut them short.
def hold_at_one_thread() -> None:
    if not _threads_to_restore:
        _threads_to_restore.extend([library.num_threads for library in _libraries()])
    for library in _libraries():
        library.set_num_threads(1)


def restore_threads() -> None:
    for library, threads in zip(_libraries(), _threads_to_restore, strict=False):
        library.set_num_threads(threads)
    _threads_to_restore.clear()
