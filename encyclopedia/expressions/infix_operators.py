"""Evaluate the infix operators whose meaning depends on the syntax of their operands as well as on their values."""

from fractions import Fraction
from typing import TYPE_CHECKING

from encyclopedia.expressions import functions, linear_algebra, modular_arithmetic, scalars
from encyclopedia.expressions.context import Convention
from encyclopedia.expressions.errors import UndefinedValueError, UnsupportedExpressionError
from encyclopedia.expressions.syntax_tree import ExpressionNode
from encyclopedia.expressions.values import ZERO, Value, map_elements

if TYPE_CHECKING:
    from encyclopedia.expressions.evaluator import Evaluator, VariableBindings


def evaluate_sum(evaluator: Evaluator, node: ExpressionNode, bindings: VariableBindings) -> Value:
    """Return the value of `node`, whose `text` has the sign of each operand."""
    total = None
    for sign, operand in zip(node.text, node.args, strict=True):
        term = evaluator.evaluate_value(operand, bindings)
        term = map_elements(scalars.negate_scalar, term) if sign == "-" else term
        total = term if total is None else linear_algebra.add_values(evaluator.context, total, term)
    assert total is not None
    return total


def evaluate_product(evaluator: Evaluator, node: ExpressionNode, bindings: VariableBindings) -> Value:
    """Return the value of `node`, whose `text` has the operator before each operand, or a space if it has none."""
    total = evaluator.evaluate_value(node.args[0], bindings)
    for sign, operand in zip(node.text[1:], node.args[1:], strict=True):
        try:
            factor = evaluator.evaluate_value(operand, bindings)
        except UndefinedValueError:
            if total != ZERO or sign == "/" or not evaluator.context.get_reading(Convention.ZERO_TIMES_UNDEFINED):
                raise
            continue
        is_argument = sign == " " and operand.op == "group" and operand.args[0].op in ("name", "item")
        if is_argument and isinstance(total, tuple):
            raise UnsupportedExpressionError("a list before parentheses may be a function; write its index as p_i")
        if sign == "/":
            total = functions.divide_values(evaluator.context, total, factor)
        elif sign == " " or not isinstance(total, tuple) or not isinstance(factor, tuple):
            total = linear_algebra.multiply_values(evaluator.context, total, factor)
        elif sign == "*" and "×" not in node.text:
            total = functions.apply_function(evaluator.context, "inner", [total, factor])
        elif "*" not in node.text[1:]:
            total = linear_algebra.compute_cross_product(total, factor)
        else:
            raise UnsupportedExpressionError(r"\cdot and \times between vectors need parentheses")
    return total


def evaluate_modular_power(evaluator: Evaluator, node: ExpressionNode, bindings: VariableBindings) -> Fraction | None:
    """Return the remainder `node` if its dividend is a power of integers, which may be too large to compute."""
    dividend, modulus = node.args
    while dividend.op == "group":
        dividend = dividend.args[0]
    if dividend.op != "^":
        return None
    evaluator.context.branch_count += 1
    operands = (evaluator.evaluate_value(operand, bindings) for operand in (*dividend.args, modulus))
    return modular_arithmetic.compute_modular_power(evaluator.context, *operands)
