"""Parse a header cell into a name, a part, a unit and parameters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from unicodedata import normalize

from ..validation import format_items
from .units import FREQUENCY_UNIT, HERTZ, METRES, NUMBER, RADIANS, parse_frequency


class Part(StrEnum):
    """What a column holds of a complex quantity."""

    WHOLE = "value"
    REAL = "real part"
    IMAGINARY = "imaginary part"
    MAGNITUDE = "magnitude"
    LEVEL = "level"
    PHASE = "phase"


PART_WORDS = {
    word: part
    for part, words in {
        Part.REAL: "re real",
        Part.IMAGINARY: "im imag img imaginary",
        Part.MAGNITUDE: "abs amp ampl amplitude mag magn magnitude modulus norm rms",
        Part.LEVEL: "db level lp spl",
        Part.PHASE: "ang angle arg pha phase phs",
    }.items()
    for word in words.split()
}
# In this order. The last puts word boundaries into ExRe, normE and COMSOL's acpr.absp_t.
SPELLINGS = {
    r"dB|(?i:log ?mag\w*)": " db ",
    r"([kMGT])Hz": r" \1hz ",
    r"(?i)sound[ _]pressure[ _]level": " spl ",
    r"(?<=[a-z\d])(?=[A-Z])|(?<=\.abs)": " ",
}
# Beside a magnitude these are its phase, but alone they are as likely a sensor's bearing.
ANGLE_NAMES = {"ang", "angle", "phi", "φ"}
POSITION_WORDS = {"pos", "position", "coord", "coordinate", "location", "loc"}
AXES = ("x", "y", "z")
# What may follow a part's word in brackets as its unit, as in "Phase(deg)", and not as its name.
FIELD_UNIT = rf"db.*|[mkuµμ]?(pa|v|v/m|a/m)|.*/.?m|a\.?u\.?|lin(ear)?|{'|'.join(RADIANS)}"


@dataclass(frozen=True)
class Column:
    """`Re(dU/dn) [Pa/m] @ freq=50` has the name "dudn", a part, a unit and a frequency.

    A bare part, such as `phase`, has no name. `parameters` is all that follows the @.
    """

    index: int
    text: str
    name: str
    part: Part = Part.WHOLE
    unit: str = ""
    parameters: str = ""
    frequency: float | None = None
    has_frequency_unit: bool = False


def parse_column(index: int, text: str) -> Column:
    """
    >>> column = parse_column(0, "Im(dU/dn) [Pa/m] @ freq=0.4 kHz")
    >>> column.name, column.part.name, column.unit, column.frequency
    ('dudn', 'IMAGINARY', 'pa/m', 400.0)
    """
    label, _, parameters = normalize("NFKC", text).replace("∂", "d").partition("@")
    tagged = rf"(?<![a-z])f(?:req(?:uency)?)? *= *({NUMBER}) *\[?({FREQUENCY_UNIT})?"
    pattern = re.compile(rf"[(\[]?(?:{tagged}|({NUMBER})[ _]?({FREQUENCY_UNIT}))[)\]]?", re.I)
    match = pattern.search(parameters) or pattern.search(label)
    frequency = (
        parse_frequency(match[1] or match[3], match[2] or match[4]) if match else (None, False)
    )
    label, unit = _split_unit(pattern.sub("", label).strip(" _"))
    spaced = label
    for spelling, replacement in SPELLINGS.items():
        spaced = re.sub(spelling, replacement, spaced)
    words = re.findall(r"[^\W_]+|°", spaced.lower())
    is_length = bool({*AXES, "wavelength", "lambda"} & set(words[:-1]))
    suffixes = {*HERTZ, *RADIANS, "pa", *(METRES if is_length else ())}
    if not unit and len(words) > 1 and words[-1] in suffixes:
        unit, words = words[-1], words[: -2 if words[-2] == "in" else -1]
    elif not unit and len(words) > 2 and words[1] in RADIANS:  # HFSS's ang_deg(S21)
        unit = words.pop(1)
    unit = "db spl" if {"spl", "lp"} & set(words) and unit in ("", "db") else unit
    is_geometric = len(words) == 1 and words[0] in ANGLE_NAMES
    parts = {PART_WORDS[word] for word in words if word in PART_WORDS and not is_geometric}
    parts |= {Part.MAGNITUDE} if label.startswith("|") else set()
    parts |= {Part.LEVEL} if unit.startswith("db") else {Part.PHASE} if unit in RADIANS else set()
    name = "".join(word for word in words if word not in PART_WORDS or is_geometric)
    name = f"-{name}" if label.startswith("-") else name
    part = max(parts, key=list(Part).index, default=Part.WHOLE)  # a magnitude in dB is a level
    return Column(index, text, name, part, unit, "".join(parameters.lower().split()), *frequency)


def _split_unit(label: str) -> tuple[str, str]:
    """A final bracket holds a unit, unless it holds a part or is the argument of one."""
    if match := re.fullmatch(r"(.+?)\s*[(\[]([^(\[]*)[)\]]", label):
        head, unit = match[1], match[2].strip().lower()
        is_argument = re.sub("_(deg|rad)$", "", head.lower()) in PART_WORDS and label[-1] == ")"
        if re.fullmatch(FIELD_UNIT, unit) or not (is_argument or unit in PART_WORDS):
            return head, "" if unit == "-" else unit
    return label, ""


def parse_header(cells: Iterable[str]) -> list[Column]:
    return [parse_column(index, text) for index, text in enumerate(cells)]


def format_columns(columns: Iterable[Column]) -> str:
    """Their names, for a message."""
    return format_items([repr(column.text) for column in columns], 12)
