"""Compare one definition with its metric on seeded inputs."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from encyclopedia.check.metric_catalog import catalog, equation_rules, trials
from encyclopedia.check.metric_catalog.catalog import MetricSpec
from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs, InvalidExampleError, MissingInputError
from encyclopedia.check.numbers.formatting import format_plain_value
from encyclopedia.expressions.context import create_step_limit_error
from encyclopedia.expressions.definitions import ParsedEquations
from encyclopedia.expressions.errors import UndefinedValueError, UnresolvedNameError, UnsupportedExpressionError
from encyclopedia.expressions.evaluator import Evaluator, ExpressionValue
from encyclopedia.expressions.syntax_tree import Definition

# The limit for all trials of one definition together.
_MAX_TOTAL_STEPS = 500_000
_TAUTOLOGY_REASON = "it only restates the metric, and so could not fail"

# The metric for each name that an entry binds to one.
MetricBindings = Mapping[str, MetricSpec]


class Verdict(NamedTuple):
    """The result for one definition. An alias only equates two names of one metric, so it has nothing to evaluate."""

    state: Literal["checked", "unchecked", "wrong"]
    detail: str
    hint: str = ""
    is_alias: bool = False


def resolve_metric(name: str, bindings: MetricBindings) -> MetricSpec | None:
    """Return the metric for `name` from `bindings`, or else by convention."""
    return bindings.get(name) or catalog.resolve_conventional_name(name)


def is_trial_input(name: str, bindings: MetricBindings) -> bool:
    """Return whether `name` takes its value from the catalog even if the entry defines it."""
    metric = resolve_metric(name, bindings)
    return metric is not None and (name in bindings or metric.metric_name in equation_rules.FREE_VARIABLE_NAMES)


def check_definition(definition: Definition, equations: ParsedEquations, bindings: MetricBindings) -> Verdict:
    """Compare `definition` with its metric. If its name is not in `bindings`, a mismatch is only "unchecked"."""
    metric = resolve_metric(definition.name, bindings)
    if not metric or metric.metric_name not in catalog.METRIC_FUNCTIONS:
        return Verdict("unchecked", "the entry names no metric to compare it with")
    if definition.is_approximate:
        return Verdict("unchecked", "it is only an approximation")
    if definition.body and definition.body.op == "name" and resolve_metric(definition.body.text, bindings) == metric:
        return Verdict("unchecked", _TAUTOLOGY_REASON, is_alias=True)
    verdict = _try_input_generators(definition, equations, {**bindings, definition.name: metric})
    if verdict.state == "wrong" and definition.name not in bindings:
        reason = f"the entry does not say that it defines {metric.metric_name}, from which it differs {verdict.detail}"
        return Verdict("unchecked", reason)
    return verdict


def _try_input_generators(definition: Definition, equations: ParsedEquations, bindings: MetricBindings) -> Verdict:
    """Return the verdict from the first generator whose inputs suffice for both `definition` and its metric."""
    metric = bindings[definition.name]
    referenced_metrics = {resolve_metric(name, bindings) for name in equations.referenced_names}
    verdict = Verdict("unchecked", f"there are no seeded inputs for {metric.metric_name}")
    for generator in equation_rules.select_input_generators(metric, referenced_metrics):
        try:
            return _run_trials(definition, generator, equations, bindings)
        except MissingInputError:
            continue
        except UnresolvedNameError as error:
            hint = f'say what it stands for in symbols, as in {error.name} = "{equation_rules.EXAMPLE_METRIC_NAME}"'
            verdict = Verdict("unchecked", str(error), hint if "no value" in str(error) else "")
        except (UnsupportedExpressionError, InvalidExampleError) as error:
            return Verdict("unchecked", str(error))
    return verdict


def _run_trials(
    definition: Definition, generator: trials.InputGenerator, equations: ParsedEquations, bindings: MetricBindings
) -> Verdict:
    metric = bindings[definition.name]
    passed_count = step_count = 0
    for table in trials.generate_trial_inputs(generator):
        inputs = ExampleInputs(table)
        expected = catalog.compute_metric(metric, inputs).value
        evaluator = _create_evaluator(metric, inputs, equations, bindings)
        try:
            actual = evaluator.evaluate_definition(definition)
        except UndefinedValueError:
            continue
        finally:
            step_count += evaluator.context.step_count
            if step_count > _MAX_TOTAL_STEPS:
                raise create_step_limit_error()
        if expected is None:
            continue
        if not trials.is_numerically_equal(actual, expected):
            counterexample = (
                f"at {trials.format_used_inputs(table, inputs.used_keys)}, the equation gives "
                f"{format_plain_value(actual, 6)} and the metric {format_plain_value(expected, 6)}"
            )
            return Verdict("wrong", counterexample)
        passed_count += 1
    if passed_count < trials.MIN_DEFINED_TRIALS:
        reason = f"both sides are defined on only {passed_count} of {trials.TRIAL_COUNT} seeded inputs"
        return Verdict("unchecked", reason)
    detail = f"the equation agrees with the metric on {passed_count} seeded inputs"
    if passed_count < trials.TRIAL_COUNT:
        detail += f", and a side is undefined on the other {trials.TRIAL_COUNT - passed_count}"
    return Verdict("checked", detail)


def _create_evaluator(
    tested_metric: MetricSpec, inputs: ExampleInputs, equations: ParsedEquations, bindings: MetricBindings
) -> Evaluator:
    """Return an evaluator in which other symbols have their metrics' values, so that an error is reported only once."""

    def lookup_input(name: str) -> ExpressionValue | None:
        metric = resolve_metric(name, bindings)
        if metric and metric != tested_metric and is_trial_input(name, bindings):
            return catalog.compute_equation_input(metric, inputs)
        return None

    def lookup_fallback(name: str) -> ExpressionValue | None:
        metric = resolve_metric(name, bindings)
        if metric == tested_metric:
            raise UnsupportedExpressionError(_TAUTOLOGY_REASON)
        return catalog.compute_equation_input(metric, inputs) if metric else None

    return Evaluator(equations, lookup_input, lookup_fallback)
