"""The values that a number in an example's text may equal: inputs, expected values, metrics and derived counts."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from encyclopedia.check.metric_catalog import boxes, catalog, decisions, derived_values
from encyclopedia.check.metric_catalog.catalog import MetricSpec
from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs, InvalidExampleError
from encyclopedia.check.numbers.comparison import ExpectedValue, matches_computed_value, matches_text_number
from encyclopedia.check.numbers.literals import NumberLiteral, list_interpretations
from encyclopedia.expressions.errors import UndefinedValueError
from encyclopedia.metrics.values import Number

OPTION_NAMES = ("threshold", "beta")


class ValueComparison(NamedTuple):
    """One value of `expect`. `metric` is None for a name that only the entry's equation defines."""

    key: str
    metric: MetricSpec | None
    expected: ExpectedValue
    computed: Number | None


class KnownValues:
    """The values that the numbers of one example's text may equal."""

    def __init__(self, inputs: ExampleInputs, comparisons: Sequence[ValueComparison]) -> None:
        self.inputs, self.comparisons = inputs, comparisons
        self.counts = derived_values.derive_counts(
            inputs, [comparison.metric for comparison in comparisons if comparison.metric]
        )
        self._keys_by_value: dict[Fraction, list[str]] = defaultdict(list)
        for key, value in derived_values.list_inputs(inputs):
            self._keys_by_value[value].append(key)
        self._scalar_keys_by_value = {
            value: keys for value, keys in self._keys_by_value.items() if any(map(self._is_scalar, keys))
        }
        self._metric_input_keys = {inputs.get_source_key(key) for key in catalog.INPUT_KEYS}
        self._metric_value_cache: dict[MetricSpec, tuple[Number, ...]] = {}

    def compute_metric_values(self, metric: MetricSpec) -> tuple[Number, ...]:
        """Return the values of a metric or option: one, one per class or pair of boxes, or none."""
        if metric not in self._metric_value_cache:
            self._metric_value_cache[metric] = ()
            with suppress(InvalidExampleError, UndefinedValueError, ValueError, OverflowError):
                is_detection_iou = metric.metric_name == "iou" and "detections" in self.inputs
                value = (
                    boxes.list_overlaps(self.inputs)
                    if is_detection_iou
                    else catalog.compute_equation_input(metric, self.inputs)
                )
                self._metric_value_cache[metric] = (
                    () if value is None else value if isinstance(value, tuple) else (value,)
                )
        return self._metric_value_cache[metric]

    def find_comparisons(self, name: MetricSpec | str) -> list[ValueComparison]:
        """Return the comparisons that `name` may refer to: "precision" includes macro precision and precision at 5."""
        if isinstance(name, str):
            return [comparison for comparison in self.comparisons if comparison.key == name]
        return [
            comparison
            for comparison in self.comparisons
            if comparison.metric
            and _get_base_metric_name(comparison.metric) == _get_base_metric_name(name)
            and (not name.options or comparison.metric.options in (name.options, ()))
        ]

    def is_value_of(self, number: NumberLiteral, name: MetricSpec | str) -> bool:
        """Return whether `number` is the value of `name`."""
        if isinstance(name, str):
            is_input = any(
                name in self._keys_by_value.get(literal.value, ()) for literal in list_interpretations(number)
            )
            return is_input or any(
                matches_expected_value(number, comparison) for comparison in self.find_comparisons(name)
            )
        computed = self.compute_metric_values(name)
        if name.options and computed:
            return any(_matches_rounded_value(number, value) for value in computed)
        return any(_matches_rounded_value(number, value) for value in computed) or any(
            matches_expected_value(number, comparison) for comparison in self.find_comparisons(name)
        )

    def can_be_value_of(self, number: NumberLiteral, name: MetricSpec | str) -> bool:
        """Return whether `number` has the form of a value of `name`. The 5 in "precision 5" counts something else."""
        if isinstance(name, str) or number.value.denominator != 1 or abs(number.value) <= 1 or number.resolution < 1:
            return True
        return name.metric_name in decisions.COUNT_KEYS or any(
            not -1 <= value <= 1 for value in self.compute_metric_values(name)
        )

    def is_equation_value(self, number: NumberLiteral) -> bool:
        """Return whether `number` is an input or an expected value that only the entry's equation uses."""
        keys = (key for literal in list_interpretations(number) for key in self._keys_by_value.get(literal.value, ()))
        return any(key not in self._metric_input_keys for key in keys) or any(
            matches_expected_value(number, comparison) for comparison in self.comparisons if not comparison.metric
        )

    def is_input_or_count(self, number: NumberLiteral) -> bool:
        """Return whether `number` is an input or a derived count. 12% is not the count 12, unless its % is shared."""
        candidates = [number, number.remove_scale()] if number.has_shared_scale else [number]
        # 0.0 and 100% are rates, although they equal the counts 0 and 1.
        is_rate = number.value.denominator == 1 and 0 < number.resolution < 1
        counts = () if is_rate else self.counts
        return any(literal.value in self._keys_by_value or literal.value in counts for literal in candidates) or any(
            matches_text_number(number, ExpectedValue("", value), value) for value in self._scalar_keys_by_value
        )

    def is_input_rate(self, value: Fraction) -> bool:
        """Return whether `value` is a rate that is a scalar input."""
        return value < 1 and value in self._scalar_keys_by_value

    def is_other_threshold(self, number: NumberLiteral) -> bool:
        """Return whether `number` is a score other than `threshold`, at which a metric would have another value."""
        keys = self._keys_by_value.get(number.value, ())
        return self.inputs.get_source_key("scores") in keys and self.inputs.get_source_key("threshold") not in keys

    def _is_scalar(self, key: str) -> bool:
        return not isinstance(self.inputs.table[key], list | dict)


def _get_base_metric_name(metric: MetricSpec) -> str:
    return metric.metric_name.removeprefix("best_").removeprefix("coco_").removesuffix("_at_k")


def matches_expected_value(number: NumberLiteral, comparison: ValueComparison) -> bool:
    """Return whether `number` states the value of `comparison`."""
    return any(
        matches_text_number(literal, comparison.expected, comparison.computed)
        for literal in (number, *_list_unscaled_literals(number, comparison))
    )


def _list_unscaled_literals(number: NumberLiteral, comparison: ValueComparison) -> list[NumberLiteral]:
    """Return the readings of `number` with and without its scale, if `comparison` allows them.

    An entry's equation may give a percentage as 75, which a library metric never does.
    """
    is_allowed = number.has_shared_scale or not comparison.metric
    return [literal for literal in list_interpretations(number) if literal not in number.parts] if is_allowed else []


def _matches_rounded_value(number: NumberLiteral, value: Number) -> bool:
    """Return whether `number` is `value` at its precision. An integer is exact, and a nonzero value is never 0.0."""
    unit = number.resolution if number.value and number.resolution < 1 else Fraction(0)
    return matches_computed_value(ExpectedValue("", number.value, unit), value)
