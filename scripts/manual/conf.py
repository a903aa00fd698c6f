"""Sphinx's settings for scripts/site. The README's tables of pages are the site's navigation."""

import re
from typing import Any

project = html_title = "Asterism"
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["*.md", "docs/**.md"]
exclude_patterns = ["build*", ".*"]
myst_heading_anchors = 3
highlight_language = "none"
smartquotes = False
html_theme = "furo"
html_show_copyright = False
html_copy_source = False


def add_navigation(app: Any, name: str, source: list[str]) -> None:
    """Each heading under "Manual" becomes a group, with the pages that begin its table's rows."""
    if name != root_doc:
        return
    for group in source[0].partition("\n## Manual\n")[2].split("\n### ")[1:]:
        pages = "\n".join(re.findall(r"(?m)^\| \[.*?]\((.*?)\.md\)", group))
        caption = group.partition("\n")[0]
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def setup(app: Any) -> None:
    app.connect("source-read", add_navigation)
