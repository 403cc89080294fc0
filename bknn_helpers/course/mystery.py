"""A mystery assignment: a data file for each student, and a score for the field handed back.

The instructor's secret and a student's id fix the problem, so there is no answer key to store.
"""

import argparse
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from io import StringIO
from pathlib import Path

from ..io.source import decode_text
from .mystery_problem import format_handout, list_id_spellings, score_answer
from .spreadsheet import Row, write_csv, write_workbook

MIN_SECRET_LENGTH = 16  # a student can test guesses against their own file
HEADER = ["student", "relative error", "score", "problem"]
SYSTEM_FILE = re.compile(r"\..*|~\$.*|Thumbs\.db|desktop\.ini|__MACOSX")
# Reports and workbooks, for which the reader's error would only distract from the answer's.
BINARY_SUFFIXES = {".doc", ".docx", ".jpg", ".ods", ".odt", ".pdf", ".png", ".xls", ".xlsx", ".zip"}


def main(arguments: list[str] | None = None) -> None:
    """The command line."""
    parser = argparse.ArgumentParser(
        prog="python -m bknn_helpers.course.mystery", description=__doc__
    )
    parser.add_argument("action", choices=["make", "score"])
    parser.add_argument("secret", type=Path, help="a text file that holds your secret")
    parser.add_argument("directory", type=Path, help="where the files ID.csv go, or were handed in")
    parser.add_argument("ids", nargs="*", help="the students; score takes all files by default")
    parser.add_argument("--output", type=Path, help="a new .xlsx file for score's table")
    options = parser.parse_args(arguments)
    if (output := options.output) and (options.action != "score" or output.suffix != ".xlsx"):
        parser.error("--output goes with score, and takes a name that ends in .xlsx")
    if output and output.exists():
        sys.exit(f"{output} exists, and may hold your edits. Pass another --output.")
    try:
        # PowerShell leaves ~ to the program.
        secret, directory = read_secret(options.secret.expanduser()), options.directory.expanduser()
        if options.action == "make":
            write_handouts(secret, directory, options.ids)
            return
        rows = score_directory(secret, directory, options.ids)
        if output:
            write_workbook([HEADER, *rows], output)
        else:
            write_csv([HEADER, *rows], sys.stdout)
        scored_count = sum(problem is None for *_, problem in rows)
        print(f"{scored_count} of {len(rows)} rows have a score.", file=sys.stderr)
    except (OSError, ValueError) as error:
        sys.exit(str(error))


def read_secret(path: Path) -> str:
    """The same secret whatever the file's encoding and line endings."""
    secret = StringIO(decode_text(path.read_bytes()).unicode_markup, newline=None).read().strip()
    if len(secret) < MIN_SECRET_LENGTH:
        raise ValueError(
            f"The secret in {path} is too short. Use {MIN_SECRET_LENGTH} random characters or more."
        )
    return secret


def write_handouts(secret: str, directory: Path, student_ids: list[str]) -> None:
    """Write ID.csv for each student, or nothing if that would change an existing file."""
    if not student_ids:
        raise ValueError("No student is named. List their ids after the directory.")
    counts = Counter(map(_normalize_id, student_ids))
    if repeated := [name for name in student_ids if counts[_normalize_id(name)] > 1]:
        raise ValueError(
            f"The ids {', '.join(repeated)} repeat, ignoring case. List each only once."
        )
    handouts = {
        directory / f"{list_id_spellings(student_id)[0]}.csv": format_handout(secret, student_id)
        for student_id in student_ids
    }
    for path, text in handouts.items():
        if path.exists() and path.read_text(errors="replace") != text:
            raise ValueError(
                f"{path} exists and differs, so nothing was written. Use a new directory."
            )
    directory.mkdir(parents=True, exist_ok=True)
    for path, text in handouts.items():
        path.write_text(text)
    print(f"{len(handouts)} files are in {directory}.")


def score_directory(secret: str, directory: Path, student_ids: list[str]) -> list[Row]:
    """A row for each id or, if none is listed, for each student who handed in a file."""
    if not directory.is_dir():
        raise ValueError(f"{directory} is not a directory. Name the one that holds the answers.")
    submissions = defaultdict(list)
    for path in sorted(directory.iterdir(), key=lambda path: (not _is_csv(path), path.name)):
        if not SYSTEM_FILE.fullmatch(path.name):
            submissions[_normalize_id(path.stem)].append(path)
    if not submissions:
        raise ValueError(f"{directory} is empty. Name the directory that holds the answers.")
    rows: list[Row] = []
    for student_id in student_ids or sorted(paths[0].stem for paths in submissions.values()):
        name = unicodedata.normalize("NFC", student_id)
        try:
            error, score = _score_files(secret, student_id, submissions[_normalize_id(student_id)])
            rows.append([name, round(error, 4), score, None])
        except ValueError as reason:
            rows.append([name, None, None, str(reason)])
    # A misnamed file may be the answer of a student who seems to have none.
    unmatched = submissions.keys() - set(map(_normalize_id, student_ids)) if student_ids else []
    names = sorted(path.name for key in unmatched for path in submissions[key])
    return [
        *rows,
        *([name, None, None, "This file is named after no listed id."] for name in names),
    ]


def _score_files(secret: str, student_id: str, paths: list[Path]) -> tuple[float, int]:
    """Score the answer among one student's files, which may include a report. A CSV file wins."""
    results: dict[Path, tuple[float, int]] = {}
    failures = []
    for path in paths:
        if not _is_csv(path) and any(map(_is_csv, results)):
            break
        if path.is_dir() or path.suffix.lower() in BINARY_SUFFIXES:
            failures.append(f"{path.name} is not a CSV file.")
            continue
        try:
            results[path] = score_answer(secret, student_id, path)
        except (OSError, ValueError) as error:
            failures.append(str(error))
    if len(set(results.values())) > 1:
        names = " and ".join(path.name for path in results)
        raise ValueError(f"The files {names} hold different answers. Keep only one of them.")
    if not results:
        raise ValueError(" ".join(failures) or "No file was handed in.")
    return next(iter(results.values()))


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def _normalize_id(student_id: str) -> str:
    """A key that ignores letter case and how accents are encoded."""
    return unicodedata.normalize("NFD", student_id.strip()).casefold()


if __name__ == "__main__":
    main()
