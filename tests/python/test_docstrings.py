"""Every public name has a whole docstring, and the examples in the docstrings run."""

import ast
import inspect
import re
import textwrap

import pytest

from conftest import departures
from public_names import public_members, public_objects


def section(text, title):
    found = re.search(rf"^{title}:\n((?:(?: .*)?\n)*)", text + "\n", re.MULTILINE)
    return found[1] if found else ""


def entries(text, title):
    """The names that a section explains. Several may share a line."""
    lines = re.findall(r"^    ([\w*, ]+):", section(text, title), re.MULTILINE)
    return {name.strip(" *") for line in lines for name in line.split(",")}


def raises_itself(function):
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    return any(isinstance(node, ast.Raise) for node in ast.walk(tree))


def gaps_of_call(function, text):
    """The extension's functions cannot be inspected, so only Python's are held to this."""
    function = inspect.unwrap(getattr(function, "__func__", function))
    if not inspect.isfunction(function):
        return
    signature = inspect.signature(function)
    taken = {name for name in signature.parameters if name[0] != "_"} - {"self", "cls"}
    yield from (f"{name} under Args" for name in sorted(taken - entries(text, "Args")))
    yield from (f"no {name} under Args" for name in sorted(entries(text, "Args") - taken))
    gives = signature.return_annotation not in (None, "None", signature.empty)
    if gives and not (section(text, "Returns") or section(text, "Yields")):
        yield "Returns"
    if raises_itself(function) and not section(text, "Raises"):
        yield "Raises"


def gaps_of_class(owner, text):
    is_record = "__dataclass_fields__" in vars(owner) or issubclass(owner, tuple)
    if is_record:
        fields = {name for name in inspect.get_annotations(owner) if name[0] != "_"}
        named = entries(text, "Attributes") | entries(text, "Args")
        yield from (f"{name} under Attributes" for name in sorted(fields - named))
    elif "__init__" in vars(owner):
        yield from gaps_of_call(owner.__init__, text)
    for name, member in public_members(owner).items():
        own = inspect.getdoc(getattr(owner, name)) or ""
        if not inspect.isdatadescriptor(member) and callable(getattr(owner, name)):
            yield from (f"{name}: {gap}" for gap in gaps_of_call(member, own))
            if not re.search(rf"\.{name}\b", section(own, "Examples") + section(text, "Examples")):
                yield f"{name}: an example, here or in its class"
        if not own and name not in entries(text, "Attributes"):
            yield f"{name}: a docstring"


def gaps(value):
    text = inspect.cleandoc(value.__doc__ or "")
    found = list((gaps_of_class if inspect.isclass(value) else gaps_of_call)(value, text))
    if ">>>" not in section(text, "Examples"):
        found.append("Examples")
    return found


@pytest.mark.parametrize("name", public_objects())
def test_public_name_is_documented(name):
    assert gaps(public_objects()[name]) == []


def test_gaps_are_found():
    def halve(number, *, exactly=False) -> float:
        """Half of it.

        Args:
            number, rounding: Any.
        """
        raise ValueError

    class Half:
        def double(self):
            pass

    missing = ["exactly under Args", "no rounding under Args", "Returns", "Raises", "Examples"]
    assert gaps(halve) == missing
    Half.__module__ = "similis"
    missing = ["double: an example, here or in its class", "double: a docstring", "Examples"]
    assert gaps(Half) == missing


@pytest.mark.usefixtures("in_empty_folder")
@pytest.mark.parametrize("name", public_objects())
def test_examples(name):
    """Each docstring starts with no names, as a reader who pastes its example does."""
    if name.startswith(("similis.models", "similis.tensors")):
        pytest.importorskip("torchvision")
    value = public_objects()[name]
    members = public_members(value) if inspect.isclass(value) else {}
    for part in [value, *(getattr(value, member) for member in members)]:
        assert departures(inspect.getdoc(part) or "", {}) == ""
