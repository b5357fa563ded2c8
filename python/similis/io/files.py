"""What every reader and writer needs: a checked suffix, a named cause, and whole-file writes."""

import contextlib
import errno
import importlib
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from similis.io.ledger import ClashError, check_output, enter_input

PathLike = str | os.PathLike[str]

_TEMPORARY = ".similis-"
HDF5_SUFFIXES = (".hdf5", ".h5")
EXCEL_SUFFIXES = (".xlsx", ".xlsm")
PARQUET_SUFFIXES = (".parquet", ".pq")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".vec", *EXCEL_SUFFIXES, *PARQUET_SUFFIXES)
SCORES_SUFFIXES = (".csv", ".tsv", ".json")
FIGURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


class UnreadableFileError(ValueError):
    """Its message names the file."""


class MissingExtraError(ImportError):
    """Its message says what to install."""


def extra(module: str, name: str, purpose: str) -> Any:
    """An optional dependency."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs {module.partition('.')[0]}: pip install 'similis[{name}]'"
        ) from error


def cut_key(source: str) -> tuple[str, str]:
    """The two parts of FILE:KEY, at its last colon. That of a drive such as C: is part of FILE.

    The file is empty if there is no key.
    """
    drive, rest = os.path.splitdrive(source)
    file, colon, key = rest.rpartition(":")
    return (drive + file, key) if colon else ("", source)


def names_file(source: str) -> bool:
    """Whether it is FILE or FILE:KEY, for a file that exists."""
    return any(Path(path).is_file() for path in (source, cut_key(source)[0]))


def suffix_among(path: PathLike, known: Collection[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise ValueError(f"{path}: the name must end in one of {', '.join(known)}")
    return suffix


def check_format(version: float, newest: int) -> None:
    if version > newest:
        raise ValueError(
            f"its format {version:g} is newer than this similis reads; upgrade similis"
        )


def _is_stream(path: Path) -> bool:
    """A device or a pipe, which can be written into but must not be replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def check_folder(path: PathLike) -> None:
    """That a file could be written here, and would destroy no input."""
    given = Path(path)
    if given.is_dir():
        raise IsADirectoryError(f"{path} is a folder; give the name of a file")
    check_output(given)
    if _is_stream(given):
        return
    folder = (Path(os.path.realpath(given)) if given.is_symlink() else given).parent
    if not folder.is_dir():
        raise FileNotFoundError(f"{path}: there is no folder {folder}; make it first")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, "its folder cannot be written to", os.fspath(path))


def check_target(path: PathLike, known: Collection[str]) -> str:
    """The suffix of a file that is about to be written."""
    check_folder(path)
    return suffix_among(path, known)


@contextlib.contextmanager
def reading(name: object) -> Iterator[None]:
    """Turns whatever a parser raises at a damaged file into a ValueError that names the file.

    A `name` that is a path is kept from being overwritten by the running command.
    """
    if isinstance(name, Path):
        enter_input(name)
    try:
        yield
    except (
        ClashError,
        MemoryError,
        FileNotFoundError,
        IsADirectoryError,
        PermissionError,
        UnreadableFileError,
        MissingExtraError,
    ):
        raise
    except Exception as error:
        cause = f"it has no entry {error}" if isinstance(error, KeyError) else error
        raise UnreadableFileError(f"cannot read {name}: {cause}") from error


def is_leftover(path: Path) -> bool:
    """Whether it is the temporary file of a write that was killed."""
    return path.name.startswith(_TEMPORARY)


def _take_place(temporary: Path, target: Path) -> None:
    """Windows neither replaces a file that is open, nor removes one that is read-only."""
    try:
        temporary.replace(target)
    except PermissionError as error:
        temporary.chmod(stat.S_IRUSR | stat.S_IWUSR)
        raise PermissionError(
            error.errno,
            "it cannot be replaced: it is protected, open in another program, or mapped by an "
            "array that was loaded from it and is still in use",
        ) from error


@contextlib.contextmanager
def _beside(target: Path, ending: str) -> Iterator[Path]:
    temporary = target.with_name(f"{_TEMPORARY}{secrets.token_hex(8)}{ending}")
    temporary.touch()  # shows the mode of a new file, which some writers would narrow
    try:
        mode = (target if target.exists() else temporary).stat().st_mode
        yield temporary
        with temporary.open("r+b") as written:  # Windows syncs only what is open for writing
            os.fsync(written.fileno())
        temporary.chmod(mode)
        _take_place(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


@contextlib.contextmanager
def _poured_into(stream: Path, ending: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        temporary = Path(folder, f"output{ending}")
        yield temporary
        with temporary.open("rb") as written, stream.open("wb") as sink:
            shutil.copyfileobj(written, sink)


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary path that takes the place of `path` only if the block succeeds.

    Every output is written through this. A link keeps pointing to its file, which is replaced.

    Raises:
        OSError: It names `path`, whose old content is still there.
    """
    check_folder(path)
    given = Path(path)
    # Writers choose the format by the ending, which the file behind a link may lack.
    ending = "".join(given.suffixes[-2:]) if given.suffix.lower() == ".gz" else given.suffix
    writing = (
        _poured_into(given, ending)
        if _is_stream(given)
        else _beside(Path(os.path.realpath(given)), ending)
    )
    try:
        with writing as temporary:
            yield temporary
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error


def write_bytes(path: PathLike, content: bytes | memoryview) -> None:
    """For what is made in memory, because its library would not survive a write that fails."""
    with replacing(path) as temporary:
        temporary.write_bytes(content)
