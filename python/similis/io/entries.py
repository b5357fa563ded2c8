"""What a file, a folder or a glob holds, by name, and the part of it that FILE:KEY selects."""

import collections
import errno
import fnmatch
import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from similis.inputs.names import readable_name
from similis.inputs.table import TableOptions
from similis.io.files import cut_key
from similis.io.formats import READERS, format_of, list_file
from similis.io.formats.listing import Entry, Found, natural_order
from similis.results.phrases import spell_some


class Listed(NamedTuple):
    """An entry, and where it was found."""

    path: Path
    key: str
    entry: Entry


class Located(NamedTuple):
    """FILE:KEY in its parts. `file` is as it was typed, and `paths` are what it names."""

    file: str
    paths: list[Path]
    key: str | None


def _is_pattern(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def _matches(text: str) -> list[Path]:
    """The file, folder or store of this name, or else those that it fits as a glob."""
    if Path(text).exists():
        return [Path(text)]
    return list(map(Path, natural_order(glob.glob(text))))  # noqa: PTH207


def split_key(source: str) -> Located:
    """A key may hold colons, and so may a path."""
    file = source
    while file:
        if paths := _matches(file):
            return Located(file, paths, None if file == source else source[len(file) + 1 :])
        file = cut_key(file)[0]
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), source)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and format_of(path) not in READERS


def _list_files(
    paths: list[Path], named_by_file: bool, options: TableOptions
) -> Iterator[tuple[str, Listed]]:
    paths = [path.absolute() for path in paths]
    base = Path(os.path.commonpath([path.parent for path in paths])) if paths else Path()
    stems = [path.relative_to(base).with_suffix("") for path in paths]
    uses = collections.Counter(stems)
    for path, stem in zip(paths, stems, strict=True):
        label = readable_name((stem if uses[stem] == 1 else path.relative_to(base)).as_posix())
        if named_by_file and format_of(path) not in READERS:
            yield readable_name(path.name), Listed(path, "", "it is no file of arrays")
            continue
        listing = list_file(path, options)
        arrays = [key for key, entry in listing.items() if isinstance(entry, Found)]
        for key, entry in listing.items():
            is_alone = arrays == [key] or len(listing) == 1
            name = key if not named_by_file else label if is_alone else f"{label}/{key}"
            yield name, Listed(path, key, entry)


def list_source(source: str, options: TableOptions) -> tuple[dict[str, Listed], str | None]:
    """All entries, and the key that follows the source's last colon, if it has one."""
    file, paths, pattern = split_key(source)
    is_one = len(paths) == 1 and (file.startswith(str(paths[0])) or not _is_pattern(file))
    if is_one and _is_folder(paths[0]):
        names = natural_order(path.name for path in paths[0].iterdir() if path.name[0] != ".")
        return dict(_list_files([paths[0] / name for name in names], True, options)), pattern
    return dict(_list_files(paths, not is_one, options)), pattern


def select(entries: dict[str, Listed], pattern: str, source: str) -> dict[str, Listed]:
    """`pattern` is a name, a group or a glob."""
    pattern = readable_name(pattern)

    def fits(name: str) -> bool:
        return (
            name == pattern or name.startswith(f"{pattern}/") or fnmatch.fnmatchcase(name, pattern)
        )

    found = {name: e for name, e in entries.items() if fits(name) or fits(e.key)}
    if not found:
        raise ValueError(f"{source} selects nothing; there are {spell_some(entries)}")
    return found
