"""Decide whether a statement is true, false or undecided. It is false only if no plausible reading makes it true."""

from fractions import Fraction
from itertools import product
from typing import Literal, NamedTuple

from encyclopedia.check.arithmetic.evaluation import Interval, Reading, compute_bounds, compute_value
from encyclopedia.check.arithmetic.explanations import is_explainable, is_other_quantity
from encyclopedia.check.arithmetic.interpretations import has_angle, list_interpretations
from encyclopedia.check.arithmetic.sides import Side
from encyclopedia.check.arithmetic.statements import Statement
from encyclopedia.check.arithmetic.tokens import Token

# Rounding confirms a statement only if it has to explain less than this relative difference.
_MAX_CONFIRMED_DIFFERENCE = Fraction(1, 20)
# The same limit, in units of the result's last digit. A result with more digits implies that its inputs are exact.
_MAX_CONFIRMED_UNITS = 10


class Verdict(NamedTuple):
    """The result of comparing one reading of each side. "rounded" means true only if some inputs were rounded."""

    outcome: Literal["agrees", "rounded", "wrong"]
    computed: Reading
    stated: Reading


def decide_statement(statement: Statement) -> Verdict | None:
    """Return the verdict on `statement`, or None if it can be neither confirmed nor refuted."""
    computed_side, stated_side = statement.left, statement.right
    if computed_side.is_stated_value and not stated_side.is_stated_value:
        computed_side, stated_side = stated_side, computed_side
    pairs = list(product(_evaluate_readings(computed_side), _evaluate_readings(stated_side)))
    is_result = stated_side.is_stated_value
    for computed, stated in pairs:
        stated_bounds = _compute_result_bounds(stated, statement) if is_result else Interval(stated.value, stated.value)
        if stated_bounds.contains(computed.value):
            return Verdict("agrees", computed, stated)
    for computed, stated in pairs:
        tolerance = abs(stated.value) * _MAX_CONFIRMED_DIFFERENCE
        if is_result:
            low, high = _compute_result_bounds(stated, statement)
            tolerance = min(tolerance, (high - low) * _MAX_CONFIRMED_UNITS)
        if abs(computed.value - stated.value) <= tolerance:
            stated_bounds = _compute_result_bounds(stated, statement) if is_result else _compute_input_bounds(stated)
            if _compute_input_bounds(computed).overlaps(stated_bounds):
                return Verdict("rounded", computed, stated)
    if not pairs or not statement.is_refutable or has_angle((*computed_side.tokens, *stated_side.tokens)):
        return None
    if all(is_other_quantity(statement, computed, stated) for computed, stated in pairs):
        return None
    if any(is_explainable(statement, computed, stated, stated_side) for computed, stated in pairs):
        return None
    return Verdict("wrong", *min(pairs, key=lambda pair: abs(pair[0].value - pair[1].value)))


def _evaluate_readings(side: Side) -> list[Reading]:
    expressions = list_interpretations(side.tokens)
    return [
        Reading(expression, value) for expression in expressions if (value := compute_value(expression)) is not None
    ]


def _compute_input_bounds(reading: Reading) -> Interval:
    """Return the range of `reading` if each decimal in it was rounded."""
    return compute_bounds(*reading, lambda token: Fraction(0) if token.is_integer else token.resolution / 2)


def _compute_result_bounds(stated: Reading, statement: Statement) -> Interval:
    """Return the values that round to `stated`, which is one number."""

    def get_error(token: Token) -> Fraction:
        if statement.is_approximate:
            return min(
                token.significant_resolution / 2, max(token.resolution / 2, token.value * _MAX_CONFIRMED_DIFFERENCE)
            )
        # 1000/3 = 333 is confirmed, but 7/2 = 4 is not.
        return Fraction(0) if token.is_integer and token.value < 10 else token.resolution / 2

    return compute_bounds(*stated, get_error)
