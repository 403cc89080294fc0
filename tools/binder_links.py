"""Record the repository's public URL, and enable the README's Binder badge and links.

Usage: python tools/binder_links.py https://github.com/OWNER/NAME
"""

import re
import sys
from pathlib import Path
from urllib.parse import quote

GITHUB_URL_PATTERN = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
BADGE_PATTERN = re.compile(r"(<!-- binder badge -->\n)(\n\[!\[Open in Binder.*\n)?")
LESSON_ROW_PATTERN = re.compile(r"^(\| \[[^]]+\]\((notebooks/\w+\.ipynb)\))[^|]*", re.MULTILINE)
URLS_TABLE_PATTERN = re.compile(r'\n\[project\.urls\]\nRepository = ".*"\n')


def enable_binder_links(repository_url: str, root: Path) -> None:
    """Rewrite pyproject.toml and README.md under `root`. Existing links are replaced."""
    match = GITHUB_URL_PATTERN.fullmatch(repository_url)
    if not match:
        raise ValueError(
            f"REPOSITORY is {repository_url!r}, not the URL of a GitHub repository. "
            "Run: make binder-links REPOSITORY=https://github.com/OWNER/NAME"
        )

    def build_launch_url(notebook_path: str) -> str:
        return f"https://mybinder.org/v2/gh/{match[1]}/HEAD?labpath={quote(notebook_path, safe='')}"

    pyproject_path, readme_path = root / "pyproject.toml", root / "README.md"
    urls_table = f'\n[project.urls]\nRepository = "https://github.com/{match[1]}"\n'
    pyproject_path.write_text(URLS_TABLE_PATTERN.sub("", pyproject_path.read_text()) + urls_table)

    badge = "[![Open in Binder](https://mybinder.org/badge_logo.svg)]"
    first_lesson_url = build_launch_url("notebooks/00_start_here.ipynb")
    text = BADGE_PATTERN.sub(rf"\1\n{badge}({first_lesson_url})\n", readme_path.read_text())
    text = LESSON_ROW_PATTERN.sub(
        lambda row: f"{row[1]} ([run]({build_launch_url(row[2])})) ", text
    )
    readme_path.write_text(text)


if __name__ == "__main__":
    try:
        enable_binder_links(sys.argv[1], Path(__file__).parent.parent)
    except ValueError as error:
        sys.exit(str(error))
