"""Test one step of an identity on one input."""

from fractions import Fraction
from typing import Literal, NamedTuple

from encyclopedia.check.examples.operands import infer_implicit_value
from encyclopedia.check.identities.domains import InputValues
from encyclopedia.expressions import arithmetic, intervals, scalars
from encyclopedia.expressions.claims import Claims, Side, Step
from encyclopedia.expressions.context import Convention, Readings
from encyclopedia.expressions.errors import (
    UncertainValueError,
    UndefinedValueError,
    UnresolvedNameError,
    UnsupportedExpressionError,
)
from encyclopedia.expressions.evaluator import Evaluator
from encyclopedia.expressions.functions import COMPARISON_SIGNS
from encyclopedia.expressions.syntax_tree import walk_tree
from encyclopedia.expressions.values import ZERO, Scalar, Value, describe_shape, get_shape, list_elements


class Trial(NamedTuple):
    """The result for one input. `sides` are the values that were compared, and `reason` says why there is no verdict.

    "excluded" means that a condition is false. "ambiguous" means that the step fails only on one reading of it.
    "one-sided" means that exactly one side is undefined.
    """

    outcome: Literal["passed", "failed", "undefined", "one-sided", "excluded", "uncertain", "ambiguous"]
    sides: tuple[Value, ...] = ()
    reason: str = ""


class StepTester:
    """Runs the trials of `step`, and counts their work in `step_count` and `sample_count`."""

    def __init__(self, claims: Claims, step: Step) -> None:
        self.claims, self.step = claims, step
        self.step_count = self.sample_count = 0
        trees = (side.tree for side in (step.left, step.right) if side.tree)
        numbers = (node.text for tree in trees for node in walk_tree(tree) if node.op == "number")
        # The relative error of a constant that may be rounded, such as 0.693 for ln 2.
        self._constant_error = sum(
            Fraction(1, int(digits))
            for text in numbers
            if len(text.partition(".")[2]) >= 2 and len(digits := text.replace(".", "").lstrip("0")) >= 3
        )

    def run_trial(self, inputs: InputValues) -> Trial:
        """Return the result of the step at `inputs`. It has failed only if it fails on every reading."""
        trial, evaluator = self._evaluate_step(inputs, {})
        if trial.outcome != "failed":
            return trial
        for readings in evaluator.context.list_other_readings():
            # The angles of an identity are in radians, as calculus requires.
            if Convention.ANGLE_UNIT in readings:
                continue
            if self._evaluate_step(inputs, readings)[0].outcome != "failed":
                return Trial("ambiguous", reason=next(iter(readings)).reason)
        if self.claims.has_unread_text:
            return Trial("ambiguous", reason="it fails on an input that a condition that was not read may exclude")
        if self._constant_error and self._is_within_constant_error(*trial.sides):
            return Trial("ambiguous", reason=r"the sides differ only as much as a rounded constant would explain")
        return trial

    def _evaluate_step(self, inputs: InputValues, readings: Readings) -> tuple[Trial, Evaluator]:
        evaluator = Evaluator(
            self.claims.equations, inputs.get, lambda name: infer_implicit_value(name, inputs.values()), readings
        )
        try:
            if not all(evaluator.evaluate_value(condition, {}) for condition in self.claims.conditions):
                return Trial("excluded"), evaluator
            left, right = _evaluate_side(self.step.left, evaluator), _evaluate_side(self.step.right, evaluator)
            if left is None or right is None:
                return Trial("undefined" if left is right else "one-sided"), evaluator
            is_true = _compare_values(left, self.step.relation, right)
            return Trial("passed" if is_true else "failed", (left, right)), evaluator
        except UndefinedValueError:
            return Trial("undefined"), evaluator
        except (UnsupportedExpressionError, UnresolvedNameError) as error:
            return Trial("uncertain", reason=str(error)), evaluator
        finally:
            self.step_count += evaluator.context.step_count
            self.sample_count += evaluator.context.sample_count

    def _is_within_constant_error(self, left: Value, right: Value) -> bool:
        for pair in zip(list_elements(left), list_elements(right), strict=False):
            first, second = (intervals.get_midpoint_and_radius(scalars.require_real(value))[0] for value in pair)
            if abs(first - second) > self._constant_error * max(abs(first), abs(second)):
                return False
        return True


def _evaluate_side(side: Side, evaluator: Evaluator) -> Value | None:
    if side.tree is None:
        raise UnsupportedExpressionError(side.unsupported_reason)
    try:
        return evaluator.evaluate_value(side.tree, {})
    except UndefinedValueError:
        return None


def _compare_values(left: Value, relation: str, right: Value) -> bool:
    """Return whether `relation` holds. Raise `UnsupportedExpressionError` if that cannot be decided."""
    if relation not in COMPARISON_SIGNS:
        raise UnsupportedExpressionError(f'"{relation}" is not an exact relation between numbers')
    first, second = list_elements(left), list_elements(right)
    if relation != "=" and max(len(first), len(second)) > 1:
        raise UnsupportedExpressionError("an inequality of vectors or matrices can be read in several ways")
    # 0 is also the zero vector and the zero matrix, and a row is comparable with a column.
    if left == ZERO:
        first *= len(second)
    elif right == ZERO:
        second *= len(first)
    elif [size for size in get_shape(left) if size != 1] != [size for size in get_shape(right) if size != 1]:
        raise UnsupportedExpressionError(f"it compares {describe_shape(left)} with {describe_shape(right)}")
    return all(_compare_scalars(a, relation, b) for a, b in zip(first, second, strict=True))


def _compare_scalars(left: Scalar, relation: str, right: Scalar) -> bool:
    try:
        return scalars.compare_scalars(left, right) in COMPARISON_SIGNS[relation]
    except UncertainValueError:
        # The bounds overlap, which is evidence of equality only if they are narrow.
        if 0 in COMPARISON_SIGNS[relation] and all(
            arithmetic.is_precise(scalars.require_real(x)) for x in (left, right)
        ):
            return True
        raise
