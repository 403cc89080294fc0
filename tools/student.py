"""Write the student edition: the lessons without answers or outputs, and what they need to run."""

import argparse
import hashlib
import json
import re
import sys
from pathlib import Path

import nbformat
from exercise_record import RECORD_KEY, build_record, is_solution, restore_exercises

ROOT = Path(__file__).parent.parent
README_TEMPLATE = Path(__file__).with_name("student_readme.md")
MANIFEST = ".student-edition.json"  # the SHA-256 of each file that this command wrote
# An explicit list, so that a lecturer's own notes and docs/teaching.md are never handed out.
COPIED_PATTERNS = [
    *("LICENSE", "constraints.txt", "environment.yml", "pyproject.toml"),
    *(f"docs/{name}.md" for name in ("files", "notation", "performance", "reference")),
    *("bknn_helpers/**/*.py", "bknn_helpers/course/*.csv", "bknn_helpers/py.typed"),
]
LESSON_LINK = re.compile(r"^\| (\[[^]]+\]\((notebooks/[^)]+\.ipynb)\))", re.MULTILINE)
SOLUTION_MENTIONS = [
    " A worked solution is folded under each check.",
    ", and with a worked solution folded beneath",
]


def convert_lesson(path: Path, kernel: str) -> str:
    """The notebook with its exercises as recorded, and without solutions or outputs."""
    notebook = nbformat.read(path, as_version=4)
    advice = f"run: make outputs LESSONS=notebooks/{path.name}"
    if RECORD_KEY not in notebook.metadata:
        raise ValueError(f"{path.name} has no record of its exercises. To add it, {advice}")
    if build_record(notebook) != notebook.metadata[RECORD_KEY]:
        print(
            f"{path.name}: your edits to the exercises are left out. To hand them out, remove any "
            f"answers, in text too, and {advice}"
        )
    restore_exercises(notebook)
    notebook.cells = [cell for cell in notebook.cells if not is_solution(cell)]
    for cell in notebook.cells:
        for mention in SOLUTION_MENTIONS:
            cell.source = cell.source.replace(mention, "")
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    kernelspec = {"name": kernel, "display_name": kernel, "language": "python"}
    notebook.metadata = nbformat.from_dict({"kernelspec": kernelspec})
    return nbformat.writes(notebook) + "\n"


def build_edition(root: Path, kernel: str) -> dict[str, bytes]:
    """The content of each file, by its relative path. The lessons are those in the README."""
    paths = [path for pattern in COPIED_PATTERNS for path in root.glob(pattern)]
    paths = [path for path in paths if ".ipynb_checkpoints" not in path.parts]
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    lessons = LESSON_LINK.findall((root / "README.md").read_text())
    files |= {name: convert_lesson(root / name, kernel).encode() for _, name in lessons}
    for path in sorted(root.glob("notebooks/*.ipynb")):
        if f"notebooks/{path.name}" not in files:
            print(f"{path.name} is left out, since the README's table of lessons does not list it.")
    lesson_list = "\n".join(f"- {link}" for link, _ in lessons)
    files["README.md"] = README_TEMPLATE.read_text().format(lessons=lesson_list).encode()
    return files


def write_edition(files: dict[str, bytes], directory: Path) -> None:
    """Replace an earlier edition. Write nothing if that would overwrite any other content."""
    manifest = directory / MANIFEST
    previous_hashes = json.loads(manifest.read_text()) if manifest.exists() else {}
    unmodified = {
        name
        for name, digest in previous_hashes.items()
        if (directory / name).is_file() and _compute_hash((directory / name).read_bytes()) == digest
    }
    conflicts = [name for name in files.keys() - unmodified if (directory / name).exists()]
    if conflicts:
        raise ValueError(
            f"Nothing was written: {directory} holds {len(conflicts)} file(s) that this command "
            f"did not write, or that were edited since, such as {min(conflicts)}. Move them away, "
            "or name a new directory: make student OUTPUT=edition"
        )
    for name in unmodified - files.keys():
        (directory / name).unlink()
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    hashes = {name: _compute_hash(content) for name, content in files.items()}
    manifest.write_text(json.dumps(hashes, indent=1, sort_keys=True))

    present = {p.relative_to(directory).as_posix() for p in directory.rglob("*") if p.is_file()}
    if others := present - {*files, MANIFEST}:
        print(f"{len(others)} other file(s) are there too, such as {min(others)}. Check them.")


def _compute_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, default=ROOT / "build" / "student")
    parser.add_argument("--kernel", default="python3", help="the kernel that the notebooks request")
    options = parser.parse_args()
    output_directory = options.directory.expanduser()
    try:
        write_edition(build_edition(ROOT, options.kernel), output_directory)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    print(f"The student edition is in {output_directory}.")
