"""Build the website in build/book. A warning, such as a broken internal link, is an error."""

import shutil
import sys
from pathlib import Path

import nbformat
from lesson_page import adapt_notebook
from sphinx.cmd.build import build_main

ROOT = Path(__file__).parent.parent.parent


def collect_pages(source: Path) -> None:
    """Copy the pages, and make the README the front page with a table of contents."""
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(ROOT / "docs", source / "docs")
    shutil.copy(Path(__file__).with_name("api.rst"), source / "docs")
    for name in ("CHANGELOG.md", "CITATION.cff", "CONTRIBUTING.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    (source / "notebooks").mkdir()
    for path in ROOT.glob("notebooks/*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        adapt_notebook(notebook)
        nbformat.write(notebook, source / "notebooks" / path.name)

    lessons = [f"notebooks/{path.stem}" for path in sorted(source.glob("notebooks/[0-9]*"))]
    manual = ("notation", "reference", "files", "api", "performance", "teaching", "maintaining")
    parts = {
        "The course": [lessons[0], "notebooks/primer", *lessons[1:11]],
        "Electives": lessons[11:],
        "Manual": [*(f"docs/{name}" for name in manual), "CONTRIBUTING", "CHANGELOG"],
    }
    front_page = (ROOT / "README.md").read_text()
    for caption, pages in parts.items():
        lines = ["\n```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```\n"]
        front_page += "\n".join(lines)
    (source / "index.md").write_text(front_page)


if __name__ == "__main__":
    source, site = ROOT / "build" / "book-source", ROOT / "build" / "book"
    collect_pages(source)
    shutil.rmtree(site, ignore_errors=True)
    options = ["-q", "-W", "-c", str(Path(__file__).parent), "-d", str(source / ".doctrees")]
    if status := build_main([*options, str(source), str(site)]):
        sys.exit(status)
    # The download button must give the lesson itself, and not its adapted copy.
    for path in ROOT.glob("notebooks/*.ipynb"):
        shutil.copy(path, site / "_sources" / "notebooks")
    print(f"Open {site / 'index.html'}")
