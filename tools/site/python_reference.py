"""Writes a page for each public function and class, and one that lists those of each module."""

import inspect
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.typing import ExtensionMetadata

from public_names import public_members, public_objects

FOLDER = "python"
# The rows of python.md's table, each of which stands for a module and those within it.
MODULE = re.compile(r"^\| `(similis[\w.]*)` \|", re.MULTILINE)


def _title(text: str) -> str:
    return f"{text}\n{'=' * len(text)}\n\n"


def _object_page(path: str, value: Any, listing: str) -> str:
    """It is left out of the sidebar, which every page would otherwise have to repeat."""
    module, _, name = path.rpartition(".")
    page = f":orphan:\n\n{_title(name)}In :doc:`{listing}`.\n\n.. currentmodule:: {module}\n\n"
    if not inspect.isclass(value):
        return f"{page}.. autofunction:: {name}\n"
    page += f".. autoclass:: {name}\n"
    if members := [name for name in public_members(value) if inspect.getdoc(getattr(value, name))]:
        page += f"   :members: {', '.join(members)}\n   :inherited-members:\n"
    return page


def _module_page(module: str, paths: list[str]) -> str:
    summary = inspect.getdoc(sys.modules[module])
    names = sorted((path.removeprefix(f"{module}.") for path in paths), key=_place)
    return (
        f"{_title(module)}{summary}\n\n.. currentmodule:: {module}\n\n"
        + ".. autosummary::\n   :signatures: none\n\n"
        + "".join(f"   {name}\n" for name in names)
    )


def _place(name: str) -> tuple[int, bool, bool, str]:
    """Functions first, then classes, then warnings and errors."""
    return name.count("."), name.endswith(("Warning", "Error")), name[0].isupper(), name


def _write_pages(app: Sphinx) -> None:
    modules = MODULE.findall(Path(app.srcdir, f"{FOLDER}.md").read_text("utf-8"))
    within = defaultdict(list)
    pages = {}
    for path, value in public_objects().items():
        listing = max((module for module in modules if path.startswith(f"{module}.")), key=len)
        within[listing].append(path)
        # `Details` and `details` would be one file on a Mac.
        pages[path + "-class" * inspect.isclass(value)] = _object_page(path, value, listing)
    pages |= {module: _module_page(module, within[module]) for module in modules}
    Path(app.srcdir, FOLDER).mkdir()
    for name, text in pages.items():
        Path(app.srcdir, FOLDER, f"{name}.rst").write_text(text, "utf-8")


def _link_modules(app: Sphinx, page: str, source: list[str]) -> None:
    if page == FOLDER:
        entries = "".join(f"{FOLDER}/{module}\n" for module in MODULE.findall(source[0]))
        source[0] = MODULE.sub(rf"| [`\1`]({FOLDER}/\1.rst) |", source[0])
        source[0] += f"\n```{{toctree}}\n:hidden:\n\n{entries}```\n"


def _link_class(app: Sphinx, env: BuildEnvironment, node: pending_xref, text: Any) -> Any:
    """A docstring may name a class of another module by its bare name."""
    name = node["reftarget"]
    paths = [path for path in public_objects() if name[0].isupper() and path.endswith(f".{name}")]
    if len(paths) != 1:
        return None
    python = env.domains.python_domain
    return python.resolve_xref(env, node["refdoc"], app.builder, "obj", paths[0], node, text)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("builder-inited", _write_pages)
    app.connect("source-read", _link_modules)
    app.connect("missing-reference", _link_class)
    return {"parallel_read_safe": True}
