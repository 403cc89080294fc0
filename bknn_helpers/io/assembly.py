"""Build a problem from a table's quantities, and refuse one that its author may not have meant."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..equations import Equation
from ..problem import CauchyProblem
from ..validation import Array
from .header import Column, Part, format_columns
from .selection import FIELDS, ColumnNames, Matches, find_columns, match_columns
from .sweep import Sweep, select_columns
from .table import Table
from .units import METRES, find_length_unit
from .values import Quantity, combine_parts

DERIVATIVE_NAMES = r"^d.*dn|deriv|grad|flux|slope|^un$|nx.*ny"  # under which dudn may be hidden


@dataclass(frozen=True, eq=False)
class Scan:
    """A problem as it was read. A unit is empty, and the frequency None, unless the file has it."""

    problem: CauchyProblem
    length_unit: str
    field_unit: str
    frequency: float | None


def identify_columns(table: Table, names: ColumnNames) -> Matches:
    """No measurement may pass for an extra column."""
    header = table.layout.columns
    for quantity, given in names.items():
        if quantity != "repetition" and not all(find_columns(header, name) for name in given):
            raise ValueError(
                f"columns gives {' and '.join(map(repr, given))} for {quantity}, but the header "
                f"has {format_columns(header)}. Use its names."
            )
    matches = match_columns(header, names)
    others = [column for column in _list_other_columns(table, matches) if column.name]
    has_field = {*FIELDS} & {*matches, *names}
    if table.layout.is_export and len({column.name for column in others}) == 1 and not has_field:
        return matches | {"u": others}
    numeric = [c for c in others if not table.cells[c.index].first_invalid]
    # Measurements have fractions; labels and counters do not.
    fractional = [c for c in numeric if (np.abs(table.cells[c.index].values) % 1 > 0).any()]
    suspects = {
        "dudn": [c for c in others if "nx" in matches and re.search(DERIVATIVE_NAMES, c.name)],
        "u": fractional if "dudn" in matches else others,
    }
    for quantity, columns in suspects.items():
        if columns and quantity not in matches | names:
            raise ValueError(
                f"no column is called {quantity}, but it may be among {format_columns(columns)}. "
                f'Choose with columns={{"{quantity}": "name"}}, or None if it was not measured. A '
                'name without its Re or Im takes both parts. So does a pair of names: ("real", '
                '"imaginary") or, with the phase\'s unit, ("magnitude", "phase (deg)").'
            )
        parts = [c for c in others if c.name == f"{quantity}i" and quantity not in names]
        if parts and len(matches.get(quantity, [])) == 1:
            raise ValueError(
                f"{format_columns(parts)} may hold a part of {quantity}. Name the real and "
                f'imaginary parts with columns={{"{quantity}": ("name", "name")}}, or the only one '
                "with one name."
            )
    return matches


class ConvertedRows(NamedTuple):
    """The problem's arrays for all rows of a table, of which those that are `is_node` hold one."""

    arrays: tuple[Array, Array, Array, Array]
    is_node: Array
    length_unit: str
    field_unit: str
    spare_columns: list[Column]


def assemble_scans(
    table: Table,
    all_matches: Matches,
    names: ColumnNames,
    sweep: Sweep,
    equations: dict[float | None, Equation],
) -> Iterator[Scan]:
    """The problem at each value of the sweep that has an equation."""
    rows, others = None, _list_other_columns(table, all_matches)
    for value, equation in equations.items():
        matches, is_selected = sweep.select_value(all_matches, value)
        if rows is None or sweep.column_values:  # otherwise only the choice of rows changes
            spare_columns = select_columns(others, value if sweep.column_values else None)
            rows = _convert_rows(table, matches, names, spare_columns)
        mask = is_selected & rows.is_node
        selection = slice(None) if mask.all() else mask  # a slice of a large table is no copy
        problem = CauchyProblem(equation, *(array[selection] for array in rows.arrays))
        if "repetition" not in names:
            _validate_repetitions(table, problem, np.flatnonzero(mask), rows.spare_columns)
        yield Scan(
            problem, rows.length_unit, rows.field_unit, None if sweep.is_wavenumber else value
        )


def _convert_rows(
    table: Table, matches: Matches, names: ColumnNames, spare_columns: list[Column]
) -> ConvertedRows:
    quantities: dict[str, Quantity] = {}
    for name in (name for name in ("x", "y", "z", "nx", "ny", "nz", *FIELDS) if name in matches):
        is_chosen = name in names or table.layout.is_export
        quantities[name] = combine_parts(table, name, matches[name], spare_columns, is_chosen)
        spare_columns = [c for c in spare_columns if c not in quantities[name].columns]
    _validate_decimal_marks(table, [c for each in quantities.values() for c in each.columns])
    quantities = {n: q for n, q in quantities.items() if n in "xy" or not np.isnan(q.values).all()}
    _validate_parts([quantities[name] for name in FIELDS if name in quantities])

    missing = np.broadcast_to(np.nan, len(table.line_numbers))
    values = {name: each.values for name, each in quantities.items()}
    u, dudn = values.get("u", missing), values.get("dudn", missing)
    axes = "xyz" if "z" in values else "xy"
    _validate_row_lengths(table, matches, is_measured=~(np.isnan(u) & np.isnan(dudn)))
    if "z" not in values:
        table.validate_rows(
            np.abs(values.get("nz", missing)) > 0, "has nz but no z", "Add a column z."
        )
    metres, dudn_factor = _find_length_factors(table, quantities, axes)
    is_node = ~np.logical_and.reduce([np.isnan(v) for v in values.values()])  # or only a note
    is_incomplete = np.logical_or.reduce([np.isnan(values[axis]) for axis in axes])
    table.validate_rows(is_node & is_incomplete, "lacks a coordinate", "Give all of them.")
    normals = np.column_stack([values.get(f"n{axis}", missing) for axis in axes])
    has_normal = np.vecdot(normals, normals) > 0
    table.validate_rows(
        ~np.isnan(dudn) & ~has_normal,
        "has dudn but no normal",
        f"Give the outward normal in the columns n{', n'.join(axes)}, or leave dudn empty.",
    )
    normals[~has_normal] = np.nan
    points = np.column_stack([values[axis] for axis in axes])
    points *= metres or 1
    dudn = dudn if dudn_factor == 1 else dudn * dudn_factor
    arrays, field_unit = (points, u, normals, dudn), _format_unit(quantities.get("u"))
    return ConvertedRows(arrays, is_node, "m" if metres else "", field_unit, spare_columns)


def _list_other_columns(table: Table, matches: Matches) -> list[Column]:
    taken = {column.index for columns in matches.values() for column in columns}
    return [column for column in table.layout.columns if column.index not in taken]


def _format_unit(quantity: Quantity | None) -> str:
    """In the header's letter case."""
    if quantity is None:
        return ""
    match = re.search(
        rf"(?i)[(\[]\s*({re.escape(quantity.unit)})\s*[)\]]", quantity.columns[0].text
    )
    return match[1] if match else quantity.unit.replace("pa", "Pa").replace("v", "V")


def _validate_parts(fields: list[Quantity]) -> None:
    """Beside a complex field, the other must not have lost its imaginary part or its phase."""
    has_phase = any(column.part is Part.PHASE for each in fields for column in each.columns)
    has_complex = any(np.iscomplexobj(each.values) for each in fields)
    for each in fields:
        if has_complex and not np.iscomplexobj(each.values) and (np.abs(each.values) > 0).any():
            is_magnitude = has_phase and not (each.values < 0).any()
            if is_magnitude or each.columns[0].part is Part.REAL:
                raise ValueError(
                    f"{each.columns[0].text!r} is half of a complex pair, beside complex values. "
                    f"Add a column for its {'phase' if is_magnitude else 'imaginary part'}."
                )


def _validate_decimal_marks(table: Table, columns: list[Column]) -> None:
    """A comma or a point may separate thousands, and not decimals."""
    cells = [table.cells[column.index] for column in columns]
    marks = {
        mark: (sum(count for _, count in uses), min(uses)[0])
        for mark in ",."
        if (uses := [each.marks[mark] for each in cells if mark in each.marks])
    }
    remedy = "Use one decimal mark, and no separator of thousands."
    if len(marks) == 2:
        raise ValueError(
            f"line {min(marks.values())[1]} has a comma or point in a number, where the file also "
            f"has the other mark. {remedy}"
        )
    is_doubtful = "," in marks or (marks and table.layout.delimiter == ";")
    if is_doubtful and not any(each.has_clear_decimal for each in cells):
        raise ValueError(
            f"line {min(marks.values())[1]} has a number such as 1,500 or 1.500, which may be in "
            f"the thousands. {remedy} If it is not, add a final 0."
        )


def _validate_row_lengths(table: Table, matches: Matches, is_measured: Array) -> None:
    """A row that ends early may have lost a cell in the middle, which shifts the others."""
    header, is_spaced = table.layout.columns, table.layout.delimiter == " "
    last = max(column.index for columns in matches.values() for column in columns)
    unnamed = [~np.isnan(table.cells[c.index].values) for c in header[1:] if not c.text]
    is_doubtful = np.logical_or.reduce([is_measured, *unnamed])
    is_doubtful |= is_spaced and max(matches["x"][0].index, matches["y"][0].index) > 2
    table.validate_rows(
        is_doubtful & (table.cell_counts <= (len(header) - 1 if is_spaced else last)),
        f"has fewer cells than the {len(header)} of the header, {format_columns(header)}",
        "It is unclear which are missing: write NaN in their place.",
    )


def _find_length_factors(
    table: Table, quantities: dict[str, Quantity], axes: str
) -> tuple[list[float], float]:
    """Each axis's unit in metres, or none if none is stated; and dudn's factor to per metre."""
    units = [quantities[axis].unit or find_length_unit(table.layout.title_text) for axis in axes]
    if unknown := set(units) - {"", *METRES}:
        raise ValueError(
            f"its unit of length, {unknown.pop()!r}, is not one of m, cm, mm, µm, nm, km, in, ft "
            "and mil. Change it, or remove it and give k in the inverse of that unit."
        )
    stated = next(filter(None, units), "")
    for axis, unit in zip(axes, units, strict=True):
        if stated and not unit and (np.abs(quantities[axis].values) > 0).any():
            label = f"{quantities[axis].columns[0].name} ({stated})"
            raise ValueError(
                f"{axis} has no unit, although another coordinate is in {stated}. State its unit "
                f'in the header, or as in columns={{"{axis}": "{label}"}}.'
            )
    metres = [METRES[unit or stated] for unit in units if stated]
    if (dudn := quantities.get("dudn")) is None:
        return metres, 1
    text, (numerator, slash, per) = dudn.columns[0].text, dudn.unit.rpartition("/")
    if per in METRES and not slash:
        raise ValueError(
            f"{text!r} is a derivative, but its unit is a length. Add a slash, as in "
            f'"dudn (1/{per})" or "dudn ({per}/m)".'
        )
    u = quantities.get("u")
    if u and per in METRES and len({u.unit, numerator} - {"", "1"}) > 1:
        raise ValueError(
            f"the units of {format_columns(u.columns + dudn.columns)} differ. Convert them to one."
        )
    # COMSOL's length unit is that of its geometry alone. Its results stay in SI units.
    if per not in METRES and not table.layout.is_comsol and set(metres) - {1}:
        raise ValueError(
            f"the points are in {stated}, and {text!r} may be per {stated} or per metre. Say which "
            f'in the header or in columns=, as in "dudn (1/{stated})".'
        )
    return metres, 1 / METRES.get(per, 1) if stated else 1


def _validate_repetitions(
    table: Table, problem: CauchyProblem, indices: Array, others: list[Column]
) -> None:
    """A second reading at one position is of the same field only if nothing else has changed."""
    order = np.lexsort(problem.points.T[::-1])
    is_repeated = np.logical_and.reduce([np.diff(axis[order]) == 0 for axis in problem.points.T])
    i, j = order[:-1][is_repeated], order[1:][is_repeated]
    is_same_normal = np.vecdot(problem.normals[i], problem.normals[j]) > 1 - 1e-6
    differs = (abs(problem.u[i] - problem.u[j]) > 0) | (
        is_same_normal & (abs(problem.dudn[i] - problem.dudn[j]) > 0)
    )
    i, j = indices[[i[differs], j[differs]]]
    if len(i) == 0:
        return
    settings = {
        c.text: table.cells[c.index].values for c in others if c.text and c.part is Part.WHOLE
    }
    for text, values in (settings | {"block": table.block_indices}).items():
        is_changed = np.abs(values[i] - values[j]) > 0
        # An identifier differs in every row.
        if is_changed.any() and not (
            len(values) > 2
            and len(np.unique(values)) == len(values)
            and (values.real % 1 == 0).all()
        ):
            first, second = table.line_numbers[[i[is_changed][0], j[is_changed][0]]]
            as_frequency = f'If it is the frequency, pass columns={{"frequency": {text!r}}}. '
            raise ValueError(
                f"lines {first} and {second} have the same position, but another {text!r} and "
                f"other values. {as_frequency * (text in settings)}If they are readings of the "
                f'same field, pass columns={{"repetition": {text!r}}}. Otherwise keep those of one.'
            )
