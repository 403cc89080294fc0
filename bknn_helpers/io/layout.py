"""Find a table's header among the first lines of a text, and the delimiter of its rows."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TextIO

import numpy as np

from .header import PART_WORDS, Column, Part, parse_column, parse_header
from .numbers import parse_number
from .selection import ColumnNames, match_columns
from .units import METRES, RADIANS, parse_frequency_title

# A spreadsheet's #N/A, #NV, #DIV/0! or ##### is a cell, and starts no comment. CST draws a rule.
COMMENT = re.compile(
    r'\s*("?(#(?!(N/[A-Z]|NV|[A-Z/0]+[!?]|#+)[,;\t]+-?\d)|%|//|\*\*)|[-=_]{4,}\W*$)'
)
DELIMITERS = ("\t", ";", ",", " ")
MAX_HEADER_LINE = 1000
# Between spaces, a name keeps its unit and COMSOL's parameters: p (Pa) @ freq=100.
PARAMETER = rf" \S+=\S+| \d+:| [\d.]+| ?\w?Hz\b,?| (?:{'|'.join(METRES | RADIANS)}),?(?!\S)"
SPACED_NAME = rf'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]])?(?: @(?:{PARAMETER})+)?'
HFSS_HEADER = re.compile(r'\W*(?:X, *Y, *Z, *)?((Complex )?(?:(Vector) |Scalar )?data "(.*)")\W*')
CURVILINEAR = re.compile(r"(?i)coordinate system\W+(spher|cyl|conic)|\b(theta|phi|azimuth)\b|[θφ]")


@dataclass(frozen=True, eq=False)
class Layout:
    """The header follows the `preamble`. `header_lines` are it and the rows of units or parts."""

    preamble: list[str]
    header_lines: list[str]
    columns: list[Column]
    delimiter: str

    @property
    def title_text(self) -> str:
        """With a note such as "Units: mm" beside the header."""
        return "\n".join([*self.preamble, *re.findall(r"(?i)\bunits?:.*", self.header_lines[0])])

    @property
    def is_export(self) -> bool:
        """Whether COMSOL, FEKO or HFSS wrote it. They name a column after its expression."""
        is_feko = any(line.startswith("##File Type") for line in self.preamble)
        return self.is_comsol or is_feko or bool(HFSS_HEADER.fullmatch(self.header_lines[0]))

    @property
    def is_comsol(self) -> bool:
        return any(re.match(r'"?%.*(COMSOL|Length unit)', line) for line in self.preamble)


class MissingHeaderError(ValueError):
    """No line names the coordinates."""


def find_layout(text: TextIO, names: ColumnNames) -> Layout:
    """Of the line that names x, y and the most other quantities, before the first numbers."""
    text.seek(0)
    lines = [line.lstrip("\ufeff").rstrip("\n") for line in islice(text, MAX_HEADER_LINE + 3)]
    candidates: list[tuple[int, int, list[Column], str]] = []
    for index, line in enumerate(lines):
        if candidates and not COMMENT.match(line) and has_numbers(line):
            break
        for columns, delimiter in list_header_readings(line):
            if {"x", "y"} <= (matches := match_columns(columns, names)).keys():
                candidates.append((len(matches), index, columns, delimiter))
    else:
        if candidates:
            raise ValueError(
                f"no numbers follow the header in line {candidates[-1][1] + 1}. Add them."
            )
        raise _create_missing_header_error(lines)

    # A title may mention x and y too. The header has as many names as the first row has cells.
    rank = max(each[:2] for each in candidates)
    readings = [each[2:] for each in candidates if each[:2] == rank]
    fitting = (
        (columns, delimiter)
        for columns, own in readings
        for delimiter in (own, *DELIMITERS)
        if len(split_line(line, delimiter)) == len(columns)
        and not (delimiter == " " and re.search(r"[,;] ", line))
    )
    layout = Layout(lines[: rank[1]], [lines[rank[1]]], *next(fitting, readings[0]))
    coordinates = [
        each[0] for axis, each in match_columns(layout.columns, names).items() if axis in "xy"
    ]
    if any(CURVILINEAR.search(column.text) for column in coordinates):
        raise _create_missing_header_error(lines)
    for other_index, other in enumerate(lines[:index]):
        if other_index != rank[1]:
            layout = _add_header_row(layout, other, coordinates, other_index > rank[1])
    return layout


def list_header_readings(line: str) -> Iterator[tuple[list[Column], str]]:
    """Each way in which a line may be a list of names, with its delimiter."""
    if match := HFSS_HEADER.fullmatch(line):
        yield _expand_hfss_header(*match.groups()), " "
        return
    line = re.sub(r"(?i)^\s*[#%/]+ *(columns: *)?", "", line)
    for delimiter in DELIMITERS[:-1]:
        if delimiter in line:
            # COMSOL does not quote the commas in "p @ freq=200, gap=2".
            cells = split_line(re.sub(r",(?= \w+=)", "\0", line), delimiter)
            yield parse_header(cell.replace("\0", ",") for cell in cells), delimiter
    yield parse_header(name.strip('"') for name in re.findall(SPACED_NAME, line)), " "
    yield parse_header(re.split(r"\s{2,}", line.strip())), " "


def split_line(line: str, delimiter: str) -> list[str]:
    line = " ".join(line.split()) if delimiter == " " else line
    limited = line[: csv.field_size_limit()]
    return [
        c.strip()
        for c in next(csv.reader([limited], delimiter=delimiter, skipinitialspace=True), [])
    ]


def has_numbers(line: str) -> bool:
    return any(
        sum(np.isfinite(parse_number(cell)) for cell in split_line(line, delimiter)) > 1
        for delimiter in DELIMITERS
    )


def _expand_hfss_header(
    text: str, is_complex: str, is_vector: str, expression: str
) -> list[Column]:
    """One expression stands for each of its components, and for their real and imaginary parts."""
    if not (is_complex or is_vector):
        return [*parse_header("XYZ"), replace(parse_column(3, expression), text=text)]
    components = re.fullmatch(r"(?:.*<)?(\w+),(\w+),(\w+)>\)*", expression)
    names = components.groups() if components else [expression + axis for axis in "xyz"]
    prefixes = ["Re ", "Im "] if is_complex else [""]
    cells = (
        prefix + name for name in (names if is_vector else [expression]) for prefix in prefixes
    )
    return parse_header([*"XYZ", *cells])


def _add_header_row(layout: Layout, line: str, coordinates: list[Column], is_below: bool) -> Layout:
    """With the units, parts or frequencies that another row has above or below the columns."""
    cells = split_line(line.lstrip("#%/ "), layout.delimiter)
    cells = [cell.strip("()[] ") for cell in cells] + [""] * (len(layout.columns) - len(cells))
    units = {cells[column.index].lower() for column in coordinates}
    has_lengths = units <= METRES.keys() and (is_below or len(units) == 1)  # not the title "in mm"
    has_frequencies = sum(bool(parse_frequency_title(cell)) for cell in cells) > 1
    has_text = not COMMENT.match(line) and any(re.search(r"[^\W\d]|°", cell) for cell in cells)
    is_blank = not any(cells[column.index].strip("-") for column in coordinates)
    is_header = has_lengths or (is_blank and has_text and (is_below or has_frequencies))
    if not is_header or (has_numbers(line) and not has_frequencies):
        return layout
    columns, name, frequency = [], "", None
    for column, cell in zip(layout.columns, cells, strict=False):
        # A merged cell has its text in the first of its columns.
        name = column.text or (name if cell else "")
        frequency = parse_frequency_title(cell) if cell else frequency
        label, at, parameters = name.partition("@")
        if frequency:
            column = replace(column, frequency=frequency[0], has_frequency_unit=frequency[1])
        elif PART_WORDS.get(cell.lower(), Part.WHOLE) is not Part.WHOLE:
            column = _reparse_column(column, f"{cell} {name}")
        elif cell and not column.unit:
            column = _reparse_column(column, f"{label} [{cell}] {at}{parameters}".strip())
        columns.append(column)
    return replace(layout, header_lines=[*layout.header_lines, line], columns=columns)


def _reparse_column(column: Column, text: str) -> Column:
    """What earlier rows stated about it remains."""
    parsed = parse_column(column.index, text)
    return replace(
        parsed,
        text=column.text or text,
        part=max(parsed.part, column.part, key=list(Part).index),
        unit=parsed.unit or column.unit,
        frequency=parsed.frequency or column.frequency,
        has_frequency_unit=parsed.has_frequency_unit or column.has_frequency_unit,
    )


def _create_missing_header_error(lines: list[str]) -> ValueError:
    start = next(
        (i for i, line in enumerate(lines) if not COMMENT.match(line) and has_numbers(line)), 1
    )
    if CURVILINEAR.search("\n".join(lines[:start])):
        return ValueError(
            "its positions seem to be spherical or cylindrical. Export Cartesian coordinates and a "
            "Cartesian component of the field, or convert both and pass them to bk.CauchyProblem."
        )
    return MissingHeaderError(
        f"no line names the columns x and y (see {lines[max(start - 1, 0)][:80]!r}). Add a header "
        'such as "x,y,u,nx,ny,dudn", or map your names with columns={"x": "...", "y": "..."}.'
    )
