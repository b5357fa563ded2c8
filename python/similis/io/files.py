"""What every reader and writer needs: a checked suffix, a named cause, and whole-file writes."""

import contextlib
import importlib
import os
import secrets
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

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


def suffix_among(path: PathLike, known: Collection[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise ValueError(f"{path}: the name must end in one of {', '.join(known)}")
    return suffix


def check_format(version: float, newest: int) -> None:
    if version > newest:
        raise ValueError(f"its format {version:g} is newer than this similis reads; upgrade")


def check_folder(path: PathLike) -> None:
    """That a file could be written here."""
    if not Path(path).parent.is_dir():
        raise FileNotFoundError(f"{path}: there is no folder {Path(path).parent}")
    if Path(path).is_dir():
        raise IsADirectoryError(f"{path} is a folder")


def check_target(path: PathLike, known: Collection[str]) -> str:
    """The suffix of a file that is about to be written."""
    check_folder(path)
    return suffix_among(path, known)


@contextlib.contextmanager
def reading(name: object) -> Iterator[None]:
    """Turns whatever a parser raises at a damaged file into a ValueError that names the file."""
    try:
        yield
    except (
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


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary path that takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    temporary = target.with_name(
        f"{_TEMPORARY}{secrets.token_hex(8)}{''.join(target.suffixes[-2:])}"
    )
    try:
        temporary.touch()  # shows the mode of a new file, which some writers would narrow
        mode = (target if target.exists() else temporary).stat().st_mode
        yield temporary
        with temporary.open("rb") as written:
            os.fsync(written.fileno())
        temporary.chmod(mode)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
