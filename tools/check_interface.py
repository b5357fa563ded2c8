"""Fails if the Python package lacks, or has changed, something that the release offered.

Objects are paired by their public paths, so where one is defined does not matter.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import griffe

ROOT = Path(__file__).parents[1]
RELEASE = "d9b198e"
# Public, though no `__all__` lists them.
UNLISTED = {"similis": ["study", "__version__"]}
# Without an underscore, but never documented: they serve other modules of the package.
INTERNAL = {"fixed_at", "to_be_fitted"}
CALLED_BY_NAME = {"__init__", "__call__"}
OPERATORS = {"__contains__", "__eq__", "__getitem__", "__iter__", "__len__", "__bool__"}

Member = griffe.Object | griffe.Alias


def load(package: Path) -> griffe.Object:
    """Stubs stand in for their modules, since they alone list lazy and compiled names."""
    with tempfile.TemporaryDirectory() as folder:
        for stub in shutil.copytree(package, Path(folder, package.name)).rglob("*.pyi"):
            stub.replace(stub.with_suffix(".py"))
        return definition(griffe.load(package.name, search_paths=[folder], allow_inspection=False))


def load_release() -> griffe.Object:
    archive = subprocess.check_output(["git", "archive", RELEASE, "python/similis"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        return load(Path(folder, "python/similis"))


def definition(member: Member) -> griffe.Object:
    """What lies behind an import, or behind `name = other_name`."""
    found = member.final_target if isinstance(member, griffe.Alias) else member
    if isinstance(found, griffe.Attribute) and found.parent and found.parent.is_module:
        return next(iter(named_in(found.value, found, whole=True)), found)
    return found


def named_in(expression: object, user: griffe.Object, whole: bool = False) -> list[griffe.Object]:
    """The package's own objects that an expression mentions or, with `whole`, that it is."""
    if isinstance(expression, griffe.ExprName | griffe.ExprAttribute):
        path = expression.canonical_path
        if not path.startswith(f"{user.package.name}."):
            return []
        return [definition(user.modules_collection[path])]
    if whole or not isinstance(expression, griffe.Expr):
        return []
    return [found for part in expression.iterate(flat=False) for found in named_in(part, user)]


def public_names(owner: griffe.Object) -> list[str]:
    if owner.is_class:
        special = CALLED_BY_NAME | OPERATORS
        return [name for name in owner.all_members if not name.startswith("_") or name in special]
    if owner.exports is not None:
        return [*map(str, owner.exports), *UNLISTED.get(owner.path, [])]
    return [
        name
        for name, member in owner.members.items()
        if not (name.startswith("_") or name in INTERNAL or member.is_alias)
        and not definition(member).is_attribute
    ]


def ancestors(owner: griffe.Class) -> set[str]:
    """By bare name, less the private helpers: what `except` and `isinstance` may rely on."""
    bases = {str(base) for each in (owner, *owner.mro()) for base in each.bases}
    names = {base.rpartition(".")[2] for base in bases}
    return {name for name in names if name.endswith(("Error", "Warning", "NamedTuple"))} | {
        base.name for base in owner.mro() if base.name in public_names(base.module)
    }


def fields(owner: griffe.Class) -> list[str]:
    return [
        name
        for name, member in owner.members.items()
        if not member.labels & {"property"} and member.is_attribute
    ]


def results(member: griffe.Object) -> list[griffe.Object]:
    """The classes of what a call returns or an attribute holds."""
    return [c for c in named_in(getattr(member, "annotation", None), member) if c.is_class]


def signature_breaks(old: griffe.Function, new: griffe.Function) -> Iterator[str]:
    modules = griffe.Module("old"), griffe.Module("new")
    for module, function in zip(modules, (old, new), strict=True):
        module.set_member("call", griffe.Function("call", parameters=function.parameters))
    for found in griffe.find_breaking_changes(*modules):
        parameter = found.old_value or found.new_value
        yield f"{parameter.name}: {found.kind.value.lower()}"


def breaks(
    old: griffe.Object, new: griffe.Object, path: str, within: tuple[str, ...] = ()
) -> Iterator[str]:
    """`within` has the objects that lead here, since a method may return its own class."""
    if old.path in within:
        return
    within = (*within, old.path)
    if old.kind != new.kind:
        yield f"{path}: was a {old.kind.value}, and is a {new.kind.value}"
        return
    if (
        isinstance(old, griffe.Function)
        and isinstance(new, griffe.Function)
        and old.name not in OPERATORS
    ):
        yield from (f"{path}: {text}" for text in signature_breaks(old, new))
    if isinstance(old, griffe.Class) and isinstance(new, griffe.Class):
        yield from (f"{path}: is no longer a {name}" for name in ancestors(old) - ancestors(new))
        if "NamedTuple" in ancestors(old) and fields(old) != fields(new):
            yield f"{path}: no longer unpacks as {', '.join(fields(old))}"
    if old.is_module or old.is_class:
        for name in public_names(old):
            was_listed = old.exports is not None and name in old.exports
            if name not in new.all_members or (was_listed and name not in (new.exports or [])):
                yield f"{path}.{name}: was removed"
                continue
            before, after = (definition(side.all_members[name]) for side in (old, new))
            yield from breaks(before, after, f"{path}.{name}", within)
    # Users meet most of the extension's classes only as results, such as those of `plan`.
    for place, result in enumerate(results(old)):
        if result.module.name == "_core":
            if counterpart := results(new)[place : place + 1]:
                yield from breaks(result, counterpart[0], f"{path}()", within)
            else:
                yield f"{path}: no longer gives a {result.name}"


if __name__ == "__main__":
    problems = list(breaks(load_release(), load(ROOT / "python/similis"), "similis"))
    print("\n".join(problems) or f"The Python interface has all that {RELEASE} offered")
    sys.exit(bool(problems))
