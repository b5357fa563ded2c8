"""Texts, images and sounds, with their labels."""

import collections
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.headings import plain
from similis.inputs.labels import Design, as_text, labels_among
from similis.inputs.names import readable_name
from similis.inputs.table import Content, TableOptions
from similis.io.files import EXCEL_SUFFIXES, PARQUET_SUFFIXES, PathLike, extra, reading
from similis.io.formats.listing import natural_order
from similis.results.phrases import option, quote_some
from similis.results.warnings import InputWarning, warn

Kind = Literal["texts", "images", "audio"]
Source = PathLike | Iterable[Any] | None

_SUFFIXES = {
    "images": (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
    "audio": (".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff"),
}
_TABLES = (".csv", ".tsv", *EXCEL_SUFFIXES, *PARQUET_SUFFIXES)
_TEXT_HEADINGS = ("text", "texts", "sentence", "sentences", "prompt", "caption", "word", "words")


class Stimuli(NamedTuple):
    """`items` are the texts or the files' paths, and `design` the other columns of a table."""

    kind: Kind
    labels: list[str]
    items: list[Any]
    design: Design = {}  # noqa: RUF012  (never changed)

    @property
    def phrase(self) -> str:
        noun = {"texts": "text", "images": "image", "audio": "audio clip"}[self.kind]
        return f"{len(self.items)} {noun}{'s' * (len(self.items) != 1)}"


def _lines(path: Path) -> Stimuli:
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    texts = [line.strip() for line in lines if line.strip()]
    return Stimuli("texts", texts, texts)


def _table(path: Path, text_column: str | None, label_column: str | None) -> Stimuli:
    from similis.io.tables.headers import Header
    from similis.io.tables.reading import read_table

    table = read_table(path, TableOptions(), lambda *_: Header(0, 1), as_text=True)
    known = [k for k in table.headings if plain(k) in _TEXT_HEADINGS and k != label_column]
    if text_column is None and len(known) != 1:
        if len(table.headings) == 1 and path.suffix.lower() in (".csv", ".tsv"):
            warn(f"{path.name} has no heading 'text', so every line is a text", InputWarning)
            return _lines(path)
        raise ValueError(
            f"it has the columns {quote_some(table.headings, 12)}; choose that of the texts with "
            f"{option('text_column', next(iter(known or table.headings[-1:])))}"
        )
    column = table.find(known[0] if text_column is None else text_column)
    texts = [as_text(text).strip() for text in table.values(column).tolist()]
    design = {
        str(table.name(k)): table.values(k)
        for k in range(len(table.headings))
        if k != column and table.content(k) != Content.VECTORS
    }
    if label_column is None:
        named = [k for k in labels_among(design, hints=False) if len(set(k.texts)) == len(texts)]
        if named:
            warn(f"{path.name}: the column {named[0].name!r} labels the texts", InputWarning)
        return Stimuli("texts", named[0].texts if named else texts, texts, design)
    labels = list(map(as_text, table.values(table.find(label_column)).tolist()))
    if repeated := [k for k, count in collections.Counter(labels).items() if count > 1]:
        raise ValueError(
            f"a label names one text, but {label_column!r} repeats {quote_some(repeated)}; "
            "the file keeps that column in any case"
        )
    return Stimuli("texts", labels, texts, design)


def _texts(source: Any, text_column: str | None, label_column: str | None) -> Stimuli:
    if isinstance(source, str | os.PathLike):
        with reading(path := Path(source)):
            is_table = path.suffix.lower() in _TABLES or text_column or label_column
            found = _table(path, text_column, label_column) if is_table else _lines(path)
            if not found.items:
                raise ValueError("it holds no line of text")
    else:
        texts = list(source.values() if isinstance(source, Mapping) else source)
        labels = source if isinstance(source, Mapping) else texts
        found = Stimuli("texts", list(map(as_text, labels)), texts)
    for number, text in enumerate(found.items, start=1):
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"text {number} of {len(found.items)} is {text!r}, which is no text")
    return found


def _files(kind: Kind, source: Any) -> Stimuli:
    """A folder's files are labelled by their paths within it."""
    if not isinstance(source, str | os.PathLike):
        files = list(source.values() if isinstance(source, Mapping) else source)
        if kinds := [type(k).__name__ for k in files if not isinstance(k, str | os.PathLike)]:
            raise ValueError(
                f"{kind} must be a folder or the paths of files, not {kinds[0]} objects; for data "
                "in memory, use similis.models.capture"
            )
        paths = list(map(Path, files))
        labels = source if isinstance(source, Mapping) else (path.as_posix() for path in paths)
        return Stimuli(kind, list(map(as_text, labels)), paths)
    if not (folder := Path(source)).is_dir():
        raise FileNotFoundError(f"there is no folder {folder}")
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "__MACOSX"]
        shown = (Path(parent, name) for name in files if name[0] != ".")
        names += [
            p.relative_to(folder).as_posix() for p in shown if p.suffix.lower() in _SUFFIXES[kind]
        ]
    if not (names := natural_order(names)):
        noun = kind.removesuffix("s")
        raise ValueError(f"{folder} holds no {noun} ({', '.join(_SUFFIXES[kind])})")
    return Stimuli(kind, list(map(readable_name, names)), [folder / name for name in names])


def read_stimuli(
    texts: Source,
    images: Source,
    audio: Source,
    text_column: str | None = None,
    label_column: str | None = None,
) -> Stimuli:
    if sum(source is not None for source in (texts, images, audio)) != 1:
        raise ValueError("give one of texts, images and audio (--texts, --images or --audio)")
    if texts is not None:
        found = _texts(texts, text_column, label_column)
    else:
        found = _files("images", images) if audio is None else _files("audio", audio)
    if not found.items:
        raise ValueError(f"there are no {found.kind} to read")
    return found


def read_image(path: Path) -> Any:
    """Upright, in 8-bit RGB, and on white where it is transparent."""
    images, operations = (
        extra(f"PIL.{k}", "torch", "reading images") for k in ("Image", "ImageOps")
    )
    with reading(path), images.open(path) as opened:
        image = operations.exif_transpose(opened)
        if image.mode[0] in "IF":  # which `convert` would clip at 255
            values, top = np.asarray(image), 1 if image.mode == "F" else 65535
            if not (values.min() >= 0 and values.max() <= top):
                raise ValueError(f"its values do not lie between 0 and {top}; save it with 8 bits")
            scaled = np.rint(255 * values) if top == 1 else values >> 8
            image = images.fromarray(scaled.astype(np.uint8))
        if image.has_transparency_data:
            white = images.new("RGBA", image.size, "white")
            image = images.alpha_composite(white, image.convert("RGBA"))
        return image.convert("RGB")


def read_sound(path: Path, rate: int) -> NDArray[np.float32]:
    """The mean of its channels, at this sampling rate."""
    from scipy.signal import resample_poly

    soundfile = extra("soundfile", "torch", "reading audio")
    with reading(path), path.open("rb") as stream:
        channels, own_rate = soundfile.read(stream, dtype="float32", always_2d=True)
        if not len(channels):
            raise ValueError("it holds no sound")
    divisor = math.gcd(rate, own_rate)
    sound = resample_poly(channels.mean(axis=1), rate // divisor, own_rate // divisor)
    return np.asarray(sound, np.float32)
