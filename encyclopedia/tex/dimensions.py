"""Read TeX dimensions."""

import re

from encyclopedia.tex.errors import TexError

MAX_EMS = 1_000

# The sizes in a 10pt font. A CSS pixel is three quarters of a point.
_EMS_PER_UNIT = {
    "em": 1, "ex": 0.431, "mu": 1 / 18, "pt": 0.1, "px": 0.075, "bp": 0.1004, "pc": 1.2, "mm": 0.2845, "cm": 2.845,
    "in": 7.227,
}  # fmt: skip
DIMENSION_PATTERN = rf"[-+]?\s*[\d.]+\s*(?:{'|'.join(_EMS_PER_UNIT)}|\\[a-z]+)"
_NUMBER_AND_UNIT = re.compile(rf"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))({'|'.join(_EMS_PER_UNIT)})")


def convert_to_ems(dimension: str) -> float:
    """Return `dimension`, such as `2.5pt`, in ems. Raise `TexError` if it is invalid or exceeds `MAX_EMS`."""
    match = _NUMBER_AND_UNIT.fullmatch("".join(dimension.split()))
    if not match:
        raise TexError(f'expected a number with a unit, found "{dimension}"')
    ems = float(match[1]) * _EMS_PER_UNIT[match[2]]
    if abs(ems) > MAX_EMS:
        raise TexError(f'the dimension "{dimension}" exceeds {MAX_EMS:,}em')
    return round(ems, 4)
