"""The members of an HDF5 group, without anything that would make a data file read other files."""

from typing import Any

import h5py

_MOST_LINKS = 16  # as many as HDF5 itself follows


class LinkError(ValueError):
    def __init__(self, key: str, reason: str) -> None:
        super().__init__(f"{key!r} {reason}")
        self.reason = reason


def _resolve(group: h5py.Group, key: str) -> Any:
    """One step at a time, since a soft link may lead through a link to another file."""
    node, steps, links = group, [key], 0
    while steps:
        step = steps.pop()
        link = node.get(step, getlink=True) if isinstance(node, h5py.Group) else None
        if isinstance(link, h5py.HardLink):
            node = node[step]
        elif isinstance(link, h5py.SoftLink) and (links := links + 1) <= _MOST_LINKS:
            node = node.file if link.path.startswith("/") else node
            steps += [part for part in reversed(link.path.split("/")) if part not in ("", ".")]
        else:
            is_external = isinstance(link, h5py.ExternalLink)
            raise LinkError(key, "refers to data elsewhere" if is_external else "is a broken link")
    if links and f"{group.name}/".startswith(f"{node.name.rstrip('/')}/"):
        raise LinkError(key, "is a link to a group that holds it")
    return node


def local_child(group: h5py.Group, key: str) -> Any:
    child = _resolve(group, key)
    if getattr(child, "external", None) or getattr(child, "is_virtual", False):
        raise LinkError(key, "refers to data elsewhere")
    return child
