"""Units, in lower case, and the statements of them in a table's titles."""

import re

import numpy as np

METRES = {
    **{"km": 1e3, "m": 1.0, "dm": 0.1, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "nm": 1e-9},
    **{"µm": 1e-6, "μm": 1e-6, "in": 0.0254, "inch": 0.0254, "inches": 0.0254},
    **{"ft": 0.3048, "mil": 2.54e-5},
}
METRES |= {
    f"{prefix}{word}": METRES[symbol]
    for prefix, symbol in {"": "m", "centi": "cm", "milli": "mm", "micro": "um"}.items()
    for word in ("meter", "meters", "metre", "metres")
}
HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9, "thz": 1e12, "rad/s": 1 / (2 * np.pi)}
RADIANS = dict.fromkeys(["°", "deg", "degree", "degrees"], np.pi / 180)
RADIANS |= dict.fromkeys(["rad", "radian", "radians"], 1.0)
RADIANS |= {"mrad": 1e-3, "pi": np.pi, "π": np.pi, "cycles": 2 * np.pi, "turns": 2 * np.pi}
PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "n": 1e-9}
SOUND_REFERENCE = 2e-5  # Pa, for a sound pressure level

NUMBER = r"\d+(?:[.,]\d*|p\d+)?(?:e[+-]?\d+)?"  # a variable's name has 0p4 for 0.4
FREQUENCY_UNIT = r"[kmgt]?hz"
# Such as "#Frequency: 2.0E+09", "f (kHz) = 0.4" or "400 Hz", on a line of its own.
FREQUENCY_TITLE = re.compile(
    rf"\W*(?:(?P<name>f|freq|frequency)[\W_]+(?:(?:in )?(?P<early>{FREQUENCY_UNIT})\W+)?)?"
    rf"(?P<value>{NUMBER})\W*(?P<late>{FREQUENCY_UNIT})?\W*",
    re.IGNORECASE,
)
LENGTH_TITLES = [
    r'^\W*length units?[:,;\s"]+([^\s,;"]+)',
    rf'(?:^|\s)\W*units?[:=,;\s"]+({"|".join(METRES)})\b(?!/| \w)',
    r"\b(?:coordinates?|positions?|dimensions?|lengths?|distances?|units?|x\W+(?:and )?y(?:\W+z)?)"
    rf"(?:\W+(?:are|given|in))*\W+({'|'.join(METRES.keys() - {'in'})})\b(?!/)",
]


def parse_frequency(value: str, unit: str | None) -> tuple[float, bool]:
    """The frequency in Hz, taking no unit for Hz; and whether it had a unit.

    It is inf for a number such as 1,000, whose comma may separate decimals or thousands.
    """
    number = np.inf if re.fullmatch(r"[1-9]\d{0,2},\d{3}", value) else _parse_decimal(value)
    return number * HERTZ[(unit or "hz").lower()], bool(unit)


def _parse_decimal(text: str) -> float:
    return float(re.sub("[,pP]", ".", text))


def parse_frequency_title(line: str) -> tuple[float, bool] | None:
    """The same for a line that states a frequency and nothing else."""
    match = FREQUENCY_TITLE.fullmatch(line)
    if match and (match["name"] or match["late"]):
        return parse_frequency(match["value"], match["late"] or match["early"])
    return None


def find_length_unit(preamble: str) -> str:
    """The unit that the titles give for all coordinates, or the empty string."""
    matches = (re.search(pattern, preamble, re.I | re.M) for pattern in LENGTH_TITLES)
    if not (match := next(filter(None, matches), None)):
        return ""
    unit, line_start = match[1].lower(), preamble[: match.start()].rpartition("\n")[2]
    subject = re.search(r"(?i)\b(?!(?:all|the|and) )[a-z]+ $", line_start)
    if subject and re.match("(?i)position|dimension|length|distance", match[0]):
        raise ValueError(
            f"its title {subject[0] + match[0]!r} may be about the coordinates or not. State their "
            f'unit in the header or in columns=, as in {{"x": "x ({unit})", "y": "y ({unit})"}}.'
        )
    return unit


def parse_level_unit(unit: str) -> tuple[float, str]:
    """The amplitude at 0 dB, and its unit.

    >>> parse_level_unit("db re 20 upa"), parse_level_unit("dbuv/m"), parse_level_unit("db")
    ((2e-05, 'pa'), (1e-06, 'v/m'), (1.0, ''))
    """
    if "spl" in unit:
        return SOUND_REFERENCE, "pa"
    reference = rf"db\W*(?:re[fl]?\W*)?({NUMBER})? *([{''.join(PREFIXES)}]?)(pa|v/m|a/m|v)\W*"
    if match := re.fullmatch(reference, unit):
        amplitude = _parse_decimal(match[1] or "1") * PREFIXES[match[2]]
        return float(f"{amplitude:.12g}"), match[3]
    return 1.0, ""
