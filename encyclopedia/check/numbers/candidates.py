"""Index every value that a source might state. Only a value that is absent from the index is "not found"."""

import re
from bisect import bisect_left

from encyclopedia.check.numbers.literals import PERCENT, PERCENT_SIGN, NumberLiteral, read_numbers
from encyclopedia.check.numbers.number_words import read_number_words
from encyclopedia.check.numbers.quantities import DECREASE_WORD, UNIT_SIZES, Quantity

# The relative error allowed for an integer with trailing zeros, such as 8700 for 8712.
MAX_ROUND_NUMBER_ERROR = 0.05

_DECIMAL = r"(?:\d{1,60}(?:\.\d{1,60})?|\.\d{1,60})(?:[eE][-+]?\d{1,3}(?!\w))?"
_SCALE = rf"{PERCENT_SIGN}|[kKMB]\b|\s(?:thousand|[mb]illion|trillion)\b"
# The groups are a certain minus sign, a possible one, the digits and the scale.
_NUMBER_TOKEN = re.compile(rf"(?:((?<![^\s=:,;|(\[])[-−])|([-−–—(][ $]{{0,2}}))?({_DECIMAL})({_SCALE})?")
_GROUPED_DIGITS = re.compile(r"(?<![\d.])\d{1,3}(?:[,. '_\u00a0\u2009\u202f]\d{3}){1,6}(?:\.\d{1,60})?(?!\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d.])(\d{1,60}),(\d{1,60})(?![\d.]\d)")
_RATIO = re.compile(r"(?<![\d.])(\d{1,15}) (?:out )?of (?:the )?([1-9]\d{0,14})")
_NEEDS_PARSER = re.compile(r"[^\x00-\x7f]|[/\\^]|\d[-\s]?(?:[kKMB]\b|bn|%|p[ecp]|(?i:thou|[mb]ill|trill))")
_NEGATION = re.compile(rf"{DECREASE_WORD}|\b(?:negative|minus|less|fewer)\b", re.IGNORECASE)
_WORD = re.compile(r"[A-Za-z]{3}")


class CandidateIndex:
    """The candidate values of `text`, stored as sorted floats because a data file can have millions of numbers."""

    def __init__(self, text: str) -> None:
        values: set[float] = set()
        unsigned_values: set[float] = set()
        mantissas: set[float] = set()
        for minus, dash, digits, scale in set(_NUMBER_TOKEN.findall(text)):
            target = mantissas if scale else unsigned_values if dash else values
            target.add(-float(digits) if minus and not scale else float(digits))
        for token in set(_GROUPED_DIGITS.findall(text)):
            unsigned_values.add(float(re.sub(r"[^\d.]|\.(?=\d{3}\.)", "", token)))
            unsigned_values.add(float(re.sub(r"\D", "", token)))
        unsigned_values.update(
            float(f"{integer_part}.{decimals}") for integer_part, decimals in _DECIMAL_COMMA.findall(text)
        )
        values.update(int(part) / int(total) for part, total in _RATIO.findall(text))
        for line in set(text.split("\n")):
            has_words = _WORD.search(line)
            may_negate = has_words and _NEGATION.search(line)
            numbers = read_number_words(line) if has_words else []
            if may_negate or _NEEDS_PARSER.search(line):
                numbers += read_numbers(line, include_qualified=True)
            for number in numbers:
                (unsigned_values if may_negate else values).update(map(_convert_to_float, (number, *number.parts)))
        self._values = sorted(values | unsigned_values | {-value for value in unsigned_values})
        self._mantissas = sorted(mantissas)

    def may_contain(self, quantity: Quantity) -> bool:
        """Return whether some interpretation of the source, in some scale or unit, rounds to `quantity`."""
        number = quantity.number
        if number is None:
            return True
        if number.parts and all(self.may_contain(Quantity("", part)) for part in number.parts):
            return True
        value, tolerance = _convert_to_float(number), _compute_tolerance(number)
        if number.scale == 1 and _contains_value(self._mantissas, abs(value), tolerance):
            return True
        factors = [1.0, float(1 / number.scale)]
        if number.scale == 1 and 0 < number.resolution < 1:
            # Either side may be a percentage whose sign is in a column header.
            factors.append(float(1 / PERCENT if abs(value) <= 1 else PERCENT))
        for sizes in UNIT_SIZES:
            if quantity.unit in sizes:
                factors += (sizes[quantity.unit] / size for size in sizes.values())
        signs = (1,) if quantity.is_signed else (1, -1)
        return any(
            _contains_value(self._values, sign * factor * value, factor * tolerance)
            for factor in factors
            for sign in signs
        )


def _convert_to_float(number: NumberLiteral) -> float:
    try:
        return float(number.value)
    except OverflowError:
        return float("inf") if number.value > 0 else float("-inf")


def _compute_tolerance(number: NumberLiteral) -> float:
    """Return the largest difference from `number` that rounding could explain."""
    magnitude = abs(_convert_to_float(number))
    if number.parts:
        return magnitude / 100
    step = _convert_to_float(number._replace(value=number.resolution or number.scale))
    if step == 1 and magnitude <= 1:
        # Every rate rounds to a count of 0 or 1.
        return 0
    if step >= 1 and magnitude >= 100 and magnitude % 10 == 0:
        return max(step / 2, 5 if magnitude % 100 else magnitude * MAX_ROUND_NUMBER_ERROR)
    return step / 2


def _contains_value(values: list[float], target: float, tolerance: float) -> bool:
    tolerance += abs(target) * 1e-12
    index = bisect_left(values, target - tolerance)
    return index < len(values) and values[index] <= target + tolerance
