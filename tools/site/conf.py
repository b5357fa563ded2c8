"""Sphinx's settings. `make docs` builds the site from the Markdown pages and the docstrings."""

import sys
from pathlib import Path

import similis

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[1])]

project = "similis"
release = similis.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "mathml",
    "navigation",
    "python_reference",
]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
smartquotes = False  # a quoted word in a docstring is a value to type

default_role = "py:obj"
autodoc_typehints = "none"  # most inputs are `Any`; the docstrings say what they may be
autosummary_generate = False
napoleon_use_ivar = True
napoleon_use_rtype = False
python_maximum_signature_line_length = 90
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"similis {release}"
html_math_renderer = "mathml"
html_static_path = ["static"]
html_css_files = ["similis.css"]
html_copy_source = False
html_show_copyright = False

copybutton_prompt_text = r">>> |\.\.\. |\$ "
copybutton_prompt_is_regexp = True
copybutton_line_continuation_character = "\\"
