"""Module paths of release 0.1.0 that have moved since. Pickles and programs may still name them."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# For each old path, the modules that now hold its names.
_MOVED = {
    "_accumulator": ["run.accumulator"],
    "_arrays": ["inputs.labels", "inputs.representation"],
    "_details": ["results.details"],
    "_identify": ["catalog.identify"],
    "_inference": ["results.inference"],
    "_map": ["results.map"],
    "_representation": ["inputs.representation"],
    "_scores": ["results.scores"],
    "_warnings": ["results.warnings"],
    "_compare": ["run.compare"],
    "cli.output": ["present.terminal"],
    "io.pages": ["present.pages"],
    "report": ["present.report"],
    "catalog.user_functions": ["run.user_functions"],
    "grid": [],
    "grid.run": ["run.dispatch"],
    **{
        f"grid.{name}": [f"run.{name}"]
        for name in ("blocks", "checkpoint", "cluster", "dask_arrays", "job")
    },
    "io.blocks": ["inputs.pieces"],
    "plot": [],
    **{
        f"plot.{name}": [f"present.{name}"]
        for name in ("evaluation", "figures", "heat_map", "maps", "rdms")
    },
}


class _Forwarder:
    """Imports an old path as a module that has the names of the new ones."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, rest = name.partition(".")
        loader: Any = self
        is_moved = package == "similis" and rest in _MOVED
        return ModuleSpec(name, loader, is_package=True) if is_moved else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for new in _MOVED[module.__name__.partition(".")[2]]:
            names = vars(importlib.import_module(f"similis.{new}"))
            vars(module).update({k: v for k, v in names.items() if not k.startswith("__")})


def keep_importable() -> None:
    sys.meta_path.append(_Forwarder())
