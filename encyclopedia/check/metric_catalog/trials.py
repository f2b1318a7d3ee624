"""Seeded trial inputs in the form of an example's `given` table, ordered from small to large."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import count
from math import isclose
from typing import Any

from encyclopedia.check.metric_catalog.example_inputs import format_toml_value
from encyclopedia.check.numbers.random_generator import RandomGenerator
from encyclopedia.metrics.values import Number

TRIAL_COUNT = 200
MIN_DEFINED_TRIALS = 50

InputTable = dict[str, Any]
InputGenerator = Callable[[RandomGenerator, int], InputTable]


def generate_counts(random_generator: RandomGenerator, size: int) -> InputTable:
    """Return four counts and a beta. Small trials have no zero, so that a counterexample is not a special case."""
    counts = {
        key: random_generator.generate_integer(1 if size < 4 else 0, 1 + size) for key in ("tp", "fp", "fn", "tn")
    }
    return {**counts, "beta": (2, Fraction(1, 2), 3)[random_generator.generate_integer(0, 2)]}


def generate_scored_rows(random_generator: RandomGenerator, size: int) -> InputTable:
    """Return labels, probabilities that may tie, a threshold and a beta."""
    row_indexes = range(2 + size // 2)
    return {
        "labels": [random_generator.generate_integer(0, 1) for _ in row_indexes],
        "scores": [Fraction(random_generator.generate_integer(1, 9), 10) for _ in row_indexes],
        "threshold": Fraction(random_generator.generate_integer(3, 7), 10),
        "beta": 2,
    }


def generate_rows_with_options(random_generator: RandomGenerator, size: int) -> InputTable:
    """Return labels and scores, with every option that a metric may need."""
    table = generate_scored_rows(random_generator, size)
    # No score equals the threshold, so reversing the scores reverses every decision.
    threshold = table["threshold"] + Fraction(1, 20)
    return table | {"threshold": threshold, "k": random_generator.generate_integer(1, len(table["labels"]))}


def generate_ranking(random_generator: RandomGenerator, size: int, max_grade: int = 1) -> InputTable:
    """Return a ranking with grades up to `max_grade`, and a cut-off."""
    length = 2 + size // 2
    return {
        "ranking": [random_generator.generate_integer(0, max_grade) for _ in range(length)],
        "k": random_generator.generate_integer(1, length),
    }


def generate_graded_ranking(random_generator: RandomGenerator, size: int) -> InputTable:
    """Return a ranking with relevance grades from 0 to 3, and a cut-off."""
    return generate_ranking(random_generator, size, 3)


def generate_boxes(random_generator: RandomGenerator, size: int) -> InputTable:
    """Return two boxes that often overlap."""
    corners = [
        (random_generator.generate_integer(0, size), random_generator.generate_integer(0, size)) for _ in range(2)
    ]
    return {
        "boxes": [
            [
                x,
                y,
                x + random_generator.generate_integer(1, 2 * size),
                y + random_generator.generate_integer(1, 2 * size),
            ]
            for x, y in corners
        ]
    }


@cache
def generate_trial_inputs(generate_input: InputGenerator) -> tuple[InputTable, ...]:
    """Return `TRIAL_COUNT` distinct tables from `generate_input`. They are cached, so callers must not modify them."""
    random_generator = RandomGenerator(1)
    tables_by_repr: dict[str, InputTable] = {}
    for attempt in count():
        table = generate_input(random_generator, 1 + attempt // 10)
        tables_by_repr[repr(table)] = table
        if len(tables_by_repr) == TRIAL_COUNT:
            break
    return tuple(tables_by_repr.values())


def is_numerically_equal(first: Number, second: Number) -> bool:
    """Compare two fractions exactly, or within a rounding tolerance if either value is a float."""
    if isinstance(first, Fraction) and isinstance(second, Fraction):
        return first == second
    return all(-1e300 < value < 1e300 for value in (first, second)) and isclose(
        first, second, rel_tol=1e-9, abs_tol=1e-12
    )


def format_used_inputs(table: InputTable, used_keys: set[str]) -> str:
    """Format the items of `table` whose keys are in `used_keys`, in the syntax of `given`."""
    return ", ".join(f"{key} = {format_toml_value(value)}" for key, value in table.items() if key in used_keys)
