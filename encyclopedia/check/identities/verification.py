"""Test each step of an identity on seeded inputs, and report the result."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from encyclopedia.check.identities.domains import DOMAIN_EXAMPLES, Domain, InputValues, generate_inputs, parse_domain
from encyclopedia.check.identities.trials import StepTester, Trial
from encyclopedia.check.numbers.formatting import format_exact_and_rounded
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.diagnostics.formats import format_count, join_with_conjunction
from encyclopedia.expressions import intervals, scalars
from encyclopedia.expressions.arithmetic import convert_to_number
from encyclopedia.expressions.claims import Claims, Step, read_claims
from encyclopedia.expressions.errors import UnsupportedExpressionError
from encyclopedia.expressions.names import normalize_key_name
from encyclopedia.expressions.values import Matrix, Value
from encyclopedia.model.example_results import CheckState, IdentityResult

MIN_TESTED_INPUTS = 5
# The limit for all trials of one identity, which its steps share equally. The trial that passes it is the last.
MAX_TOTAL_STEPS = 300_000
# A numerical method is slow, so a step that uses one ends after this many samples and `_MIN_NUMERICAL_TRIALS` trials.
_MAX_SAMPLES, _MIN_NUMERICAL_TRIALS = 2_000, 10
_VARIABLES_LOCATION = SourceLocation(key_path=("variables",))
_RELATION_SYMBOLS = {"\\le": "≤", "\\ge": "≥", "\\ne": "≠", "\\approx": "≈"}


class _StepResult(NamedTuple):
    """`detail` is the counterexample if the step is wrong, the reason if it is unchecked, and otherwise the counts."""

    state: CheckState
    tested_count: int
    detail: str


def check_identity(
    tex: str, variables: dict[str, str], other_displays: Sequence[str] = ()
) -> tuple[IdentityResult, tuple[Problem, ...]]:
    """Test the display `tex`, which may use the definitions in `other_displays`, over the domains in `variables`."""
    domains, problems = _parse_domains(variables)
    if problems:
        return IdentityResult("unchecked", 0, "It was not checked, because its variables are invalid."), problems
    try:
        claims = read_claims(tex, domains, other_displays)
        if not claims.steps:
            raise UnsupportedExpressionError("it has no relation to test, apart from definitions")
    except UnsupportedExpressionError as error:
        problem = Problem("unchecked-identity", f"the identity was not checked, because {error}")
        return IdentityResult("unchecked", 0, f"It was not checked, because {error}."), (problem,)
    keys = {normalize_key_name(key): key for key in variables}
    results = {step: _test_step(claims, step, domains, keys) for step in claims.steps}
    if any(step.may_be_condition and result.state == "wrong" for step, result in results.items()):
        reason = "a later statement is not always true, and may be a condition; give each claim its own identity"
        unchecked = _StepResult("unchecked", 0, reason)
        results = {step: unchecked if result.state == "wrong" else result for step, result in results.items()}
    return _summarize_steps(claims, results, variables)


def _parse_domains(variables: Mapping[str, str]) -> tuple[dict[str, Domain], tuple[Problem, ...]]:
    """Return the domain of each name, with integers first because they may be sizes."""
    domains: dict[str, Domain] = {}
    problems = []
    for key, text in sorted(variables.items(), key=lambda item: not item[1].lstrip().startswith("integer")):
        location = _VARIABLES_LOCATION.locate_child(key)
        if (name := normalize_key_name(key)) in domains:
            problems.append(Problem("bad-identity", f'the variable "{key}" is listed twice', location))
        try:
            domains[name] = parse_domain(text, {name: item for name, item in domains.items() if item.kind == "integer"})
        except ValueError as error:
            message = f'the domain of "{key}" is invalid, because {error}'
            problems.append(Problem("bad-identity", message, location, f"write {DOMAIN_EXAMPLES}"))
    return domains, tuple(problems)


def _test_step(claims: Claims, step: Step, domains: Mapping[str, Domain], keys: Mapping[str, str]) -> _StepResult:
    tester, step_limit = StepTester(claims, step), MAX_TOTAL_STEPS // len(claims.steps)
    counts: Counter[str] = Counter()
    reasons: dict[str, str] = {}
    for inputs in generate_inputs(domains):
        if tester.step_count > step_limit:
            reasons.setdefault("uncertain", "it takes too many steps to compute")
            break
        if tester.sample_count > _MAX_SAMPLES and counts.total() - counts["excluded"] >= _MIN_NUMERICAL_TRIALS:
            break
        trial = tester.run_trial(inputs)
        if trial.outcome == "failed":
            inputs, trial = _reduce_counterexample(tester, domains, inputs, trial, tester.step_count + step_limit // 4)
            return _StepResult("wrong", counts["passed"], _describe_counterexample(keys, inputs, trial))
        counts[trial.outcome] += 1
        if trial.outcome not in reasons:
            reasons[trial.outcome] = _describe_inputs(keys, inputs) if trial.outcome == "one-sided" else trial.reason
    tested_count = counts["passed"]
    is_exhaustive = tested_count > 0 and "uncertain" not in reasons and counts.total() < 2 * MIN_TESTED_INPUTS
    if counts["ambiguous"] or not (is_exhaustive or tested_count >= MIN_TESTED_INPUTS):
        default = f"both sides are defined and its conditions hold on only {tested_count} of {counts.total()} inputs"
        return _StepResult("unchecked", 0, reasons.get("ambiguous") or reasons.get("uncertain") or default)
    detail = f"tested on {format_count(tested_count, 'input')}, with no counterexample"
    if undefined_count := counts["undefined"] + counts["one-sided"]:
        detail += f"; a side is undefined on {undefined_count} more"
    # Sides such as ln x² and 2 ln x agree where both are defined, but differ in their domains.
    has_unequal_domains = 2 * counts["one-sided"] > max(tested_count, MIN_TESTED_INPUTS)
    if has_unequal_domains:
        detail += f", and on {counts['one-sided']} of those the other side has a value, as at {reasons['one-sided']}"
    if counts["uncertain"]:
        detail += f"; {counts['uncertain']} more could not be decided, because {reasons['uncertain']}"
    is_partial = has_unequal_domains or 2 * counts["uncertain"] > tested_count
    return _StepResult("partly-checked" if is_partial else "checked", tested_count, detail)


def _reduce_counterexample(
    tester: StepTester, domains: Mapping[str, Domain], inputs: InputValues, trial: Trial, step_limit: int
) -> tuple[InputValues, Trial]:
    """Replace each scalar of `inputs` with the simplest number at which the step still fails."""
    size_names = {size for domain in domains.values() for size in domain.sizes}
    for name, domain in domains.items():
        for number in () if domain.sizes or name in size_names else domain.list_simple_numbers():
            if number == inputs[name] or tester.step_count > step_limit:
                break
            if (new_trial := tester.run_trial({**inputs, name: number})).outcome == "failed":
                inputs, trial = {**inputs, name: number}, new_trial
                break
    return inputs, trial


def _describe_inputs(keys: Mapping[str, str], inputs: InputValues) -> str:
    return ", ".join(f"{key} = {_format_value(inputs[name], 12)}" for name, key in keys.items())


def _describe_counterexample(keys: Mapping[str, str], inputs: InputValues, trial: Trial) -> str:
    assignments = _describe_inputs(keys, inputs)
    left, right = (_format_value(side, 6) for side in trial.sides)
    if left == right:
        left, right = (_format_value(side, 16) for side in trial.sides)
    return f"{assignments and f'at {assignments}, '}the left side is {left} and the right side is {right}"


def _format_value(value: Value, digits: int) -> str:
    if isinstance(value, tuple | Matrix):
        items: tuple[Value, ...] = value.rows if isinstance(value, Matrix) else value
        return f"[{', '.join(_format_value(item, digits) for item in items)}]"
    real = scalars.require_real(value)
    try:
        exact, rounded = format_exact_and_rounded(convert_to_number(real), digits)
    except UnsupportedExpressionError:
        return str(intervals.get_float_context().nstr(intervals.get_midpoint_and_radius(real)[0], digits))
    return exact or rounded


def _name_steps(steps: list[Step], total_count: int) -> str:
    """Return a singular subject for consecutive `steps` of an identity that has `total_count` steps."""
    first = steps[0]
    if len(steps) == total_count and first.number == 1:
        return "the identity" if total_count == 1 else f"each of its {total_count} steps"
    if len(steps) > 1:
        return f"each of steps {join_with_conjunction([str(step.number) for step in steps])}"
    return f"step {first.number} ({_RELATION_SYMBOLS.get(first.relation, first.relation)})"


def _summarize_steps(
    claims: Claims, results: Mapping[Step, _StepResult], variables: Mapping[str, str]
) -> tuple[IdentityResult, tuple[Problem, ...]]:
    states = {result.state for result in results.values()}
    sentences, problems = [], []
    for result, steps in groupby(results, key=results.__getitem__):
        subject = _name_steps(list(steps), len(results))
        if result.state == "wrong":
            clause = f"{subject} is false: {result.detail}"
            hint = "correct it, or restrict `variables`, whose bounds are included" if variables else ""
            problems.append(Problem("wrong-identity", clause, hint=hint))
        elif result.state == "unchecked":
            clause = f"{subject} was not checked, because {result.detail}"
            hint = "give it a domain in `variables`" if result.detail.endswith("has no value") else ""
            problems.append(Problem("unchecked-identity", clause, hint=hint))
        else:
            clause = f"{subject} was {result.detail}"
        sentences.append(f"{clause[0].upper()}{clause[1:]}.")
    if variables and states != {"unchecked"}:
        domains = ", ".join(f"{key} in {domain}" for key, domain in variables.items())
        restriction = f", restricted by {format_count(len(claims.conditions), 'condition')} in the display"
        sentences.append(f"Inputs: {domains}{restriction if claims.conditions else ''}.")
    if claims.has_unread_text and states != {"unchecked"}:
        sentences.append("The rest of the display was not read.")
    state: CheckState = "wrong" if "wrong" in states else "partly-checked" if len(states) > 1 else states.pop()
    if state == "checked" and claims.has_untested_equality:
        state = "partly-checked"
    tested_counts = [result.tested_count for result in results.values() if result.state != "unchecked"]
    return IdentityResult(state, min(tested_counts, default=0), " ".join(sentences)), tuple(problems)
