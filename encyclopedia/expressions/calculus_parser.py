"""Parse derivatives, definite integrals and limits."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from encyclopedia.expressions.errors import UnsupportedExpressionError
from encyclopedia.expressions.names import ParsedName, can_start_name, parse_complete_name, read_name
from encyclopedia.expressions.syntax_tree import ExpressionNode
from encyclopedia.expressions.token_cursor import TokenCursor, split_top_level
from encyclopedia.expressions.tokens import WORD_TOKEN_PREFIX

if TYPE_CHECKING:
    from encyclopedia.expressions.parser import ExpressionParser

_DIFFERENTIAL_TOKENS = ("d", WORD_TOKEN_PREFIX + "d", "\\partial")
_JOINED_DIFFERENTIAL = re.compile(r"([A-Za-z]{0,2})d([A-Za-z])")


def parse_derivative(parser: ExpressionParser, numerator: list[str], denominator: list[str]) -> ExpressionNode | None:
    """Return the derivative that a fraction and the tokens after it denote, or None if it is an ordinary fraction."""
    top, bottom = (TokenCursor(_split_differentials(parser, tokens)) for tokens in (numerator, denominator))
    if top.peek_token() not in _DIFFERENTIAL_TOKENS:
        return None
    symbol = "\\partial" if top.consume_token() == "\\partial" else "d"
    order = _read_order(top)
    variables: list[ParsedName] = []
    while bottom.peek_token() in _DIFFERENTIAL_TOKENS and can_start_name(bottom.peek_token(1)):
        bottom.consume_token()
        variables += [read_name(bottom)] * _read_order(bottom)
    if bottom.peek_token() or not variables or len(variables) != order or top.peek_token() in ("_", "+", "-", "*"):
        return None
    return _parse_operand(parser, variables, symbol, top.tokens[top.index :])


def parse_gradient(parser: ExpressionParser) -> ExpressionNode:
    r"""Parse \nabla_x and its operand."""
    parser.cursor.consume_token()
    scripts = parser.cursor.read_scripts()
    if scripts.keys() != {"_"}:
        raise UnsupportedExpressionError(r"\nabla is read only with its variable as a subscript")
    return _parse_operand(parser, [_require_variable(scripts["_"])], "\\partial", [])


def _parse_operand(
    parser: ExpressionParser, variables: list[ParsedName], symbol: str, tokens: list[str]
) -> ExpressionNode:
    """Return the derivative of `tokens`, or of the next term if they are empty."""
    if tokens:
        node = parser.parse_expression(tokens)
    else:
        node = parser.parse_term()
        if node.op == "*" and (node.args[0].op == "group" or any(arg.op == "derivative" for arg in node.args)):
            raise UnsupportedExpressionError("the scope of a derivative can be read in two ways; add brackets")
    for variable in variables:
        variable_node = ExpressionNode("name", text=variable.name, tex=variable.tex)
        node = ExpressionNode("derivative", (node, variable_node), tex=symbol)
    return ExpressionNode("group", (node,)) if tokens and parser.cursor.peek_token() else node


def parse_integral(parser: ExpressionParser) -> ExpressionNode:
    """Parse an integral from its sign through its differential."""
    cursor = parser.cursor
    cursor.consume_token()
    scripts = cursor.read_scripts()
    if len(scripts) != 2:
        raise UnsupportedExpressionError("an integral is read only with two limits")
    limits = parser.parse_expression(scripts["_"]), parser.parse_expression(scripts["^"])
    if cursor.get_lookahead(2) == ["\\frac", "{"]:
        _move_differential_out_of_fraction(parser)
    cursor.tokens[cursor.index :] = _split_differentials(parser, cursor.tokens[cursor.index :], allows_prefix=True)
    integrand: list[str] = []
    open_count = 1
    while cursor.peek_token():
        is_differential = cursor.peek_token() in _DIFFERENTIAL_TOKENS and can_start_name(cursor.peek_token(1))
        # A d that is followed by another differential is a variable.
        is_differential &= cursor.peek_token(1) not in _DIFFERENTIAL_TOKENS
        open_count += (cursor.peek_token() == "\\int") - is_differential
        if not open_count:
            cursor.consume_token()
            variable = read_name(cursor)
            body = _parse_in_scope(parser, variable, partial(parser.parse_expression, integrand or ["1"]))
            return ExpressionNode("integral", (body, *limits), variable.name, variable.tex)
        integrand += cursor.read_token_or_group()
    raise UnsupportedExpressionError("an integral has no differential such as dx")


def parse_limit(parser: ExpressionParser) -> ExpressionNode:
    r"""Parse \lim with its subscript and body."""
    parser.cursor.consume_token()
    sides = split_top_level(parser.cursor.read_scripts().get("_", []), ("\\to", "\\downarrow", "\\uparrow"))
    if len(sides) != 2:
        raise UnsupportedExpressionError(r"the subscript of \lim is not of the form x \to a")
    variable, (arrow, target) = _require_variable(sides[0][1]), sides[1]
    sign = {"\\downarrow": "+", "\\uparrow": "-"}.get(arrow, "")
    match target:
        case [*point, "^", "+" | "-" as sign] | [*point, "^", "{", "+" | "-" as sign, "}"]:
            target = point
    side = (ExpressionNode("number", text=f"{sign}1"),) if sign else ()
    body = _parse_in_scope(parser, variable, parser.parse_term)
    return ExpressionNode("limit", (body, parser.parse_expression(target), *side), variable.name, variable.tex)


def _parse_in_scope(
    parser: ExpressionParser, variable: ParsedName, parse: Callable[[], ExpressionNode]
) -> ExpressionNode:
    parser.variable_names.append(variable.name)
    node = parse()
    parser.variable_names.pop()
    return node


def _require_variable(tokens: list[str]) -> ParsedName:
    parsed = parse_complete_name(tokens)
    if not parsed or parsed[1] is not None:
        raise UnsupportedExpressionError("the variable of a limit or gradient is not a name")
    return parsed[0]


def _read_order(cursor: TokenCursor) -> int:
    """Consume any superscript, and return it as the order of a derivative, or 0 if it is not one digit."""
    superscript = "".join(cursor.read_argument()) if cursor.accept_token("^") else "1"
    return int(superscript) if len(superscript) == 1 and superscript.isdecimal() else 0


def _split_differentials(parser: ExpressionParser, tokens: list[str], *, allows_prefix: bool = False) -> list[str]:
    """Split each token such as dx that is not a known name. If `allows_prefix`, also split one such as xdx."""
    output: list[str] = []
    for token in tokens:
        match = _JOINED_DIFFERENTIAL.fullmatch(token)
        is_split = match and (allows_prefix or not match[1]) and not parser.is_known_name(token.casefold())
        output += filter(None, (match[1], "d", match[2])) if match and is_split else [token]
    return output


def _move_differential_out_of_fraction(parser: ExpressionParser) -> None:
    r"""Rewrite \frac{dx}{…} at the cursor as \frac{1}{…} dx."""
    cursor = parser.cursor
    lookahead = TokenCursor(cursor.tokens[cursor.index + 1 :])
    numerator = _split_differentials(parser, lookahead.read_argument())
    if len(numerator) >= 2 and numerator[-2] in _DIFFERENTIAL_TOKENS and can_start_name(numerator[-1]):
        fraction = ["\\frac", "{", *(numerator[:-2] or ["1"]), "}", "{", *lookahead.read_argument(), "}"]
        cursor.tokens[cursor.index :] = [*fraction, *numerator[-2:], *lookahead.tokens[lookahead.index :]]
