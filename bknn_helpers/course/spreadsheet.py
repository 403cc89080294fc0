"""Write tables whose strings a spreadsheet program does not convert or evaluate."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

lazy from openpyxl import Workbook

type Row = Sequence[str | float | None]

# What spreadsheets convert on import: all that starts like a number or a formula, a date such as
# MAR1, and a Boolean. An integer is exempt if it displays unchanged, which holds up to 11 digits.
CONVERTED_TEXT = re.compile(
    r"(?![1-9][0-9]{0,10}$)(?:[\W\d]|(?:true|false)$"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W?\d)",
    re.IGNORECASE,
)
# In many locales a spreadsheet splits a CSV file at semicolons or tabs, whatever the quoting.
EMBEDDED_FORMULA = re.compile(r"""(?<=[;\t\r\n])(?=[ "]*[=+@-])""")
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")  # most are invalid in a workbook's XML


def write_csv(rows: Iterable[Row], stream: TextIO) -> None:
    """Write comma-separated values, with an apostrophe before text that would be converted."""
    writer = csv.writer(stream, lineterminator="\n")
    for row in rows:
        writer.writerow([_escape_text(cell) if isinstance(cell, str) else cell for cell in row])


def write_workbook(rows: Iterable[Row], path: Path) -> None:
    """Write a new .xlsx file, whose cells have types and so need no apostrophes."""
    workbook = Workbook()
    for row_number, row in enumerate(rows, start=1):
        for column_number, value in enumerate(row, start=1):
            cell = workbook.active.cell(row_number, column_number)
            if isinstance(value, str):
                cell.value = CONTROL_CHARACTER.sub(" ", value)
                cell.data_type, cell.number_format = "s", "@"  # openpyxl infers formulas from "="
            else:
                cell.value = value
    with path.open("xb") as file:
        workbook.save(file)


def _escape_text(text: str) -> str:
    """
    >>> [_escape_text(text) for text in ("s1001", "1001", "007", "a;=1+1;")]
    ['s1001', '1001', "'007", "a;'=1+1;"]
    """
    text = EMBEDDED_FORMULA.sub("'", text)
    return f"'{text}" if CONVERTED_TEXT.match(text) else text
