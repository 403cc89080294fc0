"""Seconds to read each format of table, beside pandas, which only splits it into columns.

Usage: python benchmarks/formats.py
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measure import format_two_digits, measure_seconds, print_header, print_row, print_tables

import bknn_helpers as bk

ROW_COUNTS, FREQUENCY_COUNT = (100, 100_000), 20

type Call = Callable[[], object]


def write_tables(directory: Path, row_count: int) -> Iterator[tuple[str, Call, Call]]:
    """Each format's name, our call, and that of pandas."""
    values = np.random.default_rng(0).normal(size=(row_count, 5))
    pairs = pd.DataFrame(values, columns=["x", "y", "z", "u_re", "u_im"])
    points, u = pairs[["x", "y", "z"]], pairs.u_re + 1j * pairs.u_im
    polar = points.assign(level=20 * np.log10(np.abs(u)), phase=np.angle(u, deg=True))
    sweep = pairs.assign(f_Hz=100 + np.arange(row_count) * FREQUENCY_COUNT // row_count)
    read_problem = partial(bk.read_problem, equation=bk.Helmholtz(1))
    formats = [
        ("CSV", pairs, {}),
        ("semicolons and decimal commas", pairs, {"sep": ";", "decimal": ","}),
        ("level and phase, between spaces", polar, {"sep": " "}),
        ("complex cells, and labels", points.assign(u=u, label="A" + pairs.index.astype(str)), {}),
        (f"{FREQUENCY_COUNT} frequencies, by `read_sweep`", sweep, {}),
    ]
    for name, frame, options in formats:
        frame.to_csv(path := directory / "scan.csv", index=False, **options)
        read = partial(bk.read_sweep, path, 343) if frame is sweep else partial(read_problem, path)
        yield name, read, partial(pd.read_csv, path, **options)
    pairs.to_excel(path := directory / "scan.xlsx", index=False)
    yield "workbook", partial(read_problem, path), partial(pd.read_excel, path)


def print_format_table() -> None:
    print_header("Format", *(n for c in ROW_COUNTS for n in (f"{c:,} rows, s", "pandas, s")))
    rows: dict[str, list[str]] = {}
    with TemporaryDirectory() as directory:
        for row_count in ROW_COUNTS:
            for name, *calls in write_tables(Path(directory), row_count):
                seconds = map(measure_seconds, calls)
                rows.setdefault(name, []).extend(map(format_two_digits, seconds))
    for name, cells in rows.items():
        print_row(name, *cells)


if __name__ == "__main__":
    print_tables({"formats": print_format_table})
