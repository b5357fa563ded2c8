"""A digest of what a user's function would compute, which is the same in every process."""

import dis
import functools
import hashlib
import importlib.util
import itertools
import site
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

_LIBRARIES = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
)
_RECORDING_METHODS = {"append", "extend", "add", "update", "setdefault"}
_STAGES = ("", "preprocessing/", "postprocessing/")
_PLAIN = (type(None), bool, int, float, complex, str, bytes, type(Ellipsis), range)


def _is_library_file(file: str) -> bool:
    return any(Path(file).is_relative_to(folder) for folder in _LIBRARIES)


def _is_library(module: str | None) -> bool:
    """A library's code is known by its name and version, and a user's by what it says."""
    package = (module or "").partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None)
    return package != "__main__" and (
        package in sys.stdlib_module_names or (file is not None and _is_library_file(file))
    )


def _version(module: str | None) -> str:
    return str(getattr(sys.modules.get((module or "").partition(".")[0]), "__version__", ""))


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)


def _own_records(steps: list[dis.Instruction]) -> set[str]:
    """The variables that the code itself changes, such as a count of calls or a cache."""
    names = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    for first, second, third in zip(steps, steps[1:], steps[2:], strict=False):
        is_recording = second.opname in ("LOAD_ATTR", "LOAD_METHOD") and (
            second.argval in _RECORDING_METHODS
        )
        is_storing = third.opname == "STORE_SUBSCR" or (third.opname, third.arg) == ("COPY", 2)
        if first.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and (is_recording or is_storing):
            names.add(first.argval)
    return names


def _imported_sources(steps: list[dis.Instruction]) -> Iterator[bytes]:
    """Of the user's modules that the code imports as it runs, which may not be loaded yet."""
    for name in (step.argval for step in steps if step.opname == "IMPORT_NAME"):
        package = name.partition(".")[0]
        spec = importlib.util.find_spec(package) if package not in ("", "__main__") else None
        if spec and spec.has_location and spec.origin and not _is_library_file(spec.origin):
            file = Path(spec.origin)
            files = sorted(file.parent.rglob("*.py")) if spec.submodule_search_locations else [file]
            yield from (path.read_bytes() for path in files)


def _reached(value: Any, names: list[str], depth: int = 3) -> Any:
    """Of a user's module, only the attributes that the code names."""
    if not isinstance(value, types.ModuleType) or _is_library(value.__name__) or depth == 0:
        return value
    return {n: _reached(vars(value)[n], names, depth - 1) for n in names if n in vars(value)}


def _function_parts(function: types.FunctionType) -> list[Any]:
    code = function.__code__
    steps = list(_instructions(code))
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    used = {name: cell.cell_contents for name, cell in cells.items() if cell != types.CellType()}
    parts: list[Any] = [function.__defaults__, function.__kwdefaults__]
    # `functools.wraps` copies `__module__`, so the code's own module is read from its globals.
    if _is_library(module := function.__globals__.get("__name__")):
        return [module, _version(module), code, *parts, used]
    loaded = (step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    used |= {name: function.__globals__[name] for name in loaded if name in function.__globals__}
    names = [step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")]
    records = _own_records(steps)
    read = {
        name: _reached(value, names)
        for name, value in used.items()
        if name not in records or isinstance(value, types.ModuleType)
    }
    return [code, *parts, read, vars(function), *_imported_sources(steps)]


def _class_parts(kind: type) -> list[Any]:
    if _is_library(kind.__module__):
        return [kind.__module__, _version(kind.__module__), kind.__qualname__]
    own = {
        name: value
        for name, value in vars(kind).items()
        if isinstance(value, types.FunctionType) or not name.startswith(("__", "_abc_"))
    }
    return [kind.__bases__, own]


def _parts(value: Any) -> list[Any]:
    """What the value consists of."""
    match value:
        case list() | tuple():
            return list(value)
        case dict():
            return list(itertools.chain.from_iterable(value.items()))
        case types.CodeType():
            return [value.co_code, value.co_consts, value.co_names, value.co_exceptiontable]
        case types.FunctionType():
            return _function_parts(value)
        case types.MethodType():
            return [value.__func__, value.__self__]
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case property():
            return [value.fget]
        case types.ModuleType():
            return [value.__name__, _version(value.__name__)]
        case type():
            return _class_parts(value)
        case np.ndarray() if not value.dtype.hasobject:
            content = hashlib.sha256(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
            return [value.shape, value.dtype.str, content.digest()]
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return [value.detach().cpu().double().numpy()]  # its pickle holds an address
    if wrapped := getattr(value, "__wrapped__", None):
        return [wrapped]
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:  # a lock or a file, say; each class refuses in its own way
        return [getattr(value, "__name__", None)]
    if isinstance(reduced, str):
        return [reduced]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def fingerprint(function: Any, registered: Mapping[str, Any]) -> str:
    """Of its code and all that it reaches: defaults, closures, globals, steps and other functions.

    A string stands also for what is `registered` under it. Files that it reads are not seen.
    """
    seen: dict[int, tuple[Any, bytes]] = {}  # holds each value, so that no id is used twice

    def digest(value: Any) -> bytes:
        if isinstance(value, _PLAIN):
            ids = [stage + value for stage in _STAGES] if isinstance(value, str) else []
            named = [registered[i] for i in ids if i in registered]
            return hashlib.sha256(repr(value).encode() + b"".join(map(digest, named))).digest()
        if id(value) not in seen:
            seen[id(value)] = value, b"itself"
            is_set = isinstance(value, set | frozenset)
            parts = sorted(map(digest, value)) if is_set else map(digest, _parts(value))
            content = type(value).__qualname__.encode() + b"".join(parts)
            seen[id(value)] = value, hashlib.sha256(content).digest()
        return seen[id(value)][1]

    return digest(function).hex()
