"""A quantity's values, from the columns that hold its parts."""

import re
from dataclasses import dataclass

import numpy as np

from ..validation import Array
from .header import ANGLE_NAMES, Column, Part, format_columns
from .table import Table
from .units import RADIANS, parse_level_unit

MAX_RADIANS = 2 * np.pi + 0.02  # with room for rounding; a larger phase is in degrees
LEVEL_TITLE = r"(?<![\d.])(?<!\d )\bdB"  # but not a setting, such as "gain 20 dB"
RADIAN_TITLE = r"(?i)\b(rad|radians?|unwrapped)\b(?!/)"


@dataclass(frozen=True, eq=False)
class Quantity:
    """Its value in each row of the table, its unit, and the columns that gave those."""

    values: Array
    unit: str
    columns: list[Column]


def get_numbers(table: Table, column: Column, is_real: bool = True) -> Array:
    """A column's values, with NaN for empty cells."""
    cells = table.cells[column.index]
    if cells.first_invalid:
        line_number, cell = cells.first_invalid
        raise ValueError(
            f"line {line_number} has {cell.strip()[:40]!r} in column {column.text!r}, which is no "
            "number. Move a unit to the header, remove a separator of thousands, leave the cell "
            "empty, or put # before a line that holds no data."
        )
    if is_real and np.iscomplexobj(cells.values):
        is_complex = np.abs(cells.values.imag) > 0
        table.validate_rows(
            is_complex, f"has a complex value under {column.text!r}", "Give a real number there."
        )
    return cells.values.real if is_real else cells.values


def combine_parts(
    table: Table, name: str, columns: list[Column], spare_columns: list[Column], is_chosen: bool
) -> Quantity:
    """`spare_columns` may complete it. If it `is_chosen`, the user or an export named it."""
    by_part = {column.part: column for column in columns}
    is_mixed = Part.WHOLE in by_part and {Part.REAL, Part.IMAGINARY} & by_part.keys()
    if len(by_part) < len(columns) or is_mixed or len({c.parameters for c in columns}) > 1:
        raise ValueError(
            f"{format_columns(columns)} may each hold {name}, or a part of it. Choose with "
            f'columns={{"{name}": "name"}}, or with a pair of names for its two parts. If two '
            "columns have the same name, rename one."
        )
    first = next(by_part[part] for part in Part if part in by_part)
    if name not in ("u", "dudn"):
        return Quantity(get_numbers(table, first), first.unit, [first])
    if first.name.startswith("-"):
        raise ValueError(f"{first.text!r} seems to hold a negative. Convert it to {name} itself.")
    following = next((c for c in spare_columns if c.index == first.index + 1), None)
    # The other part has the same name, or none; of those, it is the first to follow.
    spare_columns = [
        c
        for c in spare_columns
        if c.name in (first.name, "")
        or (c.name in ANGLE_NAMES and first.part in (Part.MAGNITUDE, Part.LEVEL))
    ]
    spare_columns.sort(key=lambda c: (not c.name, c.index < first.index, c.index), reverse=True)
    spares = {Part.PHASE if c.name in ANGLE_NAMES else c.part: c for c in spare_columns}
    if first.part in (Part.REAL, Part.IMAGINARY):
        other = spares.get(Part.IMAGINARY) if first.part is Part.REAL else None
        imaginary = by_part.get(Part.IMAGINARY) or (other if other and not other.name else None)
        if first.part is Part.REAL and imaginary:
            return _combine_pair(table, first, imaginary)
        if first.part is Part.IMAGINARY or other or not is_chosen:
            remedy = f'Name both parts of {name} with columns={{"{name}": ("real", "imaginary")}}.'
            if first.part is Part.REAL and not other:
                remedy += f' If it is real, pass one name: columns={{"{name}": {first.text!r}}}.'
            raise ValueError(f"{first.text!r} is half of a complex pair. {remedy}")
        return Quantity(get_numbers(table, first), first.unit, [first])

    values, phase = (
        get_numbers(table, first, is_real=False),
        by_part.get(Part.PHASE) or spares.get(Part.PHASE),
    )
    is_signed = first.part in (Part.WHOLE, Part.MAGNITUDE) and bool((values.real < 0).any())
    if first.part is Part.WHOLE and np.iscomplexobj(values):
        return Quantity(values, first.unit, [first])
    if phase and phase is not first and not (is_signed and is_chosen and first.part is Part.WHOLE):
        return _combine_pair(table, by_part.get(Part.MAGNITUDE, first), phase)
    if following and first.part is Part.WHOLE and not is_chosen:
        is_angle = following.name in ANGLE_NAMES or following.part is Part.PHASE
        if (is_angle and not is_signed) or (following.part, following.name) == (Part.IMAGINARY, ""):
            raise ValueError(
                f"{following.text!r} may be the other part of {first.text!r}. Pass "
                f'columns={{"{name}": {(first.text, following.text)}}} or, if it is not, '
                f'columns={{"{name}": {first.text!r}}}.'
            )
    if first.part is Part.WHOLE or is_signed or np.iscomplexobj(values):
        return Quantity(values, first.unit, [first])
    missing = "magnitude" if first.part is Part.PHASE else "phase"
    remedy = f'Export both, or name them with columns={{"{name}": ("magnitude", "phase")}}.'
    if first.part is Part.MAGNITUDE and "amp" in first.text.lower():
        remedy += f" If it is a real field that happens to be positive, rename it {name}."
    raise ValueError(
        f"{first.text!r} holds a {first.part} alone, and the {missing} is missing, so it does not "
        f"determine the field. {remedy}"
    )


def _combine_pair(table: Table, first: Column, second: Column) -> Quantity:
    a, b, unit = get_numbers(table, first), get_numbers(table, second), first.unit
    cause = f"has only one of {format_columns([first, second])}"
    table.validate_rows(np.isnan(a) != np.isnan(b), cause, "Give both parts, or neither.")
    if second.part is Part.IMAGINARY:
        if unit and second.unit and unit != second.unit:
            raise ValueError(
                f"the units of {format_columns([first, second])} differ. Convert them to one."
            )
        return Quantity(a + 1j * b, unit or second.unit, [first, second])
    if re.search("lag|delay", second.name):
        raise ValueError(
            f"{second.text!r} seems to hold a negative. Convert it to the phase itself."
        )
    if (
        first.part is not Part.LEVEL
        and not unit
        and re.search(LEVEL_TITLE, table.layout.title_text)
    ):
        raise ValueError(
            f"its titles mention dB, and {first.text!r} has no unit. Call it "
            f'"{first.text} (dB)", "{first.text} (dB SPL)" or "{first.text} (linear)", in the '
            "header or in a pair of names in columns=."
        )
    if first.part is Part.LEVEL:
        reference, unit = parse_level_unit(unit)
        a = reference * 10 ** (a / 20)
    table.validate_rows(
        a < 0,
        f"has a negative magnitude under {first.text!r}",
        f'If it is a level, call it "{first.text} (dB)", in the header or in columns=. If it is '
        f"the signed field, and {second.text!r} is not its phase, pass its one name in columns=.",
    )
    is_degrees = (np.abs(b) > MAX_RADIANS).any() and not re.search(
        RADIAN_TITLE, f"{table.layout.title_text} {second.text}"
    )
    if second.unit not in RADIANS and (second.unit or not is_degrees):
        raise ValueError(
            f'{second.text!r} may be in degrees or in radians. Call it "{second.text} (deg)" or '
            f'"{second.text} (rad)", in the header or in a pair of names in columns=.'
        )
    return Quantity(a * np.exp(1j * RADIANS[second.unit or "deg"] * b), unit, [first, second])
