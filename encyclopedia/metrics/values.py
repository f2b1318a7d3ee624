"""Exact arithmetic in which division by zero returns None."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from operator import truediv

Real = int | float | Fraction | Decimal
Rational = int | Fraction
Number = Fraction | float

# The common denominator of n ratios can have n digits, so an exact sum takes quadratic time.
MAX_EXACT_TERMS = 2_000


def convert_to_fraction(number: Real) -> Fraction:
    """Return `number` as a fraction. A float is read as its printed decimal, so 0.1 becomes 1/10."""
    if isinstance(number, Fraction):
        return number
    return Fraction(number) if isinstance(number, int | Decimal) else Fraction(str(number))


def convert_to_probability(number: Real, name: str) -> Fraction:
    """Return `number` as a fraction. Raise ValueError, naming the parameter `name`, unless it is in [0, 1]."""
    value = convert_to_fraction(number)
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must lie between 0 and 1")
    return value


def divide_or_none(numerator: Rational | None, denominator: Rational | None) -> Fraction | None:
    """Return the exact quotient, or None if either operand is None or `denominator` is zero."""
    return None if numerator is None or not denominator else Fraction(numerator, denominator)


def divide_by_square_root(numerator: Rational, radicand: Rational) -> Number | None:
    """Return `numerator` / sqrt(`radicand`): exact if the result is rational, and None if `radicand` is zero."""
    if not radicand:
        return None
    squared = Fraction(numerator * numerator, radicand)
    root = Fraction(math.isqrt(squared.numerator), math.isqrt(squared.denominator))
    magnitude = root if root * root == squared else math.sqrt(squared)
    return -magnitude if numerator < 0 else magnitude


def sum_ratios(numerators: Sequence[int], denominators: Sequence[int]) -> Number:
    """Return the sum of the pairwise quotients: exact up to `MAX_EXACT_TERMS` terms, and a float beyond that."""
    if len(numerators) > MAX_EXACT_TERMS:
        return math.fsum(map(truediv, numerators, denominators))
    common_denominator = math.lcm(*denominators)
    return Fraction(
        sum(
            numerator * (common_denominator // denominator)
            for numerator, denominator in zip(numerators, denominators, strict=True)
        ),
        common_denominator,
    )


def require_same_length(labels: Sequence[object], values: Sequence[object], name: str) -> None:
    """Raise ValueError, naming the parameter `name`, unless `values` is as long as `labels`."""
    if len(labels) != len(values):
        raise ValueError(f"labels has {len(labels)} items but {name} has {len(values)}")
