"""Makes the sidebar from the links of index.md, so that no page needs Sphinx's own markup."""

import re

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

SECTION = re.compile(r"^## ([^\n]*)\n(.*?)(?=^## |\Z)", re.MULTILINE | re.DOTALL)
ENTRY = re.compile(r"^\| \[(.*?)\]\((.*?)\.md\)", re.MULTILINE)


def _add_sidebar(app: Sphinx, page: str, source: list[str]) -> None:
    if page != app.config.root_doc:
        return
    for caption, text in SECTION.findall(source[0]):
        if entries := "".join(f"{title} <{target}>\n" for title, target in ENTRY.findall(text)):
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("source-read", _add_sidebar)
    return {"parallel_read_safe": True}
