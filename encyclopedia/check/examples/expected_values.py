"""Parse and format the values of `expect`, and find them in an example's text."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from encyclopedia.check.metric_catalog.example_inputs import format_toml_value, parse_number
from encyclopedia.check.numbers.comparison import ExpectedValue
from encyclopedia.check.numbers.literals import NumberLiteral, list_interpretations, read_number, read_numbers
from encyclopedia.check.numbers.number_words import read_number_words
from encyclopedia.expressions.arithmetic import Number

_UNDEFINED_TERM = re.compile(r"\b(?:undefined|not defined|no value)\b", re.IGNORECASE)
_NAME_VALUE_SEPARATOR = r"[*_$]*(?:\s*[=:≈]|\s+(?:is|of|was))?(?:\s+(?:about|only|just))?[\s*_$]*"


def parse_expected_value(value: object) -> ExpectedValue:
    """Parse a TOML `value` of `expect`. Raise `ValueError` with a description of the valid values otherwise."""
    if isinstance(value, str):
        if value.strip().lower() == "undefined":
            return ExpectedValue("undefined", None)
        if not (literal := read_number(value)):
            raise ValueError(f'a number, a fraction such as "2/3" or "undefined", not {format_toml_value(value)}')
        is_integer = value.strip(" -").isdecimal()
        return ExpectedValue(value.strip(), literal.value, Fraction(0) if is_integer else literal.resolution)
    exact_value = parse_number(value)
    if isinstance(value, int):
        return ExpectedValue(str(value), exact_value)
    exponent = Decimal(str(value)).as_tuple().exponent
    return ExpectedValue(format_toml_value(value), exact_value, Fraction(10) ** int(exponent))


def format_at_expected_precision(expected: ExpectedValue, computed: Number | None) -> str:
    """Return `computed` as TOML with the decimals of `expected`, or an empty string if it is too large or small."""
    if computed is None:
        return '"undefined"'
    decimals = round(-math.log10(expected.resolution)) if Fraction(1, 10**20) < expected.resolution < 1 else 3
    magnitude = abs(Fraction(computed))
    if magnitude >= 10**15 or 0 < magnitude < Fraction(1, 10**decimals):
        return ""
    if computed == int(computed) and not expected.resolution:
        return str(int(computed))
    scaled = math.floor(magnitude * 10**decimals + Fraction(1, 2))
    sign = "-" if computed < 0 else ""
    return f"{sign}{scaled // 10**decimals}.{scaled % 10**decimals:0{decimals}}"


def find_text_numbers(text: str) -> list[NumberLiteral]:
    """Return every interpretation of each number in `text`, whether in digits or in words."""
    literals = (*read_numbers(text), *read_number_words(text))
    return [interpretation for literal in literals for interpretation in list_interpretations(literal)]


def contains_undefined_term(text: str) -> bool:
    """Return whether `text` says that something is undefined."""
    return bool(_UNDEFINED_TERM.search(text))


def find_numbers_after_name(name: str, text: str, numbers: list[NumberLiteral]) -> list[NumberLiteral]:
    """Return the `numbers` that `text` gives as the value of `name`, as in "speed is 0.75"."""
    name_pattern = r"[\s_-]".join(map(re.escape, name.split("_")))
    matches = re.finditer(rf"\b{name_pattern}\b{_NAME_VALUE_SEPARATOR}", text, re.I if len(name) > 1 else 0)
    value_offsets = {match.end() for match in matches}
    return [number for number in numbers if number.start in value_offsets]
