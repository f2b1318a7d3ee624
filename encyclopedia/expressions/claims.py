"""Read a display as claims: the steps of its chains of relations, with their conditions and definitions."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.expressions.definitions import ParsedEquations, read_equations
from encyclopedia.expressions.errors import UnsupportedExpressionError
from encyclopedia.expressions.names import can_start_name
from encyclopedia.expressions.parser import ExpressionParser
from encyclopedia.expressions.statements import OPERATORS, RELATIONS, split_statements
from encyclopedia.expressions.syntax_tree import (
    COMPARISONS,
    NAME_OPERATORS,
    ExpressionNode,
    find_zero_based_lists,
    walk_tree,
)
from encyclopedia.expressions.token_cursor import split_top_level
from encyclopedia.expressions.tokens import SPACING_TOKEN, flatten_tokens, tokenize_expression

_IMPLICIT_NAMES = ("pi", "e", "n", "I")
_LOGICAL_NOTATION = re.compile(
    r"\\(?:implies|impliedby|iff|(?:Long(?:left|right|leftright)|Left|Right|Leftright)arrow"
    r"|exists|neg|lnot|not|lor|vee|pmod|mod)(?![A-Za-z])|[⇒⇔⟹∃]"
    r"|\\(?:text[a-z]*|mbox)\s*\{[^{}]*\b(?i:or|not|unless|then|implies|iff|only|some|mod|so|hence|thus)\b"
)
# A justification at the end of a row, such as \quad\text{(by symmetry)}.
_JUSTIFICATION = re.compile(
    r"(?:&|\\q?quad)[&\s]{0,20}\\text\s*\{\s*(?:\(|by|since|because|using|from)"
    r"(?![^{}]*\b(?:if|when|for|where|provided|assuming)\b)[^{}]*\}\s*(?=\\\\|\\end|$)"
)
_RELATION_LABEL = re.compile(r"\\(?:overset|stackrel)\s*\{(?:[^{}]|\{[^{}]*\})*\}\s*\{\s*(=|<|>|\\[lg]eq?)\s*\}")


class Side(Struct, frozen=True):
    """One side of a relation. If `tree` is None, `unsupported_reason` says why it was not parsed."""

    tree: ExpressionNode | None
    unsupported_reason: str = ""


class Step(Struct, frozen=True):
    """The claim that `relation` holds between two sides. `number` counts the relations of the display from 1.

    If `may_be_condition`, the step is in a later statement, which may restrict the inputs and claim nothing.
    """

    number: int
    left: Side
    relation: str
    right: Side
    may_be_condition: bool


class Claims(Struct, frozen=True):
    """The `steps` of a display, which are claimed where all `conditions` hold. `equations` define other names.

    If `has_unread_text`, the display has more, which may restrict the steps further. If
    `has_untested_equality`, that includes a statement such as x = f(y), which may be a claim.
    """

    steps: tuple[Step, ...]
    conditions: tuple[ExpressionNode, ...]
    equations: ParsedEquations
    has_unread_text: bool
    has_untested_equality: bool


def read_claims(tex: str, variable_names: Collection[str], other_displays: Sequence[str] = ()) -> Claims:
    """Parse the display `tex`, with the definitions in `other_displays`. May raise `UnsupportedExpressionError`."""
    tokenize_expression(tex)  # Limits the length before the patterns are applied.
    tex = _RELATION_LABEL.sub(r"\1 ", _JUSTIFICATION.sub(" ", tex))
    if logical_notation := _LOGICAL_NOTATION.search(tex):
        raise UnsupportedExpressionError(f'the evaluator does not read the logic of "{logical_notation[0]}"')
    tokens = tokenize_expression(tex)
    separators = {mark for mark, _ in split_top_level(tokens, (",", SPACING_TOKEN, "\\otherwise"))[1:]}
    tokens = _separate_columns(tokens)
    statements, clauses = split_statements(tokens)
    all_arities = _get_arities(read_equations([tex, *other_displays], variable_names))
    is_expression = partial(_has_value, variable_names=variable_names, arities=all_arities)
    equations = read_equations([tex, *other_displays], variable_names, is_expression=is_expression)
    # The subject of the display keeps any definition that it has elsewhere, so that the two are compared.
    own_definitions = equations.displays[0].definitions
    if own_definitions and statements[0][0][:1] == tokenize_expression(own_definitions[0].tex)[:1]:
        equations.definitions[own_definitions[0].name].sort(key=lambda definition: definition in own_definitions)
    create_parser = partial(ExpressionParser, {*variable_names, *equations.definitions}, _get_arities(equations))

    def parse_side(side_tokens: list[str]) -> Side:
        try:
            return Side(create_parser().parse_expression(side_tokens))
        except UnsupportedExpressionError as error:
            return Side(None, str(error))

    steps: list[Step] = []
    has_untested_equality = False
    for index, (statement, _) in enumerate(statements):
        sides = split_top_level(statement, RELATIONS)
        if len(sides) == 1 or (index and _is_condition(sides, variable_names)):
            clauses.append(statement)
            has_untested_equality |= sides[-1][0] == "=" and any(map(can_start_name, sides[-1][1]))
            continue
        for (_, left), (relation, right) in pairwise(sides):
            steps.append(
                Step(len(steps) + 1, parse_side(left), relation, parse_side(right), bool(index and separators))
            )
    conditions = []
    has_unread_text = any(map(_may_be_separate_row, (row for _, row in split_top_level(tokens, ["\\\\"])[1:])))
    has_unread_text |= "\\otherwise" in separators
    for clause in clauses:
        try:
            condition = create_parser().parse_condition(clause[1:-1] if _is_parenthesized(clause) else clause)
        except UnsupportedExpressionError:
            has_unread_text |= flatten_tokens(clause) not in variable_names
            continue
        # An equality such as n = 0, 1, … is the start of a list of values.
        is_usable = "=" not in clause and set(_list_names(condition)) <= {*variable_names, *equations.definitions}
        conditions += [condition] if is_usable else []
        has_unread_text |= not is_usable
    trees = (side.tree for step in steps for side in (step.left, step.right) if side.tree)
    zero_based_names = equations.zero_based_names.union(*map(find_zero_based_lists, trees))
    return Claims(
        tuple(step for step in steps if not _is_definition(step, equations, own_definitions)),
        tuple(conditions),
        replace(equations, zero_based_names=zero_based_names),
        has_unread_text,
        has_untested_equality,
    )


def _list_names(tree: ExpressionNode) -> Iterator[str]:
    return (node.text for node in walk_tree(tree) if node.op in NAME_OPERATORS)


def _get_arities(equations: ParsedEquations) -> dict[str, int]:
    definitions = (definition for candidates in equations.definitions.values() for definition in candidates)
    return {definition.name: len(definition.parameters) for definition in definitions if definition.parameters}


def _has_value(tokens: list[str], variable_names: Collection[str], arities: Mapping[str, int]) -> bool:
    r"""Return whether `tokens` have a value without being defined, as AB, \bar{x}, \Phi(x) and f'(x) may."""
    try:
        tree = ExpressionParser(variable_names, arities if "'" in tokens else {}).parse_expression(tokens)
    except UnsupportedExpressionError:
        return False
    return tree.op == "prime" or all(
        name in variable_names or name in _IMPLICIT_NAMES or name.rpartition("_")[0] in variable_names
        for name in _list_names(tree)
    )


def _is_definition(step: Step, equations: ParsedEquations, own_definitions: Collection[object]) -> bool:
    """Return whether `step` only gives a name the value that it is evaluated with."""
    for name, other in ((step.left.tree, step.right.tree), (step.right.tree, step.left.tree)):
        if step.relation == "=" and name and name.op in NAME_OPERATORS and name.text in equations.definitions:
            first = equations.definitions[name.text][0]
            if first.body == other or (first in own_definitions and name is step.left.tree and step.number == 1):
                return True
    return False


def _is_condition(sides: list[tuple[str, list[str]]], variable_names: Collection[str]) -> bool:
    """Return whether a statement after the first restricts a variable, as x > 0 and |r| < 1 do."""
    is_equality = all(relation == "=" for relation, _ in sides[1:])
    names = [flatten_tokens(side).strip("|") for _, side in (sides[:1] if is_equality else sides)]
    has_constant = not is_equality and any(name.lstrip("-").replace(".", "").isdecimal() for name in names)
    has_other_relation = any(relation not in COMPARISONS for relation, _ in sides[1:])
    return has_constant or has_other_relation or any(name in variable_names for name in names)


def _is_parenthesized(tokens: list[str]) -> bool:
    return tokens[0] == "(" and tokens[-1] == ")" and len(split_top_level(tokens, RELATIONS)) == 1


def _may_be_separate_row(row: list[str]) -> bool:
    """Return whether `row`, which is read as a continuation, may be a statement that starts with a sign."""
    return row[:1] == ["-"] and len(split_top_level(row, RELATIONS)) > 1


def _separate_columns(tokens: list[str]) -> list[str]:
    """Replace each alignment mark that stands between two statements with a space that separates them."""
    output: list[str] = []
    for mark, segment in split_top_level(tokens, "&"):
        is_between_operands = output and segment and output[-1] not in OPERATORS and segment[0] not in OPERATORS
        output += [SPACING_TOKEN, *segment] if mark and is_between_operands else segment
    return output
