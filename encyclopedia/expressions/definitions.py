"""Extract every definition `name = …` from an entry's displayed equations, in any layout."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.expressions.errors import UnsupportedExpressionError
from encyclopedia.expressions.left_sides import parse_compound_left_side, parse_left_side, parse_list_bodies
from encyclopedia.expressions.names import can_start_name, read_name
from encyclopedia.expressions.parser import ExpressionParser
from encyclopedia.expressions.statements import RELATIONS, split_statements
from encyclopedia.expressions.syntax_tree import NAME_OPERATORS, Definition, find_zero_based_lists, walk_tree
from encyclopedia.expressions.token_cursor import TokenCursor, split_top_level
from encyclopedia.expressions.tokens import WORD_TOKEN_PREFIX, is_letter_sequence, tokenize_expression

type _LeftSideReader = Callable[[list[str], bool], Definition | None]


class ParsedDisplay(Struct, frozen=True):
    """The definitions in one display. `skip_reasons` say why its other parts are not definitions."""

    definitions: tuple[Definition, ...]
    skip_reasons: tuple[str, ...]


class ParsedEquations(Struct, frozen=True):
    """The definitions of each name, with exact ones first.

    `tex_by_name` has every name that occurs, and `referenced_names` has those that some definition reads.
    `parse_error` is the message for the last display that was rejected entirely. `zero_based_names` are the lists
    that are indexed from 0.
    """

    definitions: dict[str, list[Definition]]
    tex_by_name: dict[str, str]
    referenced_names: frozenset[str]
    displays: tuple[ParsedDisplay, ...]
    parse_error: str = ""
    zero_based_names: frozenset[str] = frozenset()

    def resolve_alias(self, name: str) -> str:
        """Return the defined name that `name` refers to: f for f(x), or z_i for the list z. The default is `name`."""
        if name not in self.definitions:
            for defined_name, candidates in self.definitions.items():
                for definition in candidates:
                    is_list = definition.body is not None and definition.body.op == "list"
                    if name == f"{defined_name}({','.join(definition.parameters)})" or (
                        is_list and name == defined_name.rpartition("_")[0]
                    ):
                        return defined_name
        return name


def read_entry_equations(
    displays: Sequence[str], see_also: Collection[int], known_names: Collection[str], required_names: set[str]
) -> ParsedEquations:
    """Parse an entry's `displays`, as `read_equations` does.

    A display whose index is in `see_also` supplies only names that the others do not: those in `required_names`, and
    those that a definition reads and that are not in `known_names`.
    """
    excluded_displays = {index: read_equations([displays[index]], known_names, required_names) for index in see_also}
    imported_names: set[str] = set()
    while True:
        parsed = read_equations(
            ["" if index in excluded_displays else tex for index, tex in enumerate(displays)],
            known_names,
            required_names,
        )
        primary_definitions = {
            definition
            for index, parsed_display in enumerate(parsed.displays)
            if index not in see_also
            for definition in parsed_display.definitions
        }
        definitions: dict[str, list[Definition]] = {}
        for name, candidates in parsed.definitions.items():
            for definition in candidates:
                if name in imported_names or definition in primary_definitions:
                    definitions.setdefault(name, []).append(definition)
        referenced_names = {
            name for candidates in definitions.values() for definition in candidates for name in definition.input_names
        }
        undefined_names = (
            (required_names | referenced_names.difference(known_names)) - definitions.keys() - imported_names
        )
        absent_names = required_names - parsed.tex_by_name.keys()
        needed_indexes = [
            index
            for index, parsed_display in excluded_displays.items()
            if undefined_names & parsed_display.definitions.keys() or absent_names & parsed_display.tex_by_name.keys()
        ]
        if not needed_indexes and not undefined_names & parsed.definitions.keys():
            return replace(parsed, definitions=definitions, referenced_names=frozenset(referenced_names))
        imported_names |= undefined_names
        for index in needed_indexes:
            del excluded_displays[index]


def read_equations(
    displays: Collection[str],
    known_names: Collection[str],
    required_names: Collection[str] = (),
    is_expression: Callable[[list[str]], bool] = lambda tokens: False,
) -> ParsedEquations:
    """Parse the TeX `displays`. `known_names` are the names for which the caller can supply a value.

    A left side that is an expression, such as |x|, is defined as one name if it is in `required_names`. A side for
    which `is_expression` is true defines nothing.
    """
    statements: list[tuple[int, list[str], bool]] = []
    skip_reasons: list[list[str]] = [[] for _ in displays]
    parse_error = ""

    def read_left_side(tokens: list[str], is_first: bool) -> Definition | None:
        if is_expression(tokens):
            return None
        left_side = parse_left_side(tokens)
        return left_side if left_side or not is_first else parse_compound_left_side(tokens, known_names, required_names)

    for index, display in enumerate(displays):
        try:
            parts, clauses = split_statements(tokenize_expression(display))
            statements += [(index, *part) for part in parts]
            skip_reasons[index] += [reason for part, _ in parts for reason in _find_skipped_parts(part, read_left_side)]
            if any("=" in clause for clause in clauses):
                skip_reasons[index].append("an equality in a condition is not evaluated")
        except UnsupportedExpressionError as error:
            parse_error = str(error)
            skip_reasons[index].append(parse_error)
    equalities = [
        (*equality, is_conditional, index)
        for index, tokens, is_conditional in statements
        for chain in _split_equality_chains(tokens)
        for equality in _pair_names_with_sides(chain, read_left_side)
    ]
    left_sides = [left_side for left_side, *_ in equalities]
    function_arities = {left_side.name: len(left_side.parameters) for left_side in left_sides if left_side.parameters}
    all_names = {*known_names, *(left_side.name for left_side in left_sides)}
    create_parser = partial(ExpressionParser, all_names, function_arities)
    list_bodies = parse_list_bodies([equality[:2] for equality in equalities], known_names, create_parser)
    definitions: dict[str, list[Definition]] = {}
    tex_by_name = {left_side.name: left_side.tex for left_side in left_sides}
    referenced_names = set()
    definitions_by_display: list[list[Definition]] = [[] for _ in displays]
    for left_side, tokens, is_approximate, is_conditional, index in equalities:
        body, unsupported_reason = None, "it holds only under a condition" if is_conditional else ""
        try:
            body = (
                None
                if is_conditional
                else list_bodies.get((left_side.name, *tokens))
                or create_parser(left_side.parameters).parse_expression(tokens)
            )
        except UnsupportedExpressionError as error:
            unsupported_reason = str(error)
        definition = Definition(
            left_side.name, left_side.tex, body, unsupported_reason, left_side.parameters, is_approximate
        )
        definitions.setdefault(left_side.name, []).append(definition)
        definitions_by_display[index].append(definition)
        for node in walk_tree(body) if body else ():
            if node.op in NAME_OPERATORS:
                referenced_names.add(node.text)
                tex_by_name.setdefault(node.text, node.tex)
    for _, tokens, _ in statements:
        tex_by_name = dict(_find_known_names(tokens, all_names)) | tex_by_name
    for name, candidates in definitions.items():
        # A constant such as x = 0.6 beside a formula for x is only an example, and must not replace the formula.
        formulas = [candidate for candidate in candidates if not candidate.is_number] or candidates
        definitions[name] = sorted(dict.fromkeys(formulas), key=lambda candidate: candidate.is_approximate)
    parsed_displays = tuple(
        ParsedDisplay(tuple(display_definitions), tuple(reasons))
        for display_definitions, reasons in zip(definitions_by_display, skip_reasons, strict=True)
    )
    bodies = (definition.body for group in definitions_by_display for definition in group if definition.body)
    zero_based_names = frozenset(name for body in bodies for name in find_zero_based_lists(body))
    return ParsedEquations(
        definitions, tex_by_name, frozenset(referenced_names), parsed_displays, parse_error, zero_based_names
    )


def _find_skipped_parts(statement: list[str], read_left_side: _LeftSideReader) -> Iterator[str]:
    """Yield the reason for each part of `statement` that is not a definition. A caption in words is ignored."""
    chains = list(_split_equality_chains(statement))
    if len(chains) > 1:
        yield "only equalities are evaluated, and the display has another relation"
    elif len(chains[0]) == 1 and not all(map(_is_caption_token, statement)):
        yield "the display has an expression that is not an equality"
    if any(len(chain) > 1 and not any(_pair_names_with_sides(chain, read_left_side)) for chain in chains):
        yield "an equality has no name alone on one side"


def _is_caption_token(token: str) -> bool:
    return token.startswith(WORD_TOKEN_PREFIX) or token in ("(", ")", "{", "}") or (token.isalpha() and len(token) > 3)


def _split_equality_chains(tokens: list[str]) -> Iterator[list[tuple[str, list[str]]]]:
    """Yield each sequence of equal sides in the statement `tokens`, so that 0 ≤ p = … ≤ 1 still defines p."""
    chain: list[tuple[str, list[str]]] = []
    for relation, side in split_top_level(tokens, RELATIONS):
        if relation not in ("", "=", "\\approx"):
            yield chain
            chain = []
        chain.append((relation, side))
    yield chain


def _pair_names_with_sides(
    chain: list[tuple[str, list[str]]], read_left_side: _LeftSideReader
) -> Iterator[tuple[Definition, list[str], bool]]:
    """Yield each name that `chain` defines, with each side that defines it and whether that side is approximate."""
    left_sides = [read_left_side(side, not index) for index, (_, side) in enumerate(chain)]
    subject_index = 0 if left_sides[0] else len(chain) - 1
    for index, left_side in enumerate(left_sides):
        # In v = speed = …, the rest of the chain defines both names.
        if left_side and (index == subject_index or (all(left_sides[:index]) and not all(left_sides[index:]))):
            for side_index, (_, side) in enumerate(chain):
                if side_index != index and (index == subject_index or not left_sides[side_index]):
                    between = chain[min(index, side_index) + 1 : max(index, side_index) + 1]
                    yield left_side, side, any(relation == "\\approx" for relation, _ in between)


def _find_known_names(tokens: list[str], known_names: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield each of `known_names` that occurs in the statement `tokens`, with its TeX. `tokens` need not parse."""
    for index, token in enumerate(tokens):
        if not can_start_name(token) or tokens[max(index - 1, 0)] == "_":
            continue
        try:
            name = read_name(TokenCursor(tokens[index : index + 40]))
        except UnsupportedExpressionError:
            continue
        spellings = [(name.name, name.tex), (name.stem, name.stem_tex)]
        if is_letter_sequence(token) and len(token) <= 3 and name.stem not in known_names:
            spellings += [(letter, letter) for letter in token]
        yield from ((spelling, tex) for spelling, tex in spellings if spelling in known_names)
