"""Parse the domains in an identity's `variables`, and draw seeded inputs from them."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import cycle, islice, pairwise, product
from typing import Literal, NamedTuple

from encyclopedia.check.numbers.literals import read_number
from encyclopedia.check.numbers.random_generator import RandomGenerator
from encyclopedia.expressions.names import normalize_key_name
from encyclopedia.expressions.parser import MAX_DIGITS
from encyclopedia.expressions.values import ONE, ZERO, Value, create_from_rows

INPUT_COUNT = 200
MAX_SIZE = 12
DOMAIN_EXAMPLES = "real(0, 1), integer(0, 20), vector(3), matrix(3, 3), symmetric(3) or probabilities(4)"

type SampleStyle = Literal["simple", "lower", "upper", "edge", "random"]
type InputValues = Mapping[str, Value]

_DOMAIN = re.compile(r"\s*([a-z]+)\s*\((.{0,200})\)\s*")
# The number of sizes that each kind of domain has before its bounds.
_SIZE_COUNTS = {"real": 0, "integer": 0, "vector": 1, "matrix": 2, "symmetric": 1, "probabilities": 1}
_SIMPLE_NUMBERS = tuple(map(Fraction, ("1", "2", "3", "0", "-1", "1/2", "-2", "1/4", "3/4", "-1/2")))
_PI_MULTIPLE = re.compile(r"(?P<sign>-?)(?:(?P<factor>[1-9]\d?)\s?\*?\s?)?(?:\\?pi|π)(?:/(?P<divisor>[1-9]\d?))?")
_PI_BOUND_DENOMINATOR = 10_000
_DEFAULT_BOUND = Fraction(5)


class Domain(NamedTuple):
    """The values of a variable. Each of `sizes` is an integer, or the name of an integer variable."""

    kind: str
    sizes: tuple[int | str, ...]
    lower: Fraction
    upper: Fraction

    def list_simple_numbers(self) -> list[Fraction]:
        """Return a few short numbers within the bounds, the simplest first."""
        midpoint = (self.lower + self.upper) / 2
        candidates = dict.fromkeys((*_SIMPLE_NUMBERS, self.lower, self.lower + 1, midpoint, self.upper))
        return [
            number
            for number in candidates
            if self.lower <= number <= self.upper and (self.kind != "integer" or number.denominator == 1)
        ]


def parse_domain(text: str, integer_domains: Mapping[str, Domain]) -> Domain:
    """Parse `text`, whose sizes may name `integer_domains`. Raise `ValueError` with the reason if it is invalid."""
    match = _DOMAIN.fullmatch(text)
    if not match or match[1] not in _SIZE_COUNTS:
        raise ValueError("it is not a known kind of domain")
    kind, arguments = match[1], [argument.strip() for argument in match[2].split(",")]
    size_texts, bound_texts = arguments[: _SIZE_COUNTS[kind]], arguments[_SIZE_COUNTS[kind] :]
    bound_counts = (0,) if kind == "probabilities" else (0, 2) if size_texts else (2,)
    if len(size_texts) < _SIZE_COUNTS[kind] or len(bound_texts) not in bound_counts:
        raise ValueError("it has the wrong number of arguments")
    bounds = [bound for bound in map(_parse_bound, bound_texts, (math.ceil, math.floor)) if bound is not None]
    if len(bounds) != len(bound_texts) or (kind == "integer" and any(bound.denominator > 1 for bound in bounds)):
        raise ValueError(f"its bounds must be {'integers' if kind == 'integer' else 'numbers or multiples of pi'}")
    lower, upper = bounds or ((ZERO, ONE) if kind == "probabilities" else (-_DEFAULT_BOUND, _DEFAULT_BOUND))
    if max(-lower, upper) >= 10**MAX_DIGITS:
        raise ValueError(f"its bounds must have at most {MAX_DIGITS} digits")
    if lower > upper:
        raise ValueError("its lower bound exceeds its upper bound")
    return Domain(kind, tuple(_parse_size(size, integer_domains) for size in size_texts), lower, upper)


def _parse_bound(text: str, round_inward: Callable[[float], int]) -> Fraction | None:
    """Return the number `text`, or None if it is not one. `round_inward` makes a multiple of π rational."""
    if match := _PI_MULTIPLE.fullmatch(text):
        value = math.pi * int(match["sign"] + (match["factor"] or "1")) / int(match["divisor"] or "1")
        return Fraction(round_inward(value * _PI_BOUND_DENOMINATOR), _PI_BOUND_DENOMINATOR)
    return literal.value if (literal := read_number(text)) else None


def _parse_size(text: str, integer_domains: Mapping[str, Domain]) -> int | str:
    if text.isdecimal() and 1 <= int(text) <= MAX_SIZE:
        return int(text)
    domain = integer_domains.get(name := normalize_key_name(text))
    if domain is None or domain.lower < 1 or domain.upper > MAX_SIZE:
        raise ValueError(f"each size must be an integer, or an integer variable, from 1 to {MAX_SIZE}")
    return name


def generate_inputs(domains: Mapping[str, Domain]) -> Iterator[InputValues]:
    """Yield distinct inputs, in an order in which any prefix mixes simple, edge and random values.

    A variable that is a size must precede those that use it in `domains`.
    """
    is_discrete = all(domain.kind == "integer" for domain in domains.values())
    if is_discrete and math.prod(domain.upper - domain.lower + 1 for domain in domains.values()) <= INPUT_COUNT:
        ranges = (map(Fraction, range(int(domain.lower), int(domain.upper) + 1)) for domain in domains.values())
        yield from (dict(zip(domains, values, strict=True)) for values in product(*ranges))
        return
    generator = RandomGenerator(1)
    previous_values: set[tuple[Value, ...]] = set()
    repeated_styles: tuple[SampleStyle, ...] = ("random", "edge", "random", "simple")
    styles: list[SampleStyle] = ["simple", "random", "lower", "upper", *islice(cycle(repeated_styles), 4 * INPUT_COUNT)]
    for style in styles:
        inputs: dict[str, Value] = {}
        for name, domain in domains.items():
            inputs[name] = _draw_value(domain, style, generator, inputs)
        if (values := tuple(inputs.values())) not in previous_values and len(previous_values) < INPUT_COUNT:
            previous_values.add(values)
            yield inputs


def _draw_value(domain: Domain, style: SampleStyle, generator: RandomGenerator, inputs: InputValues) -> Value:
    sizes = [size if isinstance(size, int) else int(str(inputs[size])) for size in domain.sizes]

    def draw_numbers(count: int) -> list[Fraction]:
        return [_draw_number(domain, style, generator) for _ in range(count)]

    match domain.kind:
        case "vector":
            return tuple(draw_numbers(sizes[0]))
        case "matrix":
            return create_from_rows(draw_numbers(sizes[1]) for _ in range(sizes[0]))
        case "symmetric":
            rows, indexes = [draw_numbers(index + 1) for index in range(sizes[0])], range(sizes[0])
            return create_from_rows((rows[max(i, j)][min(i, j)] for j in indexes) for i in indexes)
        case "probabilities":
            if style == "upper":
                return (Fraction(1, sizes[0]),) * sizes[0]
            cuts = [ZERO, *sorted(draw_numbers(sizes[0] - 1)), ONE]
            return tuple(upper - lower for lower, upper in pairwise(cuts))
    return draw_numbers(1)[0]


def _draw_number(domain: Domain, style: SampleStyle, generator: RandomGenerator) -> Fraction:
    lower, upper = domain.lower, domain.upper
    nearest_to_zero = min(max(ZERO, lower), upper)
    if style in ("lower", "upper"):
        return lower if style == "lower" else upper
    if style == "simple" or (style == "edge" and generator.generate_integer(0, 3)):
        choices = domain.list_simple_numbers() if style == "simple" else [lower, upper, nearest_to_zero]
        return choices[generator.generate_integer(0, len(choices) - 1)]
    if domain.kind == "integer":
        number = Fraction(generator.generate_integer(int(lower), int(upper)))
    else:
        number = lower + (upper - lower) * Fraction(generator.generate_integer(1, 999), 1000)
    # A uniform draw from a wide range would never be small.
    divisor = 10 ** generator.generate_integer(1, 3) if not generator.generate_integer(0, 4) else 1
    offset = (number - nearest_to_zero) / divisor
    return nearest_to_zero + (int(offset) if domain.kind == "integer" else offset)
