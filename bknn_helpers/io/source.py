"""A file's contents as streams of text: one, or one for each sheet of a workbook."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from io import SEEK_END, BytesIO, StringIO, TextIOWrapper
from os import PathLike
from pathlib import Path
from typing import IO, Any, BinaryIO, TextIO
from zipfile import BadZipFile, ZipFile

lazy from bs4 import UnicodeDammit
lazy from python_calamine import CalamineError, CalamineWorkbook, CellError

type File = str | PathLike[str] | IO[Any]

MAX_BYTE_COUNT = 500_000_000  # its numbers then take about 1 GB
SAMPLE_SIZE = 4_000_000  # bytes that tell the encoding
CHUNK_SIZE = 500_000  # characters that are split into cells at a time
ZIP_SIGNATURE = b"PK\x03\x04"
NOT_A_TABLE = (
    "it is empty, or not text or an .xlsx workbook. Save a spreadsheet as .xlsx or CSV, and pass "
    "arrays from .mat or .npz files to bk.CauchyProblem."
)


def get_file_name(file: File) -> str:
    if isinstance(file, str | PathLike):
        return str(file)
    if not hasattr(file, "read"):
        raise ValueError(f"file is a {type(file).__name__}. Pass a path, or an open file.")
    return str(getattr(file, "name", "the file"))


@contextmanager
def open_sheets(file: File) -> Iterator[dict[str, TextIO]]:
    """By the sheet's title, which is empty for a text file."""
    with _open_binary(file) as stream:
        _validate_size(stream.seek(0, SEEK_END))
        stream.seek(0)
        sample = stream.read(SAMPLE_SIZE)
        stream.seek(0)
        if sample.startswith(ZIP_SIGNATURE):
            yield _load_workbook(stream)
            return
        # The sample's end may cut a character in two.
        is_cut = len(sample) == SAMPLE_SIZE
        decoded = decode_text(sample.rstrip(bytes(range(128, 256))) if is_cut else sample)
        if not (text := decoded.unicode_markup) or text.isspace() or "\0" in text:
            raise ValueError(NOT_A_TABLE)
        with TextIOWrapper(stream, decoded.original_encoding, errors="replace") as wrapper:
            yield {"": wrapper}


def decode_text(content: bytes) -> UnicodeDammit:
    """Decode UTF-8, UTF-16 with a byte order mark, or Windows-1252."""
    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])


def read_chunks(text: TextIO) -> Iterator[str]:
    """The remaining lines, some at a time, so that a large text is never held whole."""
    while chunk := text.read(CHUNK_SIZE) + text.readline():
        # A quoted cell may span lines.
        is_open, end = chunk.count('"') % 2, len(chunk) + CHUNK_SIZE
        while is_open and len(chunk) < end and (line := text.readline()):
            chunk, is_open = chunk + line, (is_open + line.count('"')) % 2
        if "\0" in chunk:
            raise ValueError(NOT_A_TABLE)
        yield chunk.removesuffix("\n")


def _open_binary(file: File) -> BinaryIO:
    if isinstance(file, str | PathLike):
        return Path(file).expanduser().open("rb")
    content = file.read(MAX_BYTE_COUNT + 1)
    return BytesIO(content.encode(errors="replace") if isinstance(content, str) else content)


def _validate_size(byte_count: int) -> None:
    if byte_count > MAX_BYTE_COUNT:
        raise ValueError(
            f"it holds over {MAX_BYTE_COUNT / 1e6:g} MB, which is the limit. Export one frequency "
            "or fewer points, or pass arrays to bk.CauchyProblem."
        )


def _load_workbook(stream: BinaryIO) -> dict[str, TextIO]:
    sheets: dict[str, TextIO] = {}
    try:
        _validate_size(sum(member.file_size for member in ZipFile(stream).infolist()))
        stream.seek(0)
        workbook = CalamineWorkbook.from_filelike(stream)
        for title in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            sheets[title] = StringIO()
            writer = csv.writer(sheets[title], "excel-tab", lineterminator="\n")
            writer.writerows(map(_format_cell, row) for row in rows)
    except (BadZipFile, CalamineError) as error:
        raise ValueError(f"{NOT_A_TABLE} (As a workbook: {error}.)") from error
    return sheets


def _format_cell(cell: object) -> object:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else " ".join(str(cell).split())
