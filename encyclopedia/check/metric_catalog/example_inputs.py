"""Parse an example's `given` table into the types that metrics need, and record which keys were used."""

import copy
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

from encyclopedia.check.numbers.formatting import format_exact_and_rounded
from encyclopedia.check.numbers.literals import read_number
from encyclopedia.diagnostics import Problem, ProblemError
from encyclopedia.diagnostics.formats import join_with_conjunction
from encyclopedia.expressions.names import normalize_key_name
from encyclopedia.expressions.parser import MAX_DIGITS
from encyclopedia.metrics.values import convert_to_fraction

MAX_ITEMS = 10_000
_MAGNITUDE_LIMIT = 10 ** (MAX_DIGITS + 1)
_MAX_DISPLAYED_ITEMS = 24

# Synonyms for the keys of `given`, which are also names in `expect` and in equations.
INPUT_SYNONYMS = {
    "tp": "true_positives",
    "fp": "false_positives",
    "fn": "false_negatives",
    "tn": "true_negatives",
    "recall": "tpr sensitivity",
    "specificity": "tnr",
    "precision": "ppv",
    "labels": "y_true",
    "predictions": "y_pred",
    "scores": "y_score probabilities",
}
_CANONICAL_KEYS = {
    normalize_key_name(synonym): normalize_key_name(key)
    for key, synonyms in INPUT_SYNONYMS.items()
    for synonym in synonyms.split()
}


class InvalidExampleError(ProblemError):
    """An example is invalid. `key` is the key of `given` that caused the error, or ""."""

    def __init__(self, message: str, key: str = "", hint: str = "", code: str = "bad-example") -> None:
        super().__init__(Problem(code, message, hint=hint))
        self.key = key


class MissingInputError(InvalidExampleError):
    """`given` lacks an input that a metric needs. The message names the missing keys."""


class ExampleInputs:
    """A `given` table, indexed by any synonym of its keys. With `symbols`, a key such as P can mean precision."""

    def __init__(self, table: Mapping[str, Any], symbols: Mapping[str, str] | None = None) -> None:
        self.table = table
        self.used_keys: set[str] = set()
        self.options: Mapping[str, object] = {}
        self.source_keys: dict[str, str] = {}
        for key in table:
            if (first_key := self.source_keys.setdefault(_canonicalize_key(key), key)) != key:
                raise InvalidExampleError(f'"{first_key}" and "{key}" name the same input, so it is given twice', key)
        for symbol, metric_name in (symbols or {}).items():
            if source_key := self.source_keys.get(_canonicalize_key(symbol)):
                self.source_keys.setdefault(_canonicalize_key(metric_name), source_key)

    def __contains__(self, key: str) -> bool:
        return key in self.options or _canonicalize_key(key) in self.source_keys

    def get_source_key(self, key: str) -> str:
        """Return `key` as it is spelled in `table`, or "" if it is absent."""
        return self.source_keys.get(_canonicalize_key(key), "")

    def copy_with_options(self, **options: object) -> ExampleInputs:
        """Return these inputs with `options` set, such as k=5 for precision_at_5. The copy shares `used_keys`."""
        if not options:
            return self
        inputs = copy.copy(self)
        inputs.options = {**self.options, **options}
        return inputs

    def require_keys(self, *keys: str) -> None:
        """Raise MissingInputError unless all `keys` are present."""
        if missing_keys := [key for key in keys if key not in self]:
            raise MissingInputError(join_with_conjunction(missing_keys))

    def parse_required[T](self, key: str, parse: Callable[[Any], T]) -> T:
        """Return `parse` applied to the value of `key`. `parse` raises ValueError with the form that it expected."""
        if key in self.options:
            return parse(self.options[key])
        self.require_keys(key)
        return self.parse_by_source_key(self.get_source_key(key), parse)

    def parse_optional[T](self, key: str, parse: Callable[[Any], T]) -> T | None:
        """Return `parse` applied to the value of `key`, or None if `key` is absent."""
        return self.parse_required(key, parse) if key in self else None

    def parse_by_source_key[T](self, source_key: str, parse: Callable[[Any], T]) -> T:
        """Return `parse` applied to `table[source_key]`, and mark that key as used."""
        self.used_keys.add(source_key)
        try:
            return parse(self.table[source_key])
        except ValueError as error:
            raise InvalidExampleError(f'"{source_key}" must be {error}', source_key) from None


def parse_number(value: object) -> Fraction:
    """Convert a TOML number, or a string such as "2/3" or "5%", to an exact fraction."""
    if isinstance(value, str):
        literal = read_number(value)
        value = literal.value if literal else value
    if isinstance(value, float):
        value = Decimal(repr(value))
    if isinstance(value, bool) or not isinstance(value, int | Decimal | Fraction):
        raise ValueError(f"a number, not {format_toml_value(value)}")
    if isinstance(value, Decimal) and not value.is_finite():
        raise ValueError(f"a finite number, not {format_toml_value(value)}")
    is_too_long = isinstance(value, Decimal) and max(len(value.as_tuple().digits), abs(value.adjusted())) > MAX_DIGITS
    if is_too_long or abs(int(value)) >= _MAGNITUDE_LIMIT:
        raise ValueError(f"a number of at most {MAX_DIGITS} digits")
    return convert_to_fraction(value)


def parse_count(value: object) -> int:
    """Convert `value` to a non-negative integer."""
    if type(value) is int and 0 <= value < _MAGNITUDE_LIMIT:
        return value
    number = parse_number(value)
    if number < 0 or number.denominator != 1:
        raise ValueError(f"a non-negative integer, not {format_toml_value(value)}")
    return int(number)


def parse_rate(value: object) -> Fraction:
    """Convert `value` to a fraction from 0 to 1."""
    if not 0 <= (number := parse_number(value)) <= 1:
        raise ValueError(f"between 0 and 1, not {format_toml_value(value)}")
    return number


def parse_class_label(value: object) -> int | str:
    """Convert `value` to a class name or number. True and false become 1 and 0."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, int | Decimal | float) and parse_number(value).denominator == 1:
        return int(value)
    raise ValueError(f"an integer or a name, not {format_toml_value(value)}")


def create_list_parser[T](parse_item: Callable[[Any], T], max_length: int = MAX_ITEMS) -> Callable[[object], list[T]]:
    """Return a parser for a list of at most `max_length` items, each converted by `parse_item`."""

    def parse_list(value: object) -> list[T]:
        if not isinstance(value, list | tuple):
            raise ValueError(f"a list, not {format_toml_value(value)}")
        if len(value) > max_length:
            raise ValueError(f"a list of at most {max_length:,} items")
        try:
            return [parse_item(item) for item in value]
        except ValueError as error:
            raise ValueError(f"a list in which each item is {error}") from None

    return parse_list


def normalize_choice(choice: str) -> str:
    """Return the canonical spelling of `choice`: "Per class" and "per_class" become "per-class"."""
    return choice.lower().replace("_", "-").replace(" ", "-")


def create_choice_parser(*choices: str) -> Callable[[object], str]:
    """Return a case-insensitive parser for a string that must be one of `choices`."""

    def parse_choice(value: object) -> str:
        normalized = normalize_choice(value) if isinstance(value, str) else ""
        if normalized not in choices:
            alternatives = join_with_conjunction([format_toml_value(choice) for choice in choices], "or")
            raise ValueError(f"{alternatives}, not {format_toml_value(value)}")
        return normalized

    return parse_choice


def format_toml_value(value: object, depth: int = 0) -> str:
    """Format `value` in approximate TOML syntax, truncating long or deeply nested values."""
    if isinstance(value, list | tuple | dict):
        pairs = value.items() if isinstance(value, dict) else (("", item) for item in value)
        displayed_pairs = islice(pairs, _MAX_DISPLAYED_ITEMS if depth < 3 else 0)
        items = [(f"{key} = " if key else "") + format_toml_value(item, depth + 1) for key, item in displayed_pairs]
        if len(items) < len(value):
            items.append(f"… {len(value):,} in all")
        return ("{{ {} }}" if isinstance(value, dict) else "[{}]").format(", ".join(items))
    if isinstance(value, Fraction):
        return format_exact_and_rounded(value)[0] or str(value)
    if isinstance(value, int) and value.bit_length() > 1000:
        return "a very long number"
    text = f'"{value}"' if isinstance(value, str) else str(value).lower()
    return text if len(text) <= 120 else text[:119] + "…"


@lru_cache(maxsize=1024)
def _canonicalize_key(key: str) -> str:
    name = normalize_key_name(key)
    return _CANONICAL_KEYS.get(name, name)
