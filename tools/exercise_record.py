"""Keep a lesson's exercises, as they are to be handed out, in the notebook's metadata.

A lecturer who tries the exercises edits the same file that the student edition is made from. The
record holds the cells from the first exercise to the end, without worked solutions or outputs.
"""

import ast
import re

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

RECORD_KEY = "unsolved_exercises"
EXERCISE_HEADING = re.compile(r"^### Exercise ", re.MULTILINE)
CHECK_CALL = re.compile(r"check[\w.]*\([\w, ]+\)")


def get_tags(cell: NotebookNode) -> list[str]:
    """The cell's tags, if it has any."""
    return list(cell.metadata.get("tags", []))


def is_solution(cell: NotebookNode) -> bool:
    """Whether the cell is a worked solution, by its tag or by its heading."""
    return "solution" in get_tags(cell) or "<summary>worked solution" in cell.source.lower()


def find_first_exercise(notebook: NotebookNode) -> int:
    """The index of the cell with the first exercise's statement, or the number of cells."""
    recorded_ids = {entry["id"] for entry in notebook.metadata.get(RECORD_KEY, [])}
    for index, cell in enumerate(notebook.cells):
        if cell.id in recorded_ids or EXERCISE_HEADING.search(cell.source):
            return index
    return len(notebook.cells)


def build_record(notebook: NotebookNode) -> list[dict[str, str | list[str]]]:
    """The record of the exercises as they stand in the cells."""
    return [
        {"id": cell.id, "cell_type": cell.cell_type, "source": cell.source, "tags": get_tags(cell)}
        for cell in notebook.cells[find_first_exercise(notebook) :]
        if not is_solution(cell)
    ]


def update_record(notebook: NotebookNode) -> None:
    """Record the exercises. Raise a ValueError instead if a cell may hold an answer."""
    for cell in notebook.cells[find_first_exercise(notebook) :]:
        if cell.cell_type == "code" and not is_solution(cell) and not _is_unsolved(cell.source):
            raise ValueError(
                f"the cell that starts with {cell.source.splitlines()[0]!r} may hold an answer. "
                "Among the exercises, code must be a check, or functions that have no return and "
                "end in `raise NotImplementedError`."
            )
    notebook.metadata[RECORD_KEY] = build_record(notebook)


def restore_exercises(notebook: NotebookNode) -> None:
    """Replace the cells from the first exercise on by the recorded ones."""
    constructors = {"code": new_code_cell, "markdown": new_markdown_cell}
    notebook.cells[find_first_exercise(notebook) :] = [
        constructors[entry["cell_type"]](
            entry["source"], id=entry["id"], metadata={"tags": entry["tags"]}
        )
        for entry in notebook.metadata[RECORD_KEY]
    ]


def _is_unsolved(source: str) -> bool:
    """Whether the source holds nothing but imports, stubs, and calls that check them."""
    try:
        return all(map(_is_unsolved_statement, ast.parse(source).body))
    except SyntaxError:  # IPython's own syntax, such as %timeit
        return False


def _is_unsolved_statement(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        has_return = any(isinstance(child, ast.Return) for child in ast.walk(node))
        return ast.unparse(node.body[-1]).startswith("raise NotImplementedError") and not has_return
    return isinstance(node, ast.Import | ast.ImportFrom) or bool(
        CHECK_CALL.fullmatch(ast.unparse(node))
    )
