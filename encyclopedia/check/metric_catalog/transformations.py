"""The input transformations that an invariance claim can name."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from encyclopedia.check.metric_catalog.trials import (
    InputGenerator,
    InputTable,
    generate_counts,
    generate_rows_with_options,
)
from encyclopedia.check.numbers.random_generator import RandomGenerator

TransformFunction = Callable[[InputTable, RandomGenerator], InputTable]


class Transformation(NamedTuple):
    """A description, and the functions that transform counts (None if inapplicable) and labels with scores."""

    description: str
    transform_counts: TransformFunction | None
    transform_rows: TransformFunction

    def list_variants(self) -> list[tuple[InputGenerator, TransformFunction]]:
        """Return each input generator with the function that transforms its tables, in order of preference."""
        row_variant = (generate_rows_with_options, self.transform_rows)
        return [(generate_counts, self.transform_counts), row_variant] if self.transform_counts else [row_variant]


def _multiply_values(table: InputTable, factor: int, *keys: str) -> InputTable:
    """Multiply the value at each of `keys` by `factor`, which scales a count and repeats a list."""
    return table | {key: table[key] * factor for key in keys}


def _select_rows(table: InputTable, row_indexes: list[int]) -> InputTable:
    return table | {key: [table[key][index] for index in row_indexes] for key in ("labels", "scores")}


def _add_negatives(table: InputTable, random_generator: RandomGenerator) -> InputTable:
    added_count = random_generator.generate_integer(1, len(table["labels"]))
    low_score = min(*table["scores"], table["threshold"]) / 2
    return table | {
        "labels": table["labels"] + [0] * added_count,
        "scores": table["scores"] + [low_score] * added_count,
    }


def _repeat_one_class(table: InputTable, random_generator: RandomGenerator) -> InputTable:
    labels, repeated_label = table["labels"], random_generator.generate_integer(0, 1)
    repeated_indexes = [index for index, label in enumerate(labels) if label == repeated_label]
    return _select_rows(table, [*range(len(labels)), *repeated_indexes * random_generator.generate_integer(1, 2)])


def _swap_row_classes(table: InputTable, random_generator: RandomGenerator) -> InputTable:
    complements = {key: [1 - value for value in table[key]] for key in ("labels", "scores")}
    return table | complements | {"threshold": 1 - table["threshold"]}


def _apply_monotone_function(table: InputTable, random_generator: RandomGenerator) -> InputTable:
    functions: tuple[Callable[[Fraction], Fraction], ...] = (
        lambda score: score * score,
        lambda score: score / 2,
        lambda score: (1 + score) / 2,
    )
    return table | {"scores": list(map(functions[random_generator.generate_integer(0, 2)], table["scores"]))}


TRANSFORMATIONS = {
    "add-true-negatives": Transformation(
        "Add negatives that are called negative and score below every other row",
        lambda table, random_generator: (
            table | {"tn": table["tn"] + random_generator.generate_integer(1, 1 + 2 * table["tn"])}
        ),
        _add_negatives,
    ),
    "scale-counts": Transformation(
        "Repeat every row the same number of times",
        lambda table, random_generator: _multiply_values(
            table, random_generator.generate_integer(2, 5), "tp", "fp", "fn", "tn"
        ),
        lambda table, random_generator: _multiply_values(
            table, random_generator.generate_integer(2, 3), "labels", "scores"
        ),
    ),
    "change-prevalence": Transformation(
        "Repeat the rows of one class, which changes prevalence and keeps each class's rates",
        lambda table, random_generator: _multiply_values(
            table,
            random_generator.generate_integer(2, 5),
            *(("tp", "fn"), ("fp", "tn"))[random_generator.generate_integer(0, 1)],
        ),
        _repeat_one_class,
    ),
    "swap-classes": Transformation(
        "Exchange the positive and negative classes, in the labels and in the decisions or scores",
        lambda table, random_generator: (
            table | {"tp": table["tn"], "fp": table["fn"], "fn": table["fp"], "tn": table["tp"]}
        ),
        _swap_row_classes,
    ),
    "monotone-scores": Transformation(
        "Pass the scores through an increasing function, leaving any threshold where it is",
        None,
        _apply_monotone_function,
    ),
    "shuffle-rows": Transformation(
        "Put the rows in another order",
        None,
        lambda table, random_generator: _select_rows(
            table, random_generator.generate_permutation(len(table["labels"]))
        ),
    ),
}
