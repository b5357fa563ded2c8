"""Typesets formulas as the site is built, so that it needs no script and no network."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger
from sphinx.util.typing import ExtensionMetadata
from sphinx.writers.html5 import HTML5Translator


def _typeset(latex: str, display: str, node: nodes.Element) -> str:
    markup = convert(latex, display=display)
    if "\\" in markup:  # the converter passes on what it does not know
        getLogger(__name__).warning("unknown command in the formula %s", latex, location=node)
    # A bar that carries an index does not stretch, and would not match its partner.
    return markup.replace("<mo>&#x02016;", '<mo stretchy="false">&#x02016;')


def _inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(_typeset(node.astext(), "inline", node))
    raise nodes.SkipNode


def _block(writer: HTML5Translator, node: nodes.math_block) -> None:
    for latex in filter(str.strip, node.astext().split("\n\n")):
        writer.body.append(f'<div class="formula">{_typeset(latex, "block", node)}</div>')
    raise nodes.SkipNode


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_html_math_renderer("mathml", (_inline, None), (_block, None))
    return {"parallel_read_safe": True}
