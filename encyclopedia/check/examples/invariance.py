"""Test an invariance claim: transform seeded inputs, and check whether the metric changes."""

from functools import cache

from encyclopedia.check.metric_catalog import catalog, trials
from encyclopedia.check.metric_catalog.catalog import MetricSpec
from encyclopedia.check.metric_catalog.example_inputs import ExampleInputs, MissingInputError, normalize_choice
from encyclopedia.check.metric_catalog.transformations import TRANSFORMATIONS, TransformFunction
from encyclopedia.check.numbers.formatting import format_plain_value
from encyclopedia.check.numbers.random_generator import RandomGenerator
from encyclopedia.diagnostics import Problem, SourceLocation, suggest_closest_name
from encyclopedia.model.entry import Invariance
from encyclopedia.model.example_results import InvarianceResult

_METRIC_LOCATION = SourceLocation(key_path=("metric",))
_UNDER_LOCATION = SourceLocation(key_path=("under",))
_OUTCOME_LOCATION = SourceLocation(key_path=("outcome",))
# The claimed outcomes that each result contradicts. A "boundary" may lie inside or outside the trials.
_CONTRADICTED_OUTCOMES = {"survived": ("failed",), "failed": ("survived", "predicted")}


def run_invariance_claim(claim: Invariance) -> tuple[InvarianceResult | None, tuple[Problem, ...]]:
    """Return the result of testing `claim`, or None if it cannot be tested, and the problems with it."""
    metric = catalog.parse_metric_name(claim.metric)
    transformation_name = normalize_choice(claim.under.strip())
    problems = []
    if not claim.metric:
        problems.append(Problem("bad-invariance", "a claim with `under` needs a `metric` to run", _UNDER_LOCATION))
    elif not metric or metric.metric_name not in catalog.METRIC_FUNCTIONS:
        hint = suggest_closest_name(claim.metric, catalog.METRIC_FUNCTIONS)
        problems.append(Problem("bad-invariance", f'"{claim.metric}" is not a metric', _METRIC_LOCATION, hint))
    if transformation_name not in TRANSFORMATIONS:
        hint = suggest_closest_name(transformation_name, TRANSFORMATIONS)
        hint = hint or "the transformations are " + ", ".join(TRANSFORMATIONS)
        if transformation_name:
            message, location = f'"{claim.under}" is not a transformation', _UNDER_LOCATION
        else:
            message, location = "a claim with `metric` needs `under`", _METRIC_LOCATION
        problems.append(Problem("bad-invariance", message, location, hint))
    if problems or not metric:
        return None, tuple(problems)
    result = _test_invariance(metric, transformation_name)
    if result is None:
        message = f"{transformation_name} cannot be run on {claim.metric}"
        hint = "cite a `record` that shows the outcome instead"
        return None, (Problem("bad-invariance", message, _UNDER_LOCATION, hint),)
    if claim.outcome == "proved":
        message = f"trials cannot prove a claim; this one {result.outcome}"
        hint = f'write "{result.outcome}", or cite the proof as a `record` in place of `metric` and `under`'
        code = "wrong-invariance" if result.outcome == "failed" else "bad-invariance"
        problems.append(Problem(code, message, _OUTCOME_LOCATION, hint))
    elif claim.outcome in _CONTRADICTED_OUTCOMES[result.outcome]:
        message = f'the outcome is stated as "{claim.outcome}", but the claim {result.outcome}. {result.detail}'
        problems.append(Problem("wrong-invariance", message, _OUTCOME_LOCATION))
    return result, tuple(problems)


@cache
def _test_invariance(metric: MetricSpec, transformation_name: str) -> InvarianceResult | None:
    """Run the trials on the first kind of input from which `metric` can be computed."""
    transformation = TRANSFORMATIONS[transformation_name]
    for generator, transform in transformation.list_variants():
        try:
            return _run_trials(metric, generator, transform, transformation.description)
        except MissingInputError:
            continue
    return None


def _run_trials(
    metric: MetricSpec, generator: trials.InputGenerator, transform: TransformFunction, description: str
) -> InvarianceResult | None:
    """Return the first counterexample or the number of passed trials, or None if too few trials are usable."""
    random_generator = RandomGenerator(2)
    passed_count = 0
    for table in trials.generate_trial_inputs(generator):
        transformed_table = transform(table, random_generator)
        inputs, transformed_inputs = ExampleInputs(table), ExampleInputs(transformed_table)
        old_value = catalog.compute_metric(metric, inputs).value
        new_value = catalog.compute_metric(metric, transformed_inputs).value
        # An input that the transformation did not change is no evidence.
        if old_value is None or new_value is None or transformed_table == table:
            continue
        if not trials.is_numerically_equal(old_value, new_value):
            changed_keys = {key for key in table if table[key] != transformed_table[key]}
            detail = (
                f"At {trials.format_used_inputs(table, inputs.used_keys)}, it is {format_plain_value(old_value)}. "
                f"With {trials.format_used_inputs(transformed_table, changed_keys)}, "
                f"it is {format_plain_value(new_value)}."
            )
            return InvarianceResult("failed", description, detail)
        passed_count += 1
    if passed_count < trials.MIN_DEFINED_TRIALS:
        return None
    return InvarianceResult("survived", description, f"Unchanged in {passed_count} seeded trials.")
