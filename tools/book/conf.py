"""Sphinx's settings. `build.py` beside this file collects the pages."""

import json
import re
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx

project = html_title = "Inverse wave problems"
author = "the authors of the course"
copyright = "2027, under the MIT licence"

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
nb_execution_mode = "off"  # the notebooks are saved with their outputs
nb_merge_streams = True
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
default_role = "code"

add_module_names = False
toc_object_entries_show_parents = "hide"
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give shapes, which say more
napoleon_attr_annotations = False  # likewise
napoleon_use_ivar = True
napoleon_use_param = False  # or "layers, width" would repeat one paragraph for each name

_package = json.loads(Path(__file__).with_name("package.json").read_text())
mathjax_path = (
    f"https://cdn.jsdelivr.net/npm/mathjax@{_package['dependencies']['mathjax']}/tex-mml-chtml.js"
)
mathjax4_config = {"output": {"displayOverflow": "linebreak"}}

html_theme = "sphinx_book_theme"
# The parent theme's default navbar adds a second search box, and hidden sidebar buttons to which
# the click handlers then attach.
html_theme_options = {"home_page_in_toc": True, "navbar_persistent": []}
html_context = {"default_mode": "auto"}
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = ["book.js"]

# A number such as 9.94e-04, or a range such as (1e-05 to 3e-05).
NUMBER_OR_RANGE = re.compile(r"(\([-+.e\d]+ to [-+.e\d]+\)|\d[.\d]*e-\d+)")


def keep_numbers_whole(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    """Let table cells wrap, but not inside a number: a browser would break at its minus sign."""
    soup = BeautifulSoup(context.get("body", ""), "html.parser")
    for cell in soup.select("td"):
        for text in cell.find_all(string=NUMBER_OR_RANGE):
            parts: list[Any] = NUMBER_OR_RANGE.split(text)
            parts[1::2] = [
                soup.new_tag("span", attrs={"class": "number"}, string=part) for part in parts[1::2]
            ]
            text.replace_with(*parts)
    context["body"] = str(soup)


def setup(app: Sphinx) -> None:
    """Sphinx's entry point."""
    app.connect("html-page-context", keep_numbers_whole)
