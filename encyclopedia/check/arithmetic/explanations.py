"""Look for an innocent reason why the sides of a statement differ: loose rounding, a unit or informal notation."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from encyclopedia.check.arithmetic.evaluation import Interval, Reading, compute_bounds, compute_value
from encyclopedia.check.arithmetic.interpretations import list_regroupings
from encyclopedia.check.arithmetic.sides import Side
from encyclopedia.check.arithmetic.statements import Statement
from encyclopedia.check.arithmetic.tokens import Token

# An approximation within this relative difference is never reported.
_APPROXIMATION_TOLERANCE = Fraction(1, 20)
# The same for an approximation such as "about two thirds".
_ROUGH_APPROXIMATION_TOLERANCE = Fraction(1, 4)
_MAX_MAGNITUDE_RATIO = 10
# A converted value explains a result only within this relative difference.
_CONVERSION_TOLERANCE = Fraction(1, 10)
_ALMOST_ONE = Fraction(999, 1000)
# Bytes and angles wrap around.
_PERIODS = (256, 360)
_POWERS_OF_TEN = tuple(10**exponent for exponent in range(1, 16))
_CONVERSION_FACTORS: dict[str, tuple[float, ...]] = {
    r"s|(?:sec|second|min|minute|hr?|hour|day|week|month|year)s?": (7, 12, 24, 52, 60, 365, 1440, 3600, 86400),
    r"[kmgt]i?b|(?:kilo|mega|giga|tera)?bytes?|[km]": (8, 2**10, 2**13, 2**20, 2**23, 2**30, 2**33, 8e3, 8e6, 8e9),
    r"deg(?:ree)?s?|rad(?:ian)?s?": (180 / math.pi, 360, math.tau),
    r"bits?|nats?": (8, math.log(2)),
    r"f(?:oo|ee)?t|inch(?:es)?|yards?|miles?|ounces?|oz|pounds?|lbs?": (3, 12, 16, 36, 5280),
}


def is_other_quantity(statement: Statement, computed: Reading, stated: Reading) -> bool:
    """Return whether `statement` is in words, and its sides differ so much that they are probably not one quantity."""
    return statement.is_in_words and not _is_same_magnitude(computed.value, stated.value)


def _is_same_magnitude(value: Fraction, other: Fraction) -> bool:
    return abs(other) / _MAX_MAGNITUDE_RATIO < abs(value) < abs(other) * _MAX_MAGNITUDE_RATIO


def is_explainable(statement: Statement, computed: Reading, stated: Reading, stated_side: Side) -> bool:
    """Return whether `computed` may differ from `stated`, a reading of `stated_side`, without being a mistake."""
    # "≈ 0" and "≈ 10^6" state only an order of magnitude.
    is_power_of_ten = stated_side.shape.startswith("n^") and stated.expression[0].value == 10
    if statement.is_approximate and (
        not stated.value or (is_power_of_ten and _is_same_magnitude(computed.value, stated.value))
    ):
        return True
    get_input_error = partial(_get_input_error, is_approximate=statement.is_approximate)
    if stated_side.is_stated_value:
        rounded_bounds = _compute_tolerated_bounds(statement, computed, stated, Fraction(1, 2))
        truncated_bounds = _compute_tolerated_bounds(statement, computed, stated, _ALMOST_ONE)
    else:
        rounded_bounds = truncated_bounds = compute_bounds(*stated, get_input_error)
    if statement.is_approximate:
        is_rough = not stated_side.is_stated_value or _has_words(stated)
        margin = abs(stated.value) * (_ROUGH_APPROXIMATION_TOLERANCE if is_rough else _APPROXIMATION_TOLERANCE)
        low, high = truncated_bounds
        truncated_bounds = Interval(min(low, stated.value - margin), max(high, stated.value + margin))
    bounds = compute_bounds(*computed, get_input_error)
    for factor in _list_unit_factors(statement, computed, stated):
        if factor != 1 and abs(computed.value * factor - stated.value) >= abs(stated.value) * _CONVERSION_TOLERANCE:
            continue
        if bounds.scale(factor).overlaps(rounded_bounds) or truncated_bounds.contains(computed.value * factor):
            return True
    if any(map(rounded_bounds.contains, _list_informal_values(statement, computed, stated))):
        return True
    return not stated_side.is_stated_value and _is_running_total(bounds, computed, stated)


def _has_words(reading: Reading) -> bool:
    return any(token.kind == "number" and not token.resolution for token in reading.expression)


def _get_input_error(token: Token, *, is_approximate: bool) -> Fraction:
    """Return the most by which the input `token` may differ from the value that its author used."""
    if not token.is_integer:
        # A decimal of three or more digits may have been truncated.
        return token.resolution if token.value >= 100 * token.resolution else token.resolution / 2
    if token.value >= 1000 and token.significant_resolution >= 100:
        return min(token.significant_resolution / 2, token.value / 100)
    return token.resolution / 2 if is_approximate and token.value >= 10 else Fraction(0)


def _compute_tolerated_bounds(statement: Statement, computed: Reading, stated: Reading, units: Fraction) -> Interval:
    """Return the values within `units` of the last digit of `stated`, or that round to its significant digits."""

    def get_error(token: Token) -> Fraction:
        has_placeholder_zeros = statement.is_approximate or token.value >= 100 or computed.value.denominator > 1
        error = (token.resolution or Fraction(1, token.value.denominator)) * units
        return max(error, token.significant_resolution / 2) if has_placeholder_zeros else error

    return compute_bounds(*stated, get_error)


def _list_unit_factors(statement: Statement, computed: Reading, stated: Reading) -> Iterator[Fraction]:
    """Yield 1, and the factors by which a percent sign, a unit or a word such as "million" may scale one side."""
    yield Fraction(1)
    factors: list[float] = []
    if any(token.tex in (r"\%", "100") for token in (*computed.expression, *stated.expression)):
        factors.append(100)
    if statement.unit:
        factors += _POWERS_OF_TEN
        for unit_pattern, unit_factors in _CONVERSION_FACTORS.items():
            factors += unit_factors if re.fullmatch(unit_pattern, statement.unit, re.IGNORECASE) else ()
    for factor in map(Fraction, factors):
        yield from (factor, 1 / factor)


def _list_informal_values(statement: Statement, computed: Reading, stated: Reading) -> Iterator[Fraction]:
    """Yield the values of `computed` as a relative change, wrapped around, without percent signs or regrouped."""
    if stated.expression[-1].tex == r"\%" and statement.is_in_words:
        yield abs(computed.value - 1)
    if computed.value.denominator == 1 and computed.value < 2 * max(_PERIODS):
        yield from (computed.value % period for period in _PERIODS)
    without_percent = tuple(token for token in computed.expression if token.tex != r"\%")
    if without_percent != computed.expression and (value := compute_value(without_percent)) is not None:
        yield from (value, value / 100)
    regrouped_values = map(compute_value, list_regroupings(computed.expression))
    yield from (value for value in regrouped_values if value is not None)


def _is_running_total(bounds: Interval, computed: Reading, stated: Reading) -> bool:
    """Return whether `stated` continues from the value before it, as in 3 + 4 = 7 × 2 = 14, or regroups to it."""
    first = stated.expression[0]
    first_bounds = Interval(first.value - first.resolution / 2, first.value + first.resolution / 2)
    if first.kind == "number" and bounds.overlaps(first_bounds):
        return True
    return any(compute_value(expression) == computed.value for expression in list_regroupings(stated.expression))
