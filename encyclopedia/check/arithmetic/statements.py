"""Find the closed numeric statements among the tokens of a paragraph."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from encyclopedia.check.arithmetic.ambiguity import has_other_meaning, is_quoted_falsehood
from encyclopedia.check.arithmetic.notation import APPROXIMATELY, INEQUALITY_SIGNS
from encyclopedia.check.arithmetic.sides import CONNECTIVE_WORDS, RELATION_KINDS, Certainty, Side, find_side
from encyclopedia.check.arithmetic.tokens import Token

_CLAUSE_WORDS = {
    "and",
    "but",
    "so",
    "since",
    "because",
    "that",
    "then",
    "while",
    "ratio",
    "product",
    "sum",
    "quotient",
    "gap",
    "total",
}
_DECOMPOSITION_SHAPE = re.compile(r"n(?:(?:\+|\\times|\\cdot)n)+")
_CURRENCY_SIGNS = ("$", "€", "£", "¥")


class Statement(Struct, frozen=True):
    """A claim that two closed expressions are equal. Unless it `is_refutable`, a mismatch is not reported.

    `unit` is the word or sign beside the right side, if that may be a unit.
    """

    left: Side
    right: Side
    start: int
    end: int
    is_approximate: bool
    is_in_words: bool
    is_refutable: bool
    unit: str = ""


def find_statements(text: str, tokens: list[Token]) -> Iterator[Statement]:
    """Yield a statement for each relation among the `tokens` of `text` that has a closed expression on both sides."""
    has_columns = _has_several_columns(tokens)
    tokens = _remove_alignment(tokens)
    for index, relation in enumerate(tokens):
        if relation.kind not in RELATION_KINDS:
            continue
        right = find_side(text, tokens, index, 1)
        if not right.certainty or not (left := find_side(text, tokens, index, -1)).certainty:
            continue
        is_conversion = (left.shape[-1] == "%") != (right.shape[-1] == "%")
        if left.is_stated_value and right.is_stated_value and not is_conversion:
            continue
        start, end = left.tokens[0].start, right.tokens[-1].end
        unit = _find_unit(text, right)
        is_refutable = (
            min(left.certainty, right.certainty) == Certainty.COMPLETE
            and not (has_columns and "\\\\" in text[start:end])
            and _is_equality_claim(text, left, relation, right, unit)
            and not has_other_meaning(text, left, right, unit)
            and not is_quoted_falsehood(text, start, end)
        )
        is_approximate, is_in_words = relation.tex == APPROXIMATELY, relation.kind == "word_relation"
        yield Statement(left, right, start, end, is_approximate, is_in_words, is_refutable, unit)


def _has_several_columns(tokens: list[Token]) -> bool:
    """Return whether a row of an alignment has more than one alignment point, and so may hold two chains."""
    point_count = 0
    for previous, token in pairwise(tokens):
        is_new_row = token.tex == "\\\\" or token.formula_index != previous.formula_index
        point_count = (0 if is_new_row else point_count) + (token.tex == "&" and previous.kind != "relation")
        if point_count > 1:
            return True
    return False


def _remove_alignment(tokens: list[Token]) -> list[Token]:
    """Remove the row break before a relation and the alignment marks beside one, which joins a chain's rows."""
    output_tokens: list[Token] = []
    for token in tokens:
        for separator in ("&", "\\\\") if token.kind == "relation" else ():
            if output_tokens and output_tokens[-1].tex == separator:
                output_tokens.pop()
        if token.tex != "&" or not output_tokens or output_tokens[-1].kind != "relation":
            output_tokens.append(token)
    return output_tokens


def _is_equality_claim(text: str, left: Side, relation: Token, right: Side, unit: str) -> bool:
    """Return whether `relation` can only mean that its sides are equal, and not that one describes the other."""
    previous = left.neighbors[0] if left.neighbors else None
    is_clause_start = not previous or previous.kind == "separator" or previous.tex.lower() in _CLAUSE_WORDS
    is_integer_result = all(token.is_integer for token in right.tokens)
    if relation.kind == "relation":
        is_chained = previous is not None and previous.kind == "relation"
        # In "recall at 10 = 7/10", the 10 belongs to a name.
        return not left.is_stated_value or (
            not right.is_stated_value and (is_chained or is_clause_start or bool(left.tokens[0].formula_index))
        )
    phrase = text[relation.start : relation.end].split()
    if left.is_stated_value:
        # "12, which is 3 × 4." is a decomposition, but "12, which is 3/4 of the total" is not.
        is_clause_end = not right.neighbors or right.neighbors[0].kind == "separator"
        return "which" in phrase and is_clause_end and bool(_DECOMPOSITION_SHAPE.fullmatch(right.shape))
    if not right.is_stated_value and "which" not in phrase:
        return False
    # The words join two formulas in "x < 2^2, or 3 < y", and two solutions in "x = 1/2, or 1.5".
    if _is_compared(right) or (phrase[-1] == "or" and _is_compared(left)):
        return False
    if phrase[0] in ("is", "gives", "equals", "comes"):
        return is_clause_start or "equals" in phrase or "equal" in phrase
    # A count after "or" or "about" may be another quantity, as in "3 x 3, or 5 cells".
    return "which" in phrase or not is_integer_result or (not unit and relation.tex == APPROXIMATELY)


def _is_compared(side: Side) -> bool:
    """Return whether an equation or an inequality continues beyond `side`."""
    return any(token.kind == "relation" or token.tex in INEQUALITY_SIGNS for token in side.neighbors[:1])


def _find_unit(text: str, side: Side) -> str:
    """Return the word or currency sign that may be the unit of `side`, or "". The "million" of a number counts."""
    last = side.tokens[-1]
    if text.endswith(("illion", "thousand"), 0, last.end):
        return text[last.start : last.end].split()[-1]
    if not last.formula_index and text.endswith(_CURRENCY_SIGNS, 0, last.start):
        return text[last.start - 1]
    word = side.neighbors[0].tex if side.neighbors and side.neighbors[0].kind == "word" else ""
    return "" if word in CONNECTIVE_WORDS else word
