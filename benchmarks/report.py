"""Put the tables that `make bench` saved into docs/performance.md.

Usage: python benchmarks/report.py DIRECTORY
A comment such as `<!-- tables: a b -->` stands before each table, and names the files that hold its
rows. A table is left as it is unless the directory has all of its files.
"""

import re
import sys
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs/performance.md"
TABLE = re.compile(r"^(<!-- tables: (.+) -->\n\n)(?:\|.*\n)+", re.MULTILINE)


def replace_tables(page: str, directory: Path) -> str:
    def format_table(match: re.Match[str]) -> str:
        paths = [directory / f"{name}.md" for name in match[2].split()]
        if not all(path.exists() for path in paths):
            return match[0]
        first, *others = (re.findall(r"(?m)^\|.*\n", path.read_text()) for path in paths)
        return "".join([match[1], *first, *(row for rows in others for row in rows[2:])])

    return TABLE.sub(format_table, page)


if __name__ == "__main__":
    PAGE.write_text(replace_tables(PAGE.read_text(), Path(sys.argv[1])))
