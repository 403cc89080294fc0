"""Split the rows under a header into cells, and keep only their numbers, a chunk at a time."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from itertools import compress, islice, zip_longest
from typing import TextIO

import numpy as np
lazy import pandas as pd

from ..validation import Array, format_items
from .header import format_columns
from .layout import COMMENT, Layout, has_numbers, list_header_readings, split_line
from .numbers import parse_numbers
from .selection import QUANTITIES, ColumnNames, match_columns
from .source import read_chunks
from .units import parse_frequency_title

SPECIAL_MARKS = ("#", "%", "*", '"', "//")  # of a comment or a quoted cell
MAX_TITLE_LENGTH = 80  # of a line that states a block's frequency
# In cells between NULs: a point or comma, other than that of a number such as 1,500 or 1.500.
CLEAR_DECIMAL = re.compile(r"(?:^|\0)(?! *-?[1-9]\d{0,2}[,.]\d{3} *(?:\0|$))[^\0,.]*[,.]")


@dataclass(eq=False)
class ParsedColumn:
    """One column. After its first cell that is no number, `values` are only the cells' hashes.

    Attributes
    ----------
    first_invalid
        The line number and the text of that cell.
    marks
        For a point and a comma: the first line number that has one, and how many there are.
    """

    values: Array = field(default_factory=lambda: np.zeros(0))
    first_invalid: tuple[int, str] | None = None
    marks: dict[str, tuple[int, int]] = field(default_factory=dict)
    has_clear_decimal: bool = False

    def add_values(self, values: Array) -> None:
        """In place, since joining the chunks at the end would double the memory."""
        self.values = self.values.astype(np.result_type(self.values, values), copy=False)
        self.values.resize(len(self.values) + len(values), refcheck=False)
        self.values[-len(values) :] = values

    def add_marks(self, mark: str, line_number: int, count: int) -> None:
        first_line_number, total = self.marks.get(mark, (line_number, 0))
        self.marks[mark] = first_line_number, total + count

    def extend(self, cells: Sequence[str], line_numbers: Sequence[int]) -> None:
        if self.first_invalid is None:
            joined = "\0".join(cells)
            values = parse_numbers(cells, joined)
            if (is_invalid := np.isinf(values)).any():
                row = int(is_invalid.argmax())
                self.first_invalid = line_numbers[row], cells[row]
            for mark in (mark for mark in ",." if mark in joined):
                row = joined.count("\0", 0, joined.index(mark))
                self.add_marks(mark, line_numbers[row], joined.count(mark))
            self.has_clear_decimal = self.has_clear_decimal or bool(CLEAR_DECIMAL.search(joined))
        if self.first_invalid:
            values = np.array([hash(cell.strip()) for cell in cells], float)
        self.add_values(values)


class Table:
    """The rows of a text. A repeated header, or a title with a frequency, starts a new block."""

    def __init__(self, text: TextIO, layout: Layout, names: ColumnNames) -> None:
        self.layout, self.cells = layout, [ParsedColumn() for _ in layout.columns]
        titles = [title for line in layout.preamble if (title := parse_frequency_title(line))]
        # By the line number at which it starts: each block's frequency, and if that had a unit.
        self.blocks = {0: titles[-1] if titles else None}
        self._has_labels = all(
            layout.columns[0] not in each for each in match_columns(layout.columns, names).values()
        )
        self._row_sizes: list[Array] = []  # for each chunk: line numbers, and counts of cells
        text.seek(0)
        line_number = 1 + len([*islice(text, len(layout.preamble) + 1)])
        for chunk in read_chunks(text):
            line_numbers = np.arange(line_number, line_number + chunk.count("\n") + 1)
            if not self._add_plain_chunk(chunk, line_numbers):
                self._add_rows(self._split_rows(dict(self._select_lines(chunk, line_number))))
            line_number += len(line_numbers)
        self.line_numbers, self.cell_counts = np.hstack(self._row_sizes)
        self._row_sizes.clear()

    @property
    def block_indices(self) -> Array:
        """Of each row."""
        return np.searchsorted(list(self.blocks), self.line_numbers) - 1

    def validate_rows(self, is_invalid: Array, cause: str, remedy: str) -> None:
        """Raise a ValueError that names the first line in which `is_invalid` holds."""
        if is_invalid.any():
            raise ValueError(
                f"line {format_items(self.line_numbers[is_invalid], 1)} {cause}. {remedy}"
            )

    def _add_rows(self, numbered_rows: Iterable[tuple[int, list[str]]]) -> None:
        if not (rows_by_line := dict(numbered_rows)):
            return
        line_numbers, rows = list(rows_by_line), list(rows_by_line.values())
        columns, header = list(zip_longest(*rows, fillvalue="")), self.layout.columns
        for index, cells in enumerate(self.cells):
            cells.extend(columns[index] if index < len(columns) else [""] * len(rows), line_numbers)
        self._row_sizes.append(np.array([line_numbers, [*map(len, rows)]], np.int32))
        self.line_numbers = self._row_sizes[-1][0]
        excess = zip(*columns[len(header) :], strict=True)
        self.validate_rows(
            np.array([any(map(str.strip, row)) for row in excess], bool),
            f"has more cells than the {len(header)} of the header, {format_columns(header)}",
            "Name every column, that of R's row names too. "
            "With decimal commas, separate the cells by semicolons.",
        )

    def _add_plain_chunk(self, chunk: str, line_numbers: Array) -> bool:
        """Only for speed: let pandas read full rows whose cells are like those above them."""
        delimiter, width, row_count = self.layout.delimiter, len(self.cells), len(line_numbers)
        is_decided = any(cells.has_clear_decimal for cells in self.cells)
        if not is_decided or any(mark[0] in chunk and mark in chunk for mark in SPECIAL_MARKS):
            return False
        # pandas fills a short row, and refuses a long one.
        cell_count = len(chunk.split()) if delimiter == " " else chunk.count(delimiter) + row_count
        is_real = [not (c.first_invalid or np.iscomplexobj(c.values)) for c in self.cells]
        has_commas = any("," in cells.marks for cells in compress(self.cells, is_real))
        mark = "," if has_commas and delimiter != "," else "."
        try:
            frame = pd.read_csv(
                BytesIO(chunk.encode()),
                sep=r"\s+" if delimiter == " " else delimiter,
                header=None,
                dtype={index: float if each else object for index, each in enumerate(is_real)},
                decimal=mark,
                keep_default_na=False,
                na_values={index: ["", "nan", "NaN"] for index in compress(range(width), is_real)},
            )
        except ValueError:
            return False
        if frame.shape != (row_count, width) or cell_count != frame.size:
            return False
        reals = frame.loc[:, is_real].to_numpy(float)
        if np.isinf(reals).any() or np.isnan(reals).all(axis=1).any():  # a title has no number
            return False
        for cells, values in zip(compress(self.cells, is_real), reals.T, strict=True):
            cells.add_values(values)
            if (is_fraction := np.abs(np.trunc(values) - values) > 0).any():
                cells.add_marks(mark, line_numbers[is_fraction.argmax()], int(is_fraction.sum()))
        for index in np.flatnonzero(np.logical_not(is_real)):
            self.cells[index].extend(frame[index].tolist(), line_numbers.tolist())
        self._row_sizes.append(np.array([line_numbers, np.full(row_count, width)], np.int32))
        return True

    def _split_rows(self, lines: dict[int, str]) -> Iterator[tuple[int, list[str]]]:
        """The cells of each row that is not empty, with the number of its first line."""
        numbers, texts, start = list(lines), list(lines.values()), 0
        reader = csv.reader(texts, delimiter=self.layout.delimiter, skipinitialspace=True)
        try:
            for row in reader:
                # All but the first line of a row begin inside a quoted cell.
                quoted = texts[start + 1 : reader.line_num]
                if quoted and any(has_numbers(line.partition('"')[0]) for line in quoted):
                    raise csv.Error
                if row and (row[0] or any(map(str.strip, row))):
                    yield numbers[start], row
                start = reader.line_num
        except csv.Error:
            raise ValueError(
                f"line {numbers[start]} has a quotation mark that takes in the rows below it. "
                "Close or remove that mark."
            ) from None

    def _select_lines(self, chunk: str, first_number: int) -> Iterator[tuple[int, str]]:
        layout = self.layout
        for number, line in enumerate(chunk.split("\n"), first_number):
            if len(line) < MAX_TITLE_LENGTH and (title := parse_frequency_title(line)):
                self.blocks[number] = title
            elif line in layout.header_lines:
                self.blocks[number] = self.blocks[next(reversed(self.blocks))]
            elif COMMENT.match(line):
                self._validate_comment(number, line)
            else:
                if "(" in line:  # NumPy may pad the inside of a complex number
                    line = re.sub(r"\([^()]*j\)", lambda match: match[0].replace(" ", ""), line)
                if "#" in line and '"' not in line:
                    line = line.partition(" # ")[0]
                yield number, " ".join(line.split()) if layout.delimiter == " " else line

    def _validate_comment(self, number: int, line: str) -> None:
        columns = self.layout.columns
        is_row = len(split_line(line, self.layout.delimiter)) == len(columns)
        if self._has_labels and is_row and re.match(r"#\w", line):
            raise ValueError(
                f"line {number} may be a comment, or a row whose label starts with #. "
                "Put a space after the # of a comment, and remove it from a label."
            )
        for reading, _ in list_header_readings(line):
            names, own_names = ([c.name for c in each] for each in (reading, columns))
            is_known = self.layout.is_export or set(names) <= {*QUANTITIES, *own_names}
            is_header = is_known and {"x", "y"} <= set(names)
            if is_header and names != own_names and len(names) > 2:
                raise ValueError(
                    f"line {number} seems to start a second table. Join the two under one header."
                )
