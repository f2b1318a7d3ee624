"""A metric's value with the steps of its calculation."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction

from msgspec import Struct

from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs, InvalidExampleError, format_toml_value
from encyclopedia.check.numbers.formatting import format_tex_value
from encyclopedia.metrics.values import Number


class MetricResult(Struct, frozen=True):
    """A computed metric. `label` and the steps that `format_steps` returns are TeX.

    The steps are formatted on demand because seeded trials never display them. If `per_class_results` is set, it
    replaces `value`.
    """

    value: Number | None
    label: str
    format_steps: Callable[[], tuple[str, ...]] = tuple
    notes: tuple[str, ...] = ()
    per_class_results: dict[str, MetricResult] | None = None


MetricFunction = Callable[[ExampleInputs], MetricResult]

_SLOT_PATTERN = re.compile(r"<([^<>]+)>")


def create_formula_result(
    value: Number | None, label: str, template: str, values: Mapping[str, Number | int | None], *notes: str
) -> MetricResult:
    """Return a result with two steps: `template` with the names of its <slots>, and then with their `values`."""

    def format_steps() -> tuple[str, ...]:
        formula = _SLOT_PATTERN.sub(lambda match: format_tex_name(match[1]), template)
        return formula, _SLOT_PATTERN.sub(lambda match: format_tex_value(values[match[1]]), template)

    return MetricResult(value, label, format_steps, notes)


def create_count_result(value: int | Fraction, name: str) -> MetricResult:
    """Return a result that has no calculation steps."""
    return MetricResult(Fraction(value), format_tex_name(name))


def pair_with_expected_values(key: str, value: object, result: MetricResult) -> list[tuple[str, object, MetricResult]]:
    """Return the name, expected value and result for the TOML `value` of `key`, or for each class in it."""
    if result.per_class_results is None:
        return [(key, value, result)]
    class_names = list(result.per_class_results)
    if isinstance(value, list) and len(value) == len(class_names):
        value = dict(zip(class_names, value, strict=True))
    if not (isinstance(value, dict) and value and value.keys() <= set(class_names)):
        raise InvalidExampleError(
            f'per class, "{key}" must be a list or a table of values for {format_toml_value(class_names)}'
        )
    return [(f"{key} ({name})", expected, result.per_class_results[name]) for name, expected in value.items()]


def format_tex_name(name: str) -> str:
    """Return TeX for `name`. A word is set upright, and a single letter or a command is unchanged."""
    if not name.replace(" ", "").isalnum() or len(name) == 1:
        return name
    return rf"\text{{{name}}}" if " " in name else rf"\mathrm{{{name}}}"
