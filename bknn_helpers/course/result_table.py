"""Save a recovered field as a table that `read_problem` reads, and offer it for download."""

import re
from base64 import b64encode
from dataclasses import dataclass
from html import escape
from io import StringIO
from itertools import count
from pathlib import Path

import numpy as np

from ..bayes.solution import BayesSolution
from ..io.assembly import Scan
from ..validation import Array
from .spreadsheet import write_csv

MAX_STEM_LENGTH = 50  # characters; file systems limit a name to 255 bytes


@dataclass(frozen=True)
class DownloadLink:
    """It holds the file's contents, so it works wherever the notebook is shown."""

    path: Path
    content: bytes

    def __repr__(self) -> str:
        return f"Saved as {self.path}"

    def _repr_html_(self) -> str:
        name, data = escape(self.path.name), b64encode(self.content).decode()
        return f'Saved. <a download="{name}" href="data:text/csv;base64,{data}">Download {name}</a>'


def write_result_table(
    solution: BayesSolution, scan: Scan, rows: Array, source_name: str, label: str, directory: Path
) -> DownloadLink:
    """The name comes from the source and k, with a number if another result already has it."""
    columns, text = _list_columns(solution, scan, rows, source_name, label), StringIO()
    write_csv([list(columns), *zip(*columns.values(), strict=True)], text)
    content = text.getvalue().encode("utf-8-sig")  # Excel needs the mark to show B₂
    stem = re.sub(r"[^\w.-]+", "_", Path(source_name).stem)[:MAX_STEM_LENGTH]
    for number in count(1):
        suffix = f"_{number}" if number > 1 else ""
        path = directory / f"{stem}_recovered_k{scan.problem.equation.k.real:.4g}{suffix}.csv"
        if not path.exists():
            path.write_bytes(content)
        if path.read_bytes() == content:
            break
    return DownloadLink(path, content)


def _list_columns(
    solution: BayesSolution, scan: Scan, rows: Array, source_name: str, label: str
) -> dict[str, list[str | float]]:
    problem, columns = scan.problem, {}
    x, n, axes = problem.points[rows], problem.normals[rows], "xyz"[: problem.dimension]

    def add_column(name: str, unit: str, values: Array | complex | str) -> None:
        array, suffix = np.broadcast_to(values, len(rows)), f" ({unit})" if unit else ""
        parts = {"_re": array.real, "_im": array.imag} if np.iscomplexobj(array) else {"": array}
        columns.update({name + part + suffix: each.tolist() for part, each in parts.items()})

    for axis, coordinates in zip(axes, x.T, strict=True):
        add_column(axis, scan.length_unit, coordinates)
    add_column("u", scan.field_unit, solution.u(x))
    add_column("std", scan.field_unit, solution.std(x))
    if not np.isnan(n).any():
        unit = scan.length_unit and f"{scan.field_unit or 1}/m"
        for axis, components in zip(axes, n.T, strict=True):
            add_column(f"n{axis}", "", components)
        add_column("dudn", unit, solution.dudn(x, n))
        add_column("dudn_std", unit, solution.std(x, n))
    add_column("source_file", "", source_name)
    add_column("description", "", label)
    add_column("stated_k", scan.length_unit and "1/m", problem.equation.k)
    add_column("inferred_k", scan.length_unit and "1/m", solution.k)
    add_column("warning", "", solution.warning or "")
    return columns
