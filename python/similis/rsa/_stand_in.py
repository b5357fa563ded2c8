"""Answering `import rsatoolbox` with `similis.rsa`."""

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_OURS, _THEIRS = "similis.rsa", "rsatoolbox"


def _alias_loaded_modules() -> None:
    """All at once: importing the module `rdm.compare` by itself would hide the function."""
    for name, module in list(sys.modules.items()):
        if f"{name}.".startswith(f"{_OURS}."):
            sys.modules[_THEIRS + name.removeprefix(_OURS)] = module


class _StandIn:
    """Imports a path of rsatoolbox as the very module that has its place here."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != _THEIRS:
            return None
        if importlib.util.find_spec(_OURS + name.removeprefix(_THEIRS)) is None:
            raise ModuleNotFoundError(
                f"similis.rsa stands in, and does not offer {name}", name=name
            )
        loader: Any = self
        return ModuleSpec(name, loader)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        importlib.import_module(_OURS + module.__name__.removeprefix(_THEIRS))
        _alias_loaded_modules()


def replace_rsatoolbox() -> None:
    """Make every later import of rsatoolbox in this process reach `similis.rsa`.

    It holds for all forms of import, such as `from rsatoolbox.rdm.calc import calc_rdm`, and
    whether or not rsatoolbox is installed. Calling it again does nothing.

    Raises:
        RuntimeError: The real rsatoolbox has been imported already.

    Examples:
        A script starts with this call. Here it runs in a process of its own, so that the imports of
        this one stay as they are.

        >>> import subprocess, sys
        >>> script = '''
        ... import similis; similis.rsa.replace_rsatoolbox()
        ... from rsatoolbox.rdm.calc import calc_rdm
        ... print(calc_rdm is similis.rsa.rdm.calc_rdm)'''
        >>> subprocess.check_output([sys.executable, "-c", script], text=True)
        'True\\n'
    """
    present = sys.modules.get(_THEIRS)
    if present is sys.modules[_OURS]:
        return
    if present is not None:
        raise RuntimeError(
            "rsatoolbox has been imported already; call replace_rsatoolbox() before that import "
            "(in a notebook, restart the kernel)"
        )
    sys.meta_path.insert(0, _StandIn())
    _alias_loaded_modules()
