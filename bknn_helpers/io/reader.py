"""`read_problem` and `read_sweep`: a table with a row for each node."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from itertools import islice
from typing import TextIO

import numpy as np

from ..equations import Equation, Helmholtz, validate_equation
from ..problem import CauchyProblem
from ..validation import as_choice, as_number
from .assembly import Scan, assemble_scans, identify_columns
from .layout import Layout, MissingHeaderError, find_layout
from .selection import ColumnNames, Columns, Matches, validate_columns
from .source import File, get_file_name, open_sheets
from .sweep import Sweep, find_sweep
from .table import Table
from .units import HERTZ, parse_frequency_title

MIN_K_DIAMETER = 1e-3  # below it, a frequency without a unit cannot have been in Hz


def read_problem(
    file: File,
    equation: Equation,
    *,
    columns: Columns | None = None,
    frequency: float | None = None,
    sheet: str | None = None,
) -> CauchyProblem:
    """Read a text table or a workbook with the columns x, y[, z], u, nx, ny[, nz], dudn.

    Leave a cell empty where nothing was measured. If the file states a unit of length, the points
    are converted to metres, and k must be in 1/m. Print the problem to see what was read.

    Parameters
    ----------
    file
        A path, or an open file.
    columns
        The file's names for any of the quantities, such as ``{"u": "pressure"}``. A pair of names
        stands for real and imaginary parts, or for a magnitude and a phase. A name may add a unit
        that the file lacks, as in ``"phase (deg)"``. None leaves a quantity out.
    frequency
        In Hz: which to read, if the file has several.
    sheet
        The title of the sheet to read, if a workbook has several tables.

    Examples
    --------
    >>> import io, bknn_helpers as bk
    >>> file = io.StringIO("X;Y;p \\n 0;0;1,5 \\n 1;0;")
    >>> bk.read_problem(file, bk.Helmholtz(2), columns={"u": "p"}).u
    array([1.5, nan])
    """
    return read_scan(file, equation, columns, frequency, sheet).problem


def read_scan(
    file: File,
    equation: Equation,
    columns: Columns | None = None,
    frequency: float | None = None,
    sheet: str | None = None,
) -> Scan:
    """As `read_problem`, with the units and the frequency that the file states."""
    validate_equation(equation)
    names = validate_columns(columns)
    frequency = None if frequency is None else as_number("frequency", frequency)
    with _name_file_in_errors(file):
        table, matches, sweep = _read_table(file, names, sheet)
        value = _choose_value(sweep, frequency, equation)
        return next(assemble_scans(table, matches, names, sweep, {value: equation}))


def read_sweep(
    file: File,
    wave_speed: float,
    *,
    columns: Columns | None = None,
    frequency_unit: str | None = None,
    sheet: str | None = None,
) -> dict[float, CauchyProblem]:
    """Read every frequency of a file, as {frequency in Hz: problem}, in increasing order.

    Each problem has k = 2π × frequency / `wave_speed`. The speed is in m/s or, if the file states
    no unit of length, in the points' unit per second. `frequency_unit`, such as ``"GHz"``, is that
    of frequencies for which the file states none. The rest is as for `read_problem`.

    >>> import io, bknn_helpers as bk
    >>> file = io.StringIO("f (kHz),x,y,u \\n 1,0,0,5 \\n 2,0,0,7")
    >>> {f: problem.u.item() for f, problem in bk.read_sweep(file, wave_speed=343).items()}
    {1000.0: 5.0, 2000.0: 7.0}
    """
    names, speed = validate_columns(columns), as_number("wave_speed", wave_speed)
    unit = as_choice("frequency_unit", frequency_unit or "Hz", ("Hz", "kHz", "MHz", "GHz", "THz"))
    with _name_file_in_errors(file):
        table, matches, sweep = _read_table(file, names, sheet)
        if not sweep.values:
            raise ValueError(
                'it states no frequency. Name a column of them with columns={"frequency": "name"}, '
                "or read a single frequency with read_problem."
            )
        scale = (
            speed / (2 * np.pi)
            if sweep.is_wavenumber
            else 1
            if sweep.has_unit
            else HERTZ[unit.lower()]
        )
        # A static field, at 0 Hz, has no waves.
        frequencies = {value: float(f"{scale * value:.12g}") for value in sweep.values if value > 0}
        equations: dict[float | None, Equation] = {
            value: Helmholtz(2 * np.pi * each / speed) for value, each in frequencies.items()
        }
        problems = [
            scan.problem for scan in assemble_scans(table, matches, names, sweep, equations)
        ]
        is_static = all(problem.k_diameter < MIN_K_DIAMETER for problem in problems)
        if is_static and not (sweep.has_unit or frequency_unit):
            raise ValueError(
                f"its frequencies have no unit, and at {sweep} the nodes span almost no phase. "
                'Pass frequency_unit=, such as "GHz".'
            )
        return dict(zip(frequencies.values(), problems, strict=True))


@contextmanager
def _name_file_in_errors(file: File) -> Iterator[None]:
    name = get_file_name(file)
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Cannot read {name}: {error}") from None


def _read_table(file: File, names: ColumnNames, sheet: str | None) -> tuple[Table, Matches, Sweep]:
    with open_sheets(file) as sheets:
        if sheet is not None:
            sheets = {sheet: sheets[as_choice("sheet", sheet, sheets)]}
        table = Table(*_choose_sheet(sheets, names), names)
    matches = identify_columns(table, names)
    return table, matches, find_sweep(table, matches, bool(names.get("frequency")))


def _choose_sheet(sheets: dict[str, TextIO], names: ColumnNames) -> tuple[TextIO, Layout]:
    """The one with a table; or all that have one, as blocks, if their titles are frequencies."""
    layouts, errors = {}, []
    for title, text in sheets.items():
        try:
            layouts[title] = find_layout(text, names)
        except MissingHeaderError as error:
            errors.append(error)
    if not layouts:
        raise errors[0]
    if len(layouts) == 1:
        return next((sheets[title], layout) for title, layout in layouts.items())
    is_alike = len({tuple(each.preamble + each.header_lines) for each in layouts.values()}) == 1
    if is_alike and all(map(parse_frequency_title, layouts)):
        text, skipped_count = StringIO(), 0
        for title, layout in layouts.items():
            sheets[title].seek(0)
            text.writelines([f"{title}\n", *islice(sheets[title], skipped_count, None)])
            skipped_count = len(layout.preamble)
        return text, find_layout(text, names)
    titles = ", ".join(map(repr, layouts))
    raise ValueError(f"the sheets {titles} each hold a table. Choose one with sheet=.")


def _choose_value(sweep: Sweep, frequency: float | None, equation: Equation) -> float | None:
    if not sweep.values or (len(sweep.values) == 1 and (frequency is None or sweep.is_wavenumber)):
        return next(iter(sweep.values), None)
    if frequency and (
        value := sweep.find_value(equation.k.real if sweep.is_wavenumber else frequency)
    ):
        return value
    cause = (
        "it holds several frequencies"
        if frequency is None
        else f"it does not hold frequency={frequency:g}, but"
    )
    choice = (
        "one k in the equation, and its frequency="
        if sweep.is_wavenumber
        else "one in Hz as frequency="
    )
    raise ValueError(f"{cause}: {sweep}. Pass {choice}, or read them all with bk.read_sweep.")
