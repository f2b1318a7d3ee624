"""Recompute a worked example, and compare the results with `expect` and with the numbers in its text."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from encyclopedia.check.examples.comparisons import Comparison, KeyResult, compare_with_metric
from encyclopedia.check.examples.entry_equation import EquationExample
from encyclopedia.check.examples.expected_values import format_at_expected_precision
from encyclopedia.check.examples.operands import remove_units
from encyclopedia.check.examples.text_statements import find_reordered_arrays, find_text_errors, find_unconfirmed_units
from encyclopedia.check.metric_catalog import catalog
from encyclopedia.check.metric_catalog.example_inputs import (
    ExampleInputs,
    InvalidExampleError,
    MissingInputError,
    format_toml_value,
)
from encyclopedia.check.metric_catalog.known_values import ValueComparison
from encyclopedia.check.metric_catalog.plot_data import build_plots
from encyclopedia.check.metric_catalog.text_numbers import TextNumberResults, check_text_numbers
from encyclopedia.check.numbers.line_breaking import break_equation_chain
from encyclopedia.check.numbers.locales import convert_decimal_commas, uses_decimal_comma
from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.diagnostics.formats import join_with_conjunction
from encyclopedia.expressions.definitions import ParsedEquations, read_entry_equations
from encyclopedia.expressions.errors import UnresolvedNameError, UnsupportedExpressionError
from encyclopedia.expressions.names import normalize_key_name
from encyclopedia.model.entry import Example
from encyclopedia.model.example_results import CheckState, ExampleResult
lazy from encyclopedia.markdown.comments import strip_comments

_GIVEN_LOCATION = SourceLocation(key_path=("given",))
_EXPECT_LOCATION = SourceLocation(key_path=("expect",))
_MAX_LISTED_NUMBERS = 20


class _TextResult(NamedTuple):
    """The `errors` in an example's text, its classified `numbers`, and the units and element orders that it lacks."""

    errors: list[Problem]
    numbers: TextNumberResults
    unconfirmed_units: list[str]
    reordered_keys: list[str]


def check_example(
    example: Example,
    displays: tuple[str, ...],
    symbols: dict[str, str],
    see_also: tuple[int, ...] = (),
    language: str = "",
) -> tuple[ExampleResult, tuple[Problem, ...]]:
    """Return the steps and plots of `example`, and its problems.

    `language` is that of its text. The other arguments describe its entry, as for `check_equations`.
    """
    input_rows = tuple(
        (key, value if isinstance(value, str) else format_toml_value(value)) for key, value in example.given.items()
    )
    if example.equation:
        # The entry's equations supply only the names that the example's own do not define.
        displays, symbols = (*example.equation, *displays), {}
        see_also = tuple(range(len(example.equation), len(displays)))
    try:
        # Each instance records which keys were used.
        inputs, plot_inputs = ExampleInputs(example.given, symbols), ExampleInputs(example.given, symbols)
    except InvalidExampleError as error:
        remark = _format_unchecked_remark(str(error))
        return ExampleResult("unchecked", input_rows, remarks=(remark,)), (_locate_error(error, None, ""),)
    equations = _read_example_equations(example, inputs, displays, symbols, see_also)
    equation_example = EquationExample(equations, inputs, symbols, "example" if example.equation else "equation")
    key_results, failures = _compute_keys(example.expect, equation_example, symbols)
    comparisons = [comparison for key_result in key_results for comparison in key_result.comparisons]
    text_result = _check_text(example, comparisons, symbols, language)
    errors = [*text_result.errors, *(problem for problem in failures if problem.code == "wrong-example")]
    failures = [problem for problem in failures if problem not in errors]
    mismatches = [*_find_value_mismatches(comparisons, bool(example.equation)), *errors]
    remarks = [remark for key_result in key_results for remark in key_result.remarks]
    remarks += [f"Wrong: {problem.message}." for problem in errors]
    is_complete = bool(comparisons) and len(key_results) == len(example.expect)
    state: CheckState = "wrong" if mismatches else "checked" if is_complete else "unchecked"
    if state == "checked" and (
        text_result.numbers.unchecked or text_result.unconfirmed_units or text_result.reordered_keys
    ):
        state = "partly-checked"
        remarks += _describe_partial_check(comparisons, text_result)
    remarks += [_format_unchecked_remark(problem.message) for problem in failures]
    if not example.expect:
        remarks.append(_format_unchecked_remark("it states no expected value"))
    steps = tuple(
        replace(step, multiline_tex=break_equation_chain(step.tex)) for result in key_results for step in result.steps
    )
    metrics = (_resolve_key_metric(comparison.key, symbols) for comparison in comparisons)
    plots = build_plots(
        plot_inputs, inputs if example.expect else None, [metric.metric_name for metric in metrics if metric]
    )
    # The steps already show the formulas, unless one of them is only an intermediate or could not be computed.
    definition_count = sum(len(display.definitions) for display in equations.displays[: len(example.equation)])
    displayed_equations = () if is_complete and definition_count <= len(steps) else example.equation
    result = ExampleResult(
        state, input_rows, steps, tuple(dict.fromkeys(remarks)), *plots, equations=displayed_equations
    )
    return result, (*failures, *mismatches, *_find_unused_inputs(inputs, plot_inputs, equations, is_complete))


def _compute_keys(
    expect: Mapping[str, object], example: EquationExample, symbols: Mapping[str, str]
) -> tuple[list[KeyResult], list[Problem]]:
    """Return the result of each key of `expect` that can be computed, and the distinct problems of the others."""
    results, failures = [], []
    for key, value in expect.items():
        try:
            results.append(_compute_key(key, value, example, symbols))
        except InvalidExampleError as error:
            failures.append(_locate_error(error, example.inputs, key))
        except UnsupportedExpressionError as error:
            message = f'"{key}" could not be computed from the equation, because {error}'
            failures.append(Problem("unchecked-equation", message, _EXPECT_LOCATION.locate_child(key)))
    return results, list(dict.fromkeys(failures))


def _check_text(
    example: Example, comparisons: list[Comparison], symbols: Mapping[str, str], language: str
) -> _TextResult:
    """Compare the text with `comparisons`. Where `language` has decimal commas, use the reading that fits better."""
    text = strip_comments(example.text) if comparisons else ""
    values = [
        ValueComparison(key, _resolve_key_metric(key, symbols), expected, computed)
        for key, _, expected, computed, *_ in comparisons
    ]
    given = {key: remove_units(value) for key, value in example.given.items()}
    results = []
    for reading in dict.fromkeys((convert_decimal_commas(text), text) if uses_decimal_comma(language) else (text,)):
        numbers = check_text_numbers(reading, ExampleInputs(given, symbols), values)
        errors = find_text_errors(reading, comparisons, numbers)
        units = list(find_unconfirmed_units(reading, comparisons, example.given))
        results.append(_TextResult(errors, numbers, units, list(find_reordered_arrays(reading, comparisons))))
    return min(results, key=lambda result: (len(result.errors), len(result.numbers.unchecked)))


def _read_example_equations(
    example: Example,
    inputs: ExampleInputs,
    displays: tuple[str, ...],
    symbols: Mapping[str, str],
    see_also: tuple[int, ...],
) -> ParsedEquations:
    """Parse `displays` with the names that `example` and `symbols` make known."""
    # In an equation from another subject, a metric's abbreviation may be a product of variables.
    conventional_names = catalog.CONVENTIONAL_NAMES if any(key in inputs for key in catalog.DATA_KEYS) else ()
    given_names = set(map(normalize_key_name, example.given))
    known_names = {*given_names, *map(normalize_key_name, symbols), *conventional_names}
    required_names = set(map(normalize_key_name, (*example.expect, *symbols))) - given_names
    return read_entry_equations(displays, see_also, known_names, required_names)


def _resolve_key_metric(key: str, symbols: Mapping[str, str]) -> catalog.MetricSpec | None:
    """Return the metric that a `key` of `expect` names, directly or through `symbols`."""
    metric_names = (name for symbol, name in symbols.items() if normalize_key_name(symbol) == normalize_key_name(key))
    return catalog.parse_metric_name(key) or next(map(catalog.parse_metric_name, metric_names), None)


def _compute_key(key: str, value: object, example: EquationExample, symbols: Mapping[str, str]) -> KeyResult:
    """Compute a `key` of `expect`, and compare it with `value`.

    A metric's name tries the catalog first, unless the example has its own equation. A symbol tries the equation first.
    """
    inputs, equations = example.inputs, example.equations
    name = equations.resolve_alias(normalize_key_name(key))
    metric = _resolve_key_metric(key, symbols)
    if key in inputs and not (metric and key in catalog.OPTION_AND_METRIC_KEYS):
        raise InvalidExampleError(f'"{key}" is given, so expecting it checks nothing')
    sources = ["metrics"] if metric and metric.metric_name in catalog.METRIC_FUNCTIONS else []
    if name in equations.definitions:
        is_metric_first = catalog.parse_metric_name(key) and example.source != "example"
        sources.insert(len(sources) if is_metric_first else 0, "equation")
    if not sources and equations.parse_error:
        raise UnsupportedExpressionError(equations.parse_error)
    if not sources and name in equations.tex_by_name:
        raise InvalidExampleError(f'no equation has "{key}" alone on one side, so it cannot be computed')
    if not sources:
        hint = suggest_closest_name(key, [*catalog.METRIC_FUNCTIONS, *equations.definitions, *symbols])
        owner = "example" if example.source == "example" else "entry"
        reason = f"neither a metric nor defined by the {owner}'s equation" if equations.tex_by_name else "not a metric"
        raise InvalidExampleError(f'"{key}" is {reason}', hint=hint)
    errors: list[Exception] = []
    for source in sources:
        try:
            if metric and source == "metrics":
                return compare_with_metric(key, value, catalog.compute_metric(metric, inputs))
            return example.compare_key(key, value)
        except MissingInputError as error:
            errors.append(InvalidExampleError(f'to compute "{key}", given needs {error}'))
        except UnresolvedNameError as error:
            message = f'"{key}" could not be computed from the equation, because {error}'
            errors.insert(0, InvalidExampleError(message, hint=suggest_closest_name(error.name, inputs.table)))
        except UnsupportedExpressionError as error:
            errors.insert(0, error)
    raise errors[0]


def _find_value_mismatches(comparisons: list[Comparison], has_own_equation: bool) -> Iterator[Problem]:
    """Yield a problem for each expected value that differs from the computed value."""
    for comparison in comparisons:
        if comparison.is_match:
            continue
        key, name, expected, computed, is_from_equation, _ = comparison
        owner = "example" if has_own_equation else "entry"
        clause = f"the {owner}'s equation gives" if is_from_equation else "it computes to"
        message = f"{name} is stated as {comparison.format_expected()}, but {clause} {comparison.format_computed()}"
        correction = format_at_expected_precision(expected, computed)
        hint = f"if the given values are right, write {correction}" if correction else ""
        if hint and expected.value is not None and not expected.resolution:
            hint += "; an integer or a fraction must be exact"
        yield Problem("wrong-example", message, _EXPECT_LOCATION.locate_child(key), hint)


def _find_unused_inputs(
    inputs: ExampleInputs, plot_inputs: ExampleInputs, equations: ParsedEquations, is_complete: bool
) -> Iterator[Problem]:
    """Yield a problem for each unused key of `given` that resembles a known name.

    If `is_complete`, every expected value was computed, so also report the catalog's keys that affected none.
    """
    catalog_names = set(map(normalize_key_name, catalog.INPUT_KEYS))
    catalog_keys = {key for name, key in inputs.source_keys.items() if name in catalog_names}
    for key in inputs.table:
        if key in inputs.used_keys:
            continue
        name, location = normalize_key_name(key), _GIVEN_LOCATION.locate_key(key)
        if key in catalog_keys:
            is_option = name in map(normalize_key_name, catalog.OPTION_KEYS)
            if is_complete and (is_option or key not in plot_inputs.used_keys):
                yield Problem("unused-given", f'"{key}" is given, but no expected value depends on it', location)
        elif name not in equations.tex_by_name:
            known_names = (*catalog.INPUT_KEYS, *equations.tex_by_name)
            if hint := suggest_closest_name(key, [candidate for candidate in known_names if candidate not in inputs]):
                yield Problem("unused-given", f'nothing uses "{key}"', location, hint)


def _locate_error(error: InvalidExampleError, inputs: ExampleInputs | None, expect_key: str) -> Problem:
    """Return the problem of `error`, located at its key in `given`, or else at `expect_key` in `expect`."""
    key = inputs.get_source_key(error.key) if inputs and error.key else error.key
    location = _GIVEN_LOCATION.locate_child(key) if key else _EXPECT_LOCATION.locate_child(expect_key)
    return error.problem.replace_location(location)


def _describe_partial_check(comparisons: list[Comparison], text_result: _TextResult) -> list[str]:
    """Return one remark on what was checked, and others on the numbers and units in the text that were not."""
    names = dict.fromkeys(item.key if item.is_from_equation else item.name for item in comparisons)
    remarks = [f"Checked: {join_with_conjunction(list(names))}, computed from the inputs."]
    numbers = text_result.numbers
    if numbers.checked:
        remarks[0] += f" The text agrees with that and with the inputs in {_format_numbers(numbers.checked)}."
    if numbers.unchecked:
        reason = "could not be matched to an input, an expected value or a value derived from the inputs"
        remarks.append(_format_unchecked_remark(f"{_format_numbers(numbers.unchecked)}, which {reason}"))
    if text_result.unconfirmed_units:
        quantities = _format_numbers(text_result.unconfirmed_units)
        remarks.append(_format_unchecked_remark(f"the unit of {quantities}, which was not found in the text"))
    if text_result.reordered_keys:
        keys = join_with_conjunction(text_result.reordered_keys)
        remarks.append(_format_unchecked_remark(f"the order of the elements of {keys}, which differs in the text"))
    return remarks


def _format_numbers(numbers: list[str]) -> str:
    items = [f"“{number}”" for number in numbers[:_MAX_LISTED_NUMBERS]]
    return join_with_conjunction([*items, f"{len(numbers) - len(items)} more"] if len(items) < len(numbers) else items)


def _format_unchecked_remark(reason: str) -> str:
    return f"Not checked: {reason}."
