"""Compare an expected value with a computed value, and with a number in text."""

from fractions import Fraction
from typing import NamedTuple

from encyclopedia.check.numbers.literals import NumberLiteral, is_equal_after_rounding
from encyclopedia.expressions.arithmetic import Number


class ExpectedValue(NamedTuple):
    """A value in `expect`. A `value` of None means undefined, and a `resolution` of 0 means exact."""

    text: str
    value: Fraction | None
    resolution: Fraction = Fraction(0)

    @property
    def significant_digits(self) -> int:
        """The number of significant digits that shows whether another value matches this one."""
        return max(4, len(str(abs(self.value) // self.resolution)) + 1) if self.value and self.resolution else 4


def matches_computed_value(expected: ExpectedValue, computed: Number | None) -> bool:
    """Return whether `computed` equals `expected` at the resolution of `expected`."""
    if expected.value is None or computed is None:
        return expected.value is None and computed is None
    if isinstance(computed, Fraction):
        return is_equal_after_rounding(computed, expected.value, expected.resolution)
    # The last digits of a float are rounding error, which must not decide a tie or an exact comparison.
    if not expected.value and not expected.resolution:
        return abs(computed) < 1e-14
    rounded = Fraction(f"{computed:.12e}")
    is_close = abs(Fraction(computed) - expected.value) <= abs(expected.value) / 10**13
    return is_close or is_equal_after_rounding(rounded, expected.value, expected.resolution)


def matches_text_number(number: NumberLiteral, expected: ExpectedValue, computed: Number | None) -> bool:
    """Return whether `number` equals `expected`, or states a matching `computed` at least as precisely."""
    if number.value == expected.value:
        return True
    if computed is None or not matches_computed_value(expected, computed):
        return False
    # An exact 2/3 may be written 0.67 or 67%, but not 0.7 or 1.
    is_precise = (
        number.resolution <= expected.resolution
        if expected.resolution
        else abs(number.value) >= 10 * number.resolution and number.resolution < 1
    )
    return is_precise and matches_computed_value(ExpectedValue("", number.value, number.resolution), computed)
