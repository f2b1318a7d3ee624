"""Recognize what the left side of an equality defines: a name, a function or a list."""

from collections.abc import Callable, Collection
from contextlib import suppress

from encyclopedia.expressions.errors import UnsupportedExpressionError
from encyclopedia.expressions.names import (
    can_start_name,
    format_application_name,
    parse_complete_name,
    read_compound_name,
    read_name,
)
from encyclopedia.expressions.parser import ExpressionParser
from encyclopedia.expressions.syntax_tree import COMPARISONS, Definition, ExpressionNode, find_indexed_items
from encyclopedia.expressions.tex_formatting import format_tree_as_tex
from encyclopedia.expressions.token_cursor import TokenCursor, split_top_level
from encyclopedia.expressions.tokens import flatten_tokens

# The subscripts that make a left side such as z_i define a list.
_LIST_INDEXES = ("i", "j", "k", "t")


def parse_left_side(tokens: list[str]) -> Definition | None:
    """Return a definition without a body if `tokens` are a name or a function signature, or else None."""
    if not (parsed := parse_complete_name(tokens)):
        return None
    name, argument_tokens = parsed
    if argument_tokens is None:
        return Definition(name.name, name.tex, None)
    application_name, tex = format_application_name(name, argument_tokens)
    arguments = [parse_complete_name(segment) for _, segment in split_top_level(argument_tokens, ",")]
    parameters = tuple(argument[0].name for argument in arguments if argument and argument[1] is None)
    if len(parameters) == len(arguments):
        return Definition(name.name, tex, None, parameters=parameters)
    # n(1-p) is a product, but P(A|B) and P(y=1) are names.
    return Definition(application_name, tex, None) if {"|", *COMPARISONS} & set(argument_tokens) else None


def parse_compound_left_side(
    tokens: list[str], known_names: Collection[str], required_names: Collection[str]
) -> Definition | None:
    """Return a definition without a body if `tokens` are in `required_names`, or are like S^2 with S unknown."""
    name, cursor = flatten_tokens(tokens), TokenCursor(tokens)
    with suppress(UnsupportedExpressionError):
        compound = read_compound_name(cursor) if can_start_name(cursor.peek_token()) else None
        if compound and not cursor.peek_token():
            is_name = name in required_names or read_name(TokenCursor(tokens)).name not in known_names
            return Definition(*compound, None) if is_name else None
        if name in required_names:
            return Definition(
                name, format_tree_as_tex(ExpressionParser(known_names, {}).parse_expression(tokens)), None
            )
    return None


def parse_list_bodies(
    equalities: list[tuple[Definition, list[str]]],
    known_names: Collection[str],
    create_parser: Callable[[], ExpressionParser],
) -> dict[tuple[str, ...], ExpressionNode]:
    """Return the body of each equality such as z_i = 2 x_i that defines a list, keyed by its name and tokens."""
    candidates = []
    for left_side, tokens in equalities:
        stem, _, index = left_side.name.rpartition("_")
        if stem and index in _LIST_INDEXES and index not in known_names:
            parser = create_parser()
            parser.index_names.append(index)
            with suppress(UnsupportedExpressionError):
                body = ExpressionNode("list", (parser.parse_expression(tokens), ExpressionNode("indexes", (), index)))
                sources = {item.text for item, _ in find_indexed_items(body, index)}
                if sources and not any(f"{source}_{index}" in known_names for source in sources):
                    candidates.append(((left_side.name, *tokens), stem, sources, body))
    # A defined name may be a list, unless its subscripted form has a definition of its own.
    stems = {left_side.name.rpartition("_")[0] for left_side, _ in equalities}
    bodies = {}
    list_names = {*known_names, *(left_side.name for left_side, _ in equalities if left_side.name not in stems)}
    # A list may be defined from another that is defined later.
    for _ in candidates:
        for key, stem, sources, body in candidates:
            if sources <= list_names:
                bodies[key] = body
                list_names.add(stem)
    return bodies
