"""Split a table by frequency, which its header, a column or its blocks' titles may state."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..validation import Array, format_items
from .header import Column
from .selection import FIELDS, Matches
from .table import Table
from .units import HERTZ, METRES
from .values import get_numbers

RELATIVE_TOLERANCE = 1e-6  # between frequencies that are the same
WAVENUMBER_TOLERANCE = 2e-3  # the same for k, which depends on a rounded wave speed


@dataclass(frozen=True, eq=False)
class Sweep:
    """The `row_values` and `column_values` are frequencies in Hz or, if `is_wavenumber`, k.

    A NaN applies to all of the sweep, as for the unmeasured nodes and the coordinates.
    """

    row_values: Array
    column_values: list[float]
    has_unit: bool = True
    is_wavenumber: bool = False

    @cached_property
    def values(self) -> list[float]:
        """In increasing order."""
        values = np.unique([*np.unique(self.row_values), *self.column_values])
        return values[~np.isnan(values)].tolist()

    def find_value(self, expected: float) -> float | None:
        tolerance = WAVENUMBER_TOLERANCE if self.is_wavenumber else RELATIVE_TOLERANCE
        nearest = min(self.values, key=lambda value: abs(value - expected))
        return nearest if abs(nearest - expected) <= tolerance * expected else None

    def select_value(self, matches: Matches, value: float | None) -> tuple[Matches, Array]:
        """The columns and a mask of the rows at one of the values, or at all for None."""
        if value is None:
            return matches, np.full(len(self.row_values), True)
        groups = {name: select_columns(columns, value) for name, columns in matches.items()}
        is_selected = np.isnan(self.row_values) | (self.row_values == value)
        return {name: columns for name, columns in groups.items() if columns}, is_selected

    def __str__(self) -> str:
        if self.is_wavenumber:
            return f"k = {format_items([f'{value:.6g}' for value in self.values], 12)}"
        scale, unit = max(
            (s, u) for s, u in [(0, "Hz"), (1e6, "MHz"), (1e9, "GHz")] if s <= self.values[0]
        )
        text = format_items([f"{value / (scale or 1):.9g}" for value in self.values], 40)
        return f"{text} {unit}" if self.has_unit or scale else f"{text} (taken as Hz)"


def select_columns(columns: list[Column], frequency: float | None) -> list[Column]:
    return [c for c in columns if frequency is None or c.frequency in (None, frequency)]


def find_sweep(table: Table, matches: Matches, is_column_named: bool) -> Sweep:
    sweep = _parse_sweep(table, matches, is_column_named)
    if np.inf not in sweep.values:
        return sweep
    if len(table.blocks) == 1 and not sweep.column_values:  # then only a title is unclear
        return Sweep(np.full(len(sweep.row_values), np.nan), [])
    raise ValueError(
        "it has a frequency such as 1,000 Hz, whose comma may separate thousands or decimals. "
        "Remove the comma, or write a point."
    )


def _parse_sweep(table: Table, matches: Matches, is_column_named: bool) -> Sweep:
    rows = np.full(len(table.line_numbers), np.nan)
    # If the user named one of u's columns, those of dudn at other frequencies do not count.
    tagged = [[c for c in matches.get(name, []) if c.frequency is not None] for name in FIELDS]
    if columns := next(filter(None, tagged), None):
        values = [column.frequency or 0 for column in columns]
        return Sweep(rows, values, all(column.has_frequency_unit for column in columns))
    for column in matches.get("frequency", []):
        if sweep := _parse_frequency_column(table, column, is_column_named):
            return replace(sweep, row_values=_fill_frequencies(table, matches, sweep))
    titles = [title or (np.nan, True) for title in table.blocks.values()]
    frequencies, has_units = np.transpose(titles)
    is_feko = table.layout.is_export and not table.layout.is_comsol  # which always writes Hz
    return Sweep(frequencies[table.block_indices], [], bool(has_units.all()) or is_feko)


def _parse_frequency_column(table: Table, column: Column, is_named: bool) -> Sweep | None:
    cells, unit = table.cells[column.index], column.unit
    count = len(np.unique(cells.values))
    if not is_named and not column.name.startswith("f"):
        # A column called k may be an index or a property of the node, unless the nodes repeat.
        is_index = column.name == "k" and not unit and not (cells.values.real % 1 > 0).any()
        is_few = 2 * count <= len(cells.values) and not is_index
        if cells.first_invalid or not (is_few or _has_repeated_positions(table)):
            return None
    if not is_named and count == 1 and cells.first_invalid:  # a label, such as "1 kHz"
        return None
    values = get_numbers(table, column)
    if re.fullmatch("k0?|wavenumber", column.name):
        return Sweep(values / METRES.get(unit.rpartition("/")[2], 1), [], is_wavenumber=True)
    if re.fullmatch("wavelength|lambda|λ", column.name):
        with np.errstate(divide="ignore"):
            return Sweep(2 * np.pi / values / METRES.get(unit, 1), [], is_wavenumber=True)
    unit = unit or ("rad/s" if column.name in ("omega", "ω") else "")
    if unit and unit not in HERTZ:
        raise ValueError(
            f"the unit of {column.text!r} is not one of Hz, kHz, MHz, GHz and rad/s. Change it or, "
            'if that is no frequency, pass columns={"frequency": None}.'
        )
    return Sweep(values * HERTZ[unit or "hz"], [], bool(unit))


def _fill_frequencies(table: Table, matches: Matches, sweep: Sweep) -> Array:
    """Merged cells state a frequency once, in its first row. Only a zero holds at all of them."""
    is_stated = ~np.isnan(sweep.row_values)
    fields = [table.cells[c.index] for name in FIELDS for c in matches.get(name, [])]
    is_nonzero = np.any([np.abs(f.values) > 0 for f in fields if not f.first_invalid], axis=0)
    if len(sweep.values) < 2 or not (is_invalid := is_nonzero & ~is_stated).any():
        return sweep.row_values
    if is_stated[0] and is_stated.sum() == len(sweep.values):
        return sweep.row_values[is_stated][np.cumsum(is_stated) - 1]
    table.validate_rows(is_invalid, "has a measurement but no frequency", "Give one in each row.")
    return sweep.row_values


def _has_repeated_positions(table: Table) -> bool:
    axes = [table.cells[c.index].values for c in table.layout.columns if c.name in ("x", "y", "z")]
    return len(axes) < 2 or 2 * len(np.unique(np.column_stack(axes), axis=0)) <= len(axes[0])
