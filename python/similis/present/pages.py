"""Pages that work offline. Whatever is not `Html` is text, and is escaped."""

import base64
import html
import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from similis import _core
from similis.inputs.names import readable_name
from similis.io.files import PathLike, write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; margin: 0 auto;
  max-width: 70rem; padding: 1rem 1.5rem 3rem; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd; }
p, li { max-width: 50rem; overflow-wrap: anywhere; }
img { max-width: 100%; }
code { font-size: 0.88em; overflow-wrap: anywhere; }
.table { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.9rem; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: 0.25rem 1rem 0.25rem 0;
  border-bottom: 1px solid #e4e4e4; }
.beside { display: flex; flex-wrap: wrap; gap: 1.5rem; align-items: flex-start; }
.beside img { max-width: min(100%, 44rem); }
summary { cursor: pointer; }
footer { margin-top: 3rem; color: #666; font-size: 0.85rem; }
"""


class Html(str):
    """Markup that this module made."""

    __slots__ = ()


def tag(name: str, *children: object, **attributes: str) -> Html:
    inside = "".join(c if isinstance(c, Html) else html.escape(str(c)) for c in children)
    given = "".join(f' {key.rstrip("_")}="{html.escape(v)}"' for key, v in attributes.items())
    return Html(f"<{name}{given}>" + ("" if name == "img" else f"{inside}</{name}>"))


def table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> Html:
    rows = [tag("tr", *(tag("td", cell) for cell in line)) for line in lines]
    return tag(
        "div", tag("table", tag("tr", *(tag("th", cell) for cell in header)), *rows), class_="table"
    )


def as_png(figure: "Figure") -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=110, bbox_inches="tight")
    return stream.getvalue()


def image(png: bytes, description: str) -> Html:
    return tag(
        "img", src="data:image/png;base64," + base64.b64encode(png).decode(), alt=description
    )


def write_page(path: PathLike, title: str, parts: Iterable[Html]) -> None:
    head = Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')
    body = [tag("h1", title), *parts, tag("footer", f"Made by similis {_core.version()}")]
    page = tag(
        "html",
        tag("head", head, tag("title", title), tag("style", Html(_STYLE))),
        tag("body", *body),
        lang="en",
    )
    write_bytes(path, readable_name("<!doctype html>\n" + page).encode())
