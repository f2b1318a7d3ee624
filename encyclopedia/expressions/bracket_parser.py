"""Parse delimited notation: groups, vectors, sets, matrices, cases, absolute values and norms."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from encyclopedia.expressions.errors import UnsupportedExpressionError
from encyclopedia.expressions.names import format_cardinality_name
from encyclopedia.expressions.syntax_tree import ExpressionNode
from encyclopedia.expressions.token_cursor import split_top_level
from encyclopedia.expressions.tokens import CONDITION_TOKEN, SPACING_TOKEN, flatten_tokens

if TYPE_CHECKING:
    from encyclopedia.expressions.parser import ExpressionParser

_BRACKET_OPERATORS = {"\\lfloor": "floor", "\\lceil": "ceil"}
_SEQUENCE_OPERATORS = {"(": "vector", "[": "vector", "\\{": "set", "\\langle": "inner"}
_IGNORED_CASE_TOKENS = (",", ".", CONDITION_TOKEN, "\\for", SPACING_TOKEN)
_GROUPED_DIGITS = re.compile(r"\d,0\d\d")


def parse_brackets(parser: ExpressionParser) -> ExpressionNode:
    """Parse from an opening bracket or environment through its closing one."""
    cursor = parser.cursor
    opener, tokens = cursor.peek_token(), cursor.read_bracketed_tokens()
    if opener == "\\begincases":
        return _parse_cases(parser, tokens)
    if opener == "\\beginmatrix":
        return _parse_matrix(parser, tokens)
    if opener == "{" and tokens == ["1"] and parser.is_at_condition():
        return parser.parse_indicator()
    items = [item for _, item in split_top_level(tokens, ",")]
    if opener == "\\langle" and len(items) != 2:
        raise UnsupportedExpressionError("angle brackets are read only as an inner product of two vectors")
    if len(items) > 1 and opener in _SEQUENCE_OPERATORS and not _GROUPED_DIGITS.search("".join(tokens)):
        return ExpressionNode(_SEQUENCE_OPERATORS[opener], tuple(map(parser.parse_expression, items)))
    node = parser.parse_expression(tokens)
    return (
        node if opener == "{" and node.op != "+" else ExpressionNode(_BRACKET_OPERATORS.get(opener, "group"), (node,))
    )


def parse_bars(parser: ExpressionParser) -> ExpressionNode:
    """Parse an absolute value, a set's cardinality or a norm."""
    cursor = parser.cursor
    bar = cursor.consume_token()
    is_doubled = bar == "|" and cursor.accept_token("|")
    tokens: list[str] = []
    while not cursor.accept_token(bar):
        tokens += cursor.read_token_or_group()
    if is_doubled and not cursor.accept_token("|"):
        raise UnsupportedExpressionError("nested bars can be read in two ways; put the inner ones in braces")
    if is_doubled or bar != "|":
        operand, subscript = parser.parse_expression(tokens), cursor.read_argument() if cursor.accept_token("_") else []
        order = flatten_tokens(subscript).replace("infty", "infinity")
        if order in ("", "F", "infinity"):
            return ExpressionNode("norm", (operand,), order)
        return ExpressionNode("norm", (operand, parser.parse_expression(subscript)))
    name, tex = format_cardinality_name(tokens)
    if name in parser.known_names or "\\cap" in tokens or "\\cup" in tokens:
        return ExpressionNode("name", text=name, tex=tex)
    is_set = len(tokens) == 1 and ("\\in", tokens[0]) in pairwise(parser.all_tokens)
    return ExpressionNode("size" if is_set else "abs", (parser.parse_expression(tokens),))


def _parse_matrix(parser: ExpressionParser, tokens: list[str]) -> ExpressionNode:
    rows = (
        ExpressionNode("row", tuple(parser.parse_expression(cell) for _, cell in split_top_level(row, "&")))
        for _, row in split_top_level(tokens, ["\\\\"])
        if row
    )
    return ExpressionNode("matrix", tuple(rows))


def _parse_cases(parser: ExpressionParser, tokens: list[str]) -> ExpressionNode:
    operands = []
    for _, row in split_top_level(tokens, ["\\\\"]):
        raw_cells = [cell for _, cell in split_top_level(row, "&")]
        cells = [[token for token in cell if token not in _IGNORED_CASE_TOKENS] for cell in raw_cells]
        if len(cells) == 2 and not any("," in cell[:-1] for cell in raw_cells):
            operands.append(parser.parse_expression(cells[0]))
            is_default = cells[1] == ["\\otherwise"]
            operands.append(ExpressionNode("otherwise") if is_default else parser.parse_condition(cells[1]))
        elif row or not operands:
            raise UnsupportedExpressionError("a row of cases is not a value and one condition")
    return ExpressionNode("cases", tuple(operands))
