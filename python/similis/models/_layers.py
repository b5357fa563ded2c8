"""Which layers are recorded: those that a user names, or else every block of every stage."""

import collections
import difflib
import fnmatch
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from similis.models._network import Network, torch

Layers = str | Iterable[str] | None

# What a stage calls its list of blocks. A block calls the list of its own parts otherwise.
_LIST_OF_BLOCKS = re.compile(r"(.*_)?(blocks|layers|stages)|layer\d+")
_LEAST_ALIKE = 3


def fits(name: str, pattern: str) -> bool:
    """A star stays within one level, so that h.* is the blocks and not all that they hold."""
    is_level = bool(name) and name.count(".") == pattern.count(".")
    return name == pattern or (is_level and fnmatch.fnmatchcase(name, pattern))


def matching(network: Network, pattern: str) -> list[str]:
    stem = re.sub(r"#\d+$", "", pattern)
    call = pattern[len(stem) :]
    found = (
        [name + call for name in modules if fits(name, stem)]
        for modules in (network.modules, network.wrapped)
    )
    return next(filter(None, found), [])


def as_patterns(layers: str | Iterable[str]) -> list[str]:
    is_one = isinstance(layers, str) or not isinstance(layers, Iterable)
    patterns: list[Any] = [layers] if is_one else list(layers)
    if kinds := [type(pattern).__name__ for pattern in patterns if not isinstance(pattern, str)]:
        raise ValueError(
            f"a layer is given by its name, such as 'fc' or '0', not as {kinds[0]}; "
            "similis.models.list_layers shows the names"
        )
    return patterns


def named_layers(network: Network, layers: str | Iterable[str]) -> list[str]:
    chosen: list[str] = []
    for pattern in as_patterns(layers):
        if not (found := matching(network, pattern)):
            near = difflib.get_close_matches(pattern, list(filter(None, network.modules)), 5, 0)
            raise ValueError(
                f"the model has no layer {pattern!r}; the nearest are {', '.join(near)}"
            )
        chosen += found
    if not chosen:
        raise ValueError("no layer is given; name one, or leave layers out for the default ones")
    return list(dict.fromkeys(chosen))


def _has_weights(module: Any) -> bool:
    return next(module.parameters(), None) is not None


def _parts(module: Any) -> dict[str, Any]:
    """Without what only compiles a module or derives its weights."""
    children = {k: v for k, v in module.named_children() if k != "parametrizations"}
    return {k: getattr(child, "_orig_mod", child) for k, child in children.items()}


def is_composite(module: Any) -> bool:
    return any(map(_has_weights, _parts(module).values()))


def _is_list(module: Any) -> bool:
    return isinstance(module, torch.nn.ModuleList | torch.nn.Sequential | torch.nn.ModuleDict)


def _holds_blocks(module: Any) -> bool:
    return _is_list(module) and any(map(is_composite, _parts(module).values()))


def _within_item(item: Any, is_alone: bool) -> list[Any]:
    """The blocks of a stage; none if the item of a list is itself a block."""
    if _is_list(item):
        forward = type(item).forward
        is_chain = forward is torch.nn.Sequential.forward and _holds_blocks(item)
        return list(_items(item)) if is_chain or forward is torch.nn.Module.forward else []
    lists = [
        v for k, v in _parts(item).items() if _LIST_OF_BLOCKS.fullmatch(k) and _holds_blocks(v)
    ]
    found = [block for part in lists for block in _items(part)]
    if not found and "Stage" in type(item).__name__:
        parts = filter(is_composite, _parts(item).values())
        found = [block for part in parts for block in (_items(part) if _is_list(part) else [part])]
    return found or (inner if is_alone and len(inner := list(_blocks(item))) > 1 else [])


def _items(module: Any, is_root: bool = False) -> Iterator[Any]:
    parts = _parts(module).values()
    kinds = collections.Counter(map(type, parts))
    for item in parts:
        yield from _within_item(item, is_root and kinds[type(item)] == 1) or [item]


def _blocks(module: Any) -> Iterator[Any]:
    """Of a module that is no list. Blocks may also be its own attributes, as Inception's are."""
    parts = list(_parts(module).values())
    kinds = collections.Counter(type(p) for p in parts if is_composite(p) and not _is_list(p))
    if max(kinds.values(), default=0) >= _LEAST_ALIKE and not any(map(_holds_blocks, parts)):
        yield from (block for block in _items(module) if is_composite(block))
        return
    for part in parts:
        if _holds_blocks(part):
            yield from _items(part)
        elif not _is_list(part):
            yield from _blocks(part)


def _without_blocks(network: Network) -> list[Any]:
    """The longest list of modules; or else the children, and the pooling that ends VGG's stages."""
    lists = [m for m in network.modules.values() if type(m) is torch.nn.ModuleList]
    if lists:
        return list(_parts(max(lists, key=len)).values())
    found = []
    for child in _parts(network.model).values():
        inner = list(_parts(child).values()) if _is_list(child) else []
        found += [*(m for m in inner[:-1] if isinstance(m, torch.nn.MaxPool2d)), child]
    return found or [network.model]


def block_names(network: Network) -> list[str]:
    """From the model's structure alone, so some may never run."""
    root = network.model
    found = list(_items(root, is_root=True) if _is_list(root) else _blocks(root))
    names = {module: name for name, module in network.modules.items()}
    return list(dict.fromkeys(names[module] for module in found or _without_blocks(network)))


def _lies_in(name: str, outer: str) -> bool:
    return not outer or name == outer or name.startswith(f"{outer}.")


def final_norms(modules: Mapping[str, Any], blocks: Sequence[str], ran: Sequence[str]) -> list[str]:
    """The normalisation that follows the last block of a model, or of its encoder or tower.

    `ran` has the modules in the order in which they ended.
    """
    found, waiting = [], set(blocks)
    last: str | None = None
    for name in ran:
        if name in waiting or name == last:
            waiting.discard(last := name)
        elif last is not None and _has_weights(modules[name]) and not _lies_in(last, name):
            pairs = zip(name.split("."), last.split("."), strict=False)
            # The encoder or tower that holds both; a number would be a stage within that.
            alike = itertools.takewhile(lambda p: p[0] == p[1] and not p[0].isdigit(), pairs)
            shared = ".".join(part for part, _ in alike)
            is_last = not any(_lies_in(block, shared) for block in waiting)
            is_own = not any(_lies_in(name, block) for block in blocks)
            if is_last and is_own and "Norm" in type(modules[name]).__name__:
                found.append(name)
            last = None
    return found
