"""Compute an example's value from its own equation or its entry's, and compare it with `expect`."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import batched

from encyclopedia.check.examples.comparisons import Comparison, KeyResult, parse_expected_number
from encyclopedia.check.examples.operands import infer_implicit_value, is_difference_key, parse_operand, split_unit
from encyclopedia.check.examples.substitution import format_array_as_tex, format_unit_as_tex, format_with_values
from encyclopedia.check.metric_catalog import catalog
from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs, InvalidExampleError, format_toml_value
from encyclopedia.check.numbers import formatting
from encyclopedia.expressions import intervals, scalars
from encyclopedia.expressions.arithmetic import convert_to_number
from encyclopedia.expressions.context import Convention, Readings
from encyclopedia.expressions.definitions import ParsedEquations
from encyclopedia.expressions.errors import (
    OperandError,
    UncertainValueError,
    UnresolvedNameError,
    UnsupportedExpressionError,
)
from encyclopedia.expressions.evaluator import Evaluator, ExpressionValue
from encyclopedia.expressions.names import normalize_key_name
from encyclopedia.expressions.syntax_tree import Definition, walk_tree
from encyclopedia.expressions.tex_formatting import format_tree_as_tex
from encyclopedia.expressions.values import Interval, Matrix, Scalar, Value, describe_shape
from encyclopedia.model.example_results import ComputationSource, ExampleStep

# A longer step is unreadable, so it is omitted.
_MAX_STEP_LENGTH = 1_500
_CONVENTION_REMARKS = {
    Convention.LOGARITHM_BASE: "A logarithm without a base is the natural one.",
    Convention.LG_BASE: "The logarithm lg has the base 10.",
    Convention.VARIANCE_DIVISOR: "A variance or covariance without a subscript divides by n.",
}


class EquationExample:
    """The `equations` of an example, with its `inputs`. `source` says whose equations they are."""

    def __init__(
        self, equations: ParsedEquations, inputs: ExampleInputs, symbols: Mapping[str, str], source: ComputationSource
    ) -> None:
        self.equations, self.inputs, self.source = equations, inputs, source
        self._keys_by_name = {normalize_key_name(key): key for key in inputs.table}
        self._metrics = {normalize_key_name(key): catalog.parse_metric_name(name) for key, name in symbols.items()}
        self._operands: dict[str, Value] = {}

    def compare_key(self, key: str, expected: object) -> KeyResult:
        """Evaluate the definition of `key`, and compare it with the TOML value `expected`.

        May raise `UnresolvedNameError`, `UnsupportedExpressionError` or `InvalidExampleError`.
        """
        name, evaluator = self.equations.resolve_alias(normalize_key_name(key)), self._create_evaluator()
        definition, value = evaluator.evaluate_name(name)
        comparisons = list(_compare_values(key, key, expected, value))
        if not all(comparison.is_match for comparison in comparisons):
            self._reject_ambiguity(key, name, expected, evaluator)
        remarks = [text for item, text in _CONVENTION_REMARKS.items() if item in evaluator.context.used_conventions]
        if definition.is_approximate:
            remarks.append("The equation is an approximation; its right side is what was computed.")
        assert definition.body
        if any(node.op in ("integral", "limit", "infinity") for node in walk_tree(definition.body)):
            remarks.append("The value was computed by a numerical method.")
        return KeyResult(comparisons, [self._create_step(definition, value, comparisons, expected, evaluator)], remarks)

    def _create_evaluator(self, readings: Readings | None = None) -> Evaluator:
        return Evaluator(self.equations, self._lookup_input, self._lookup_fallback, readings)

    def _lookup_input(self, name: str) -> Value | None:
        if name in self._keys_by_name and name not in self._operands:
            parse = partial(parse_operand, is_difference=is_difference_key(self._keys_by_name[name]))
            self._operands[name] = self.inputs.parse_by_source_key(self._keys_by_name[name], parse)
        return self._operands.get(name)

    def _lookup_fallback(self, name: str) -> ExpressionValue | Value | None:
        metric = self._metrics.get(name) or catalog.resolve_conventional_name(name)
        value = catalog.compute_equation_input(metric, self.inputs) if metric else None
        return infer_implicit_value(name, list(self.inputs.table.values())) if value is None else value

    def _reject_ambiguity(self, key: str, name: str, expected: object, evaluator: Evaluator) -> None:
        """Raise `UnsupportedExpressionError` if `expected` is right under another reading of the notation."""
        for readings in evaluator.context.list_other_readings():
            try:
                value = self._create_evaluator(readings).evaluate_name(name)[1]
                is_match = all(comparison.is_match for comparison in _compare_values(key, key, expected, value))
            except UnresolvedNameError, UnsupportedExpressionError, InvalidExampleError:
                continue
            if is_match:
                raise UnsupportedExpressionError(next(iter(readings)).reason)

    def _create_step(
        self,
        definition: Definition,
        value: Value | None,
        comparisons: list[Comparison],
        expected: object,
        evaluator: Evaluator,
    ) -> ExampleStep:
        assert definition.body
        quantities = {name: split_unit(self.inputs.table[key]) for name, key in self._keys_by_name.items()}
        quantities = {name: quantity for name, quantity in quantities.items() if quantity.unit_text}
        formulas = format_tree_as_tex(definition.body), format_with_values(definition.body, evaluator, quantities)
        sides = [definition.tex, *(formula for formula in formulas if len(formula) < _MAX_STEP_LENGTH)]
        first, is_match = comparisons[0], all(comparison.is_match for comparison in comparisons)
        if not isinstance(value, tuple | Matrix):
            digits, unit_tex = first.expected.significant_digits, format_unit_as_tex(first.unit_text)
            tex = formatting.format_equation_chain(sides, first.computed, digits, unit_tex)
            return ExampleStep(first.name, first.format_expected(), first.format_computed(), is_match, self.source, tex)
        forms = [_format_number(comparison) for comparison in comparisons]
        elements = (
            formatting.convert_number_to_tex(exact or rounded) + format_unit_as_tex(comparison.unit_text)
            for (exact, rounded), comparison in zip(forms, comparisons, strict=True)
        )
        relation = "=" if all(exact for exact, _ in forms) else r"\approx"
        tex = f"{' = '.join(dict.fromkeys(sides))} {relation} {format_array_as_tex(value, lambda _: next(elements))}"
        texts = [
            f"{exact or rounded} {item.unit_text}".strip()
            for (exact, rounded), item in zip(forms, comparisons, strict=True)
        ]
        if isinstance(value, Matrix):
            texts = [f"[{', '.join(row)}]" for row in batched(texts, value.shape[1], strict=True)]
        stated = format_toml_value(expected).replace('"', "")
        return ExampleStep(first.key, stated, f"[{', '.join(texts)}]", is_match, self.source, tex)


def _format_number(comparison: Comparison) -> tuple[str, str]:
    assert comparison.computed is not None
    return formatting.format_exact_and_rounded(comparison.computed, comparison.expected.significant_digits)


def _compare_values(key: str, name: str, expected: object, value: Value | None) -> Iterator[Comparison]:
    """Yield a comparison for each number in the TOML value `expected`, which must have the shape of `value`."""
    if value is None and (elements := _flatten_list(expected)):
        # An undefined list has no elements, so any number that is stated for one contradicts it.
        expected = next((element for element in elements if element != "undefined"), elements[0])
    if not isinstance(value, tuple | Matrix):
        yield _compare_scalar(key, name, expected, value)
        return
    items: tuple[Value, ...] = value.rows if isinstance(value, Matrix) else value
    if isinstance(value, Matrix) and isinstance(expected, list) and len(expected) > len(items) == 1:
        items = value.rows[0]
    if not isinstance(expected, list) or len(expected) != len(items) or not items:
        raise InvalidExampleError(f'"{name}" computes to {describe_shape(value)}, not {format_toml_value(expected)}')
    for index, (expected_item, item) in enumerate(zip(expected, items, strict=True), 1):
        yield from _compare_values(key, f"{name}[{index}]", expected_item, item)


def _flatten_list(value: object) -> list[object]:
    return [element for item in value for element in _flatten_list(item)] if isinstance(value, list) else [value]


def _compare_scalar(key: str, name: str, written_value: object, value: Scalar | None) -> Comparison:
    quantity = split_unit(written_value)
    expected = parse_expected_number(key, quantity.number)
    try:
        unit = quantity.parse_unit(is_difference=is_difference_key(key))
    except ValueError as error:
        raise InvalidExampleError(f'"{key}" must be {error}') from None
    if value is None:
        return Comparison(key, name, expected, None, True, quantity.unit_text)
    try:
        real = unit.convert_quantity(value)
    except OperandError as error:
        message = f"{name} is stated as {format_toml_value(written_value)}, but its dimension is {error}"
        raise InvalidExampleError(message, code="wrong-example") from None
    comparison = Comparison(key, name, expected, convert_to_number(real), True, quantity.unit_text)
    if comparison.is_match or expected.value is None:
        return comparison
    if isinstance(real, Interval):
        lower, upper = intervals.get_endpoints(real)
        if lower <= expected.value + expected.resolution / 2 and upper >= expected.value - expected.resolution / 2:
            raise UncertainValueError("its numerical error is too large to confirm the last digit")
    difference = scalars.require_real(scalars.add_scalars(real, unit.offset / unit.scale))
    if unit.offset and comparison._replace(computed=convert_to_number(difference)).is_match:
        raise UnsupportedExpressionError("it may be a temperature difference; write delta_degC or delta_degF")
    return comparison
