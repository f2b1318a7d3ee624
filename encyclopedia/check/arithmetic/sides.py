"""Find the closed expression on each side of a relation, and decide whether it is known to be complete."""

import re
from enum import IntEnum

from msgspec import Struct

from encyclopedia.check.arithmetic import translations
from encyclopedia.check.arithmetic.tokens import Token

MAX_SIDE_TOKENS = 200

_ARITHMETIC_KINDS = {"number", "constant", "operator", "function", "word_function", "postfix", "open", "close", "bar"}
_OPERAND_START_KINDS = {"number", "constant", "function", "word_function", "open"}
_OPERAND_END_KINDS = {"number", "constant", "postfix", "close"}
RELATION_KINDS = {"relation", "word_relation"}
_LAYOUT_SEPARATORS = ("&", "\\\\", r"\quad", r"\qquad")
_STATED_VALUE = re.compile(r"[-+]?n(?:(?:\\times|\\cdot)n\^(?:-?n|\{[-+]?n\}|\(-?n\)|\{-?\d+\}))?(?:\\%)?")
# A word that takes the following expression as its argument, or makes its first number a label.
_PREFIX_WORD = re.compile(
    r"(?:a(?:rc?)?)?(?:sin|cos|tan|cot|sec|csc)h?|log\w*|lg|exp|sqrt|root|abs|det|mod|max|min|floor|ceil|round|erf|logit"
    r"|sigmoid|half|twice|double|thrice|negative|choose|average|mean|[^\W\d_]|\w*\d\w*",
    re.IGNORECASE,
)
_TRANSLATED_PREFIX_WORD = re.compile(translations.PREFIX_WORDS, re.IGNORECASE)
# A word that makes the preceding value an operand, as in "3 more than" and "2 and a half".
_SUFFIX_WORD = re.compile(
    r"more|less|fewer|(?:high|low|larg|small|great|bigg|fast|slow|short|long)er|above|below|short|away|mod|modulo|choose"
    r"|factorial|remainder|dozen|hundreds?|hal(?:f|ves)|thirds?|quarters?|\w+ths|pi|[^\W\d_]",
    re.IGNORECASE,
)
# A word that joins two numbers in one quantity, as in "3 by 4", "1 in 5" and "2 hours 30".
_COMPOUND_WORD = re.compile(r"(?!(?:and|so|is|has|as)$)\w{1,3}|from|than|hours?|minutes?|feet|foot|point")
CONNECTIVE_WORDS = frozenset(
    "a an and as at because but by for from if in is of on or "  # noqa: SIM905
    "since so that the then to was when where which while with".split()
)


class Certainty(IntEnum):
    """What is known of an expression's extent. An `UNCERTAIN` statement can be confirmed, but never refuted."""

    FRAGMENT = 0
    UNCERTAIN = 1
    COMPLETE = 2


class Side(Struct, frozen=True):
    """One side of a relation. `neighbors` are the nearest tokens beyond its outer end, nearest first."""

    tokens: tuple[Token, ...]
    certainty: Certainty
    neighbors: tuple[Token, ...] = ()

    @property
    def shape(self) -> str:
        """The TeX of the tokens, with n for each number."""
        return "".join("n" if token.kind == "number" else token.tex for token in self.tokens)

    @property
    def is_stated_value(self) -> bool:
        """Whether this is one number, perhaps with a sign, a power of ten or a percent sign."""
        numbers = [token for token in self.tokens if token.kind == "number"]
        return bool(_STATED_VALUE.fullmatch(self.shape)) and (len(numbers) == 1 or numbers[1].value == 10)


def find_side(text: str, tokens: list[Token], relation_index: int, direction: int) -> Side:
    """Return the side before (`direction` -1) or after (1) the relation `tokens[relation_index]`."""
    inner_kind, outer_kind = ("open", "close") if direction > 0 else ("close", "open")
    index = last_index = relation_index
    depth = 0
    while 0 <= (index := index + direction) < len(tokens):
        token = tokens[index]
        if abs(index - relation_index) > MAX_SIDE_TOKENS:
            return Side((), Certainty.FRAGMENT)
        earlier, later = (tokens[index - 1], token) if direction > 0 else (token, tokens[index + 1])
        is_outside = not depth and (token.kind == outer_kind or _are_separate_expressions(text, earlier, later))
        if is_outside or token.kind not in _ARITHMETIC_KINDS:
            break
        depth += (token.kind == inner_kind) - (token.kind == outer_kind)
        last_index = last_index if depth else index
    if last_index == relation_index:
        return Side((), Certainty.FRAGMENT)
    if direction > 0:
        side_tokens, neighbors = tokens[relation_index + 1 : last_index + 1], tokens[last_index + 1 : last_index + 7]
        if len(side_tokens) > 1 and _is_ambiguous_suffix(text, side_tokens[-1], neighbors):
            return Side(tuple(side_tokens[:-1]), Certainty.UNCERTAIN)
        certainty = _classify_end(text, side_tokens[-1], neighbors)
    else:
        side_tokens, neighbors = tokens[last_index:relation_index], tokens[max(last_index - 6, 0) : last_index][::-1]
        certainty = _classify_start(text, side_tokens, neighbors)
    return Side(tuple(side_tokens), certainty, tuple(neighbors))


def has_space_between(text: str, earlier: Token, later: Token) -> bool:
    """Return whether whitespace or TeX's ~ occurs between two tokens of `text`."""
    return any(character.isspace() or character == "~" for character in text[earlier.end : later.start])


def _are_separate_expressions(text: str, earlier: Token, later: Token) -> bool:
    """Return whether two operands are adjacent without being a product, as in "= 1.46 (rounded)"."""
    if earlier.formula_index and later.formula_index:
        is_linked = earlier.kind in RELATION_KINDS or later.kind in RELATION_KINDS
        return earlier.formula_index != later.formula_index and not is_linked and earlier.kind != "operator"
    is_adjacent = earlier.kind in _OPERAND_END_KINDS and later.kind in _OPERAND_START_KINDS
    return is_adjacent and has_space_between(text, earlier, later)


def _is_ambiguous_suffix(text: str, last: Token, neighbors: list[Token]) -> bool:
    """Return whether `last` may be prose: an exclamation mark, or the "times" of "3.4 times the control"."""
    if last.formula_index or (neighbors and neighbors[0].kind in RELATION_KINDS):
        return False
    return last.tex == "!" or text[last.start : last.end] in ("times", "over")


def _classify_start(text: str, side_tokens: list[Token], neighbors: list[Token]) -> Certainty:
    """Return whether an expression starts at `side_tokens[0]`, given the `neighbors` before it."""
    first = side_tokens[0]
    is_signed = first.tex in ("-", "+") and len(side_tokens) > 1
    if first.kind in ("operator", "postfix") and not is_signed:
        return Certainty.FRAGMENT
    if neighbors and neighbors[0].kind in RELATION_KINDS:
        return Certainty.COMPLETE
    if is_signed and not first.formula_index and has_space_between(text, first, side_tokens[1]):
        return Certainty.FRAGMENT
    if not neighbors:
        return Certainty.COMPLETE
    previous = neighbors[0]
    is_same_formula = bool(first.formula_index) and first.formula_index == previous.formula_index
    is_spaced = has_space_between(text, previous, first)
    if previous.kind == "separator":
        return _classify_separator(text, first, neighbors)
    if previous.kind == "open":
        is_call = len(neighbors) > 1 and not has_space_between(text, neighbors[1], previous)
        return Certainty.UNCERTAIN if is_same_formula or is_call or previous.tex == "{" else Certainty.COMPLETE
    if previous.kind == "word" and not is_same_formula and (is_spaced or first.formula_index):
        return _classify_preceding_words(first, neighbors)
    if previous.kind == "word" and is_same_formula and not is_signed:
        return Certainty.COMPLETE if previous.tex in ("and", "so", "since") else Certainty.UNCERTAIN
    if is_same_formula or is_signed or previous.kind == "operator":
        return Certainty.FRAGMENT
    if first.formula_index:
        return Certainty.UNCERTAIN if previous.kind == "number" and not previous.formula_index else Certainty.COMPLETE
    if previous.tex == "|" or (previous.kind == "number" and "\n" in text[previous.end : first.start]):
        return Certainty.COMPLETE if is_spaced else Certainty.FRAGMENT
    return Certainty.UNCERTAIN if is_spaced and previous.kind in ("close", "postfix") else Certainty.FRAGMENT


def _classify_separator(text: str, first: Token, neighbors: list[Token]) -> Certainty:
    """Return whether an expression starts at `first`, which follows the separator `neighbors[0]`."""
    separator = neighbors[0]
    is_spaced = has_space_between(text, separator, first) or first.formula_index != separator.formula_index
    if separator.tex in _LAYOUT_SEPARATORS:
        # A row or a cell may continue the expression before it.
        previous = next((token for token in neighbors if token.kind != "separator"), None)
        is_continued = first.kind == "operator" or (previous and previous.kind == "operator")
        return Certainty.FRAGMENT if is_continued else Certainty.COMPLETE
    if separator.tex in (",", ".", ":", "<", ">") and not is_spaced:
        return Certainty.FRAGMENT
    # "26. 86" may be a decimal with a stray space, unless the 26 numbers a list item.
    if separator.tex == "." and len(neighbors) > 1 and neighbors[1].is_integer and first.is_integer:
        is_list_item = not text[: neighbors[1].start].rpartition("\n")[2].strip(" \t>")
        return Certainty.COMPLETE if is_list_item else Certainty.UNCERTAIN
    is_ratio = separator.tex == ":" and (
        separator.formula_index or (len(neighbors) > 1 and has_space_between(text, neighbors[1], separator))
    )
    is_quotation = separator.tex in ("“", '"')
    return Certainty.UNCERTAIN if is_ratio or is_quotation else Certainty.COMPLETE


def _classify_preceding_words(first: Token, neighbors: list[Token]) -> Certainty:
    """Return whether an expression starts at `first`, which follows the word `neighbors[0]`."""
    word = neighbors[0].tex
    if word not in ("a", "A") and _PREFIX_WORD.fullmatch(word):
        return Certainty.UNCERTAIN if first.formula_index or len(word) > 1 else Certainty.FRAGMENT
    if _TRANSLATED_PREFIX_WORD.fullmatch(word):
        return Certainty.UNCERTAIN
    if word == "of":
        return Certainty.COMPLETE if _introduces_value(neighbors[1:]) else Certainty.UNCERTAIN
    follows_number = len(neighbors) > 1 and neighbors[1].kind in ("number", "postfix")
    is_compound = follows_number and _COMPOUND_WORD.fullmatch(word) and not first.formula_index
    return Certainty.UNCERTAIN if is_compound else Certainty.COMPLETE


def _introduces_value(tokens: list[Token]) -> bool:
    """Return whether `tokens`, nearest first, are like "a total" before "of", and not like "the sine" or "a third"."""
    words = [token.tex.lower() if token.kind == "word" else "the" for token in tokens]
    if not words or _SUFFIX_WORD.fullmatch(words[0]) or (words[0].isalpha() and _PREFIX_WORD.fullmatch(words[0])):
        return False
    determiner = next((word for word in words if word in ("a", "an", "the", "give", "gives", "has", "have")), "the")
    return determiner != "the" or words[0] == "total"


def _classify_end(text: str, last: Token, neighbors: list[Token]) -> Certainty:
    """Return whether an expression ends at `last`, given the `neighbors` after it."""
    if last.kind not in _OPERAND_END_KINDS and last.kind != "bar":
        return Certainty.FRAGMENT
    if not neighbors or neighbors[0].kind in RELATION_KINDS:
        return Certainty.COMPLETE
    following, rest = neighbors[0], neighbors[1:]
    is_same_formula = bool(last.formula_index) and last.formula_index == following.formula_index
    is_spaced = has_space_between(text, last, following)
    if following.kind == "separator":
        if following.tex in _LAYOUT_SEPARATORS:
            continuation = next((token for token in rest if token.kind != "separator"), None)
            return Certainty.FRAGMENT if continuation and continuation.kind == "operator" else Certainty.COMPLETE
        is_attached = bool(rest) and rest[0].start == following.end and rest[0].kind not in ("separator", "close")
        if is_attached and following.tex in (",", ".", ":", "<") and rest[0].formula_index == last.formula_index:
            return Certainty.FRAGMENT
        is_ratio = following.tex == ":" and bool(rest) and rest[0].kind == "number"
        return Certainty.UNCERTAIN if is_ratio or following.tex in ("?", "”", '"') else Certainty.COMPLETE
    if following.kind == "close":
        return Certainty.UNCERTAIN if is_same_formula or following.tex == "}" else Certainty.COMPLETE
    if following.kind == "word" and (is_spaced or last.formula_index):
        return _classify_following_words(following, rest)
    if is_same_formula or following.kind == "operator":
        return Certainty.FRAGMENT
    if following.kind == "number":
        return Certainty.COMPLETE if "\n" in text[last.end : following.start] else Certainty.FRAGMENT
    if last.formula_index or (is_spaced and following.tex == "|"):
        return Certainty.COMPLETE
    if is_spaced and following.tex == "(":
        is_remark = bool(rest) and rest[0].kind == "word" and len(rest[0].tex) > 1
        return Certainty.COMPLETE if is_remark else Certainty.UNCERTAIN
    return Certainty.UNCERTAIN if is_spaced else Certainty.FRAGMENT


def _classify_following_words(word: Token, rest: list[Token]) -> Certainty:
    """Return whether an expression ends before `word`, which the tokens `rest` follow."""
    next_kind = rest[0].kind if rest else "separator"
    if word.tex in ("to", "in", "of", "by", "or") and next_kind == "number":
        return Certainty.UNCERTAIN
    if word.tex in CONNECTIVE_WORDS:
        return Certainty.UNCERTAIN if word.tex == "to" else Certainty.COMPLETE
    # In "1 hour + 30 minutes", the unit does not end the expression.
    is_continued = next_kind in ("operator", "number", "postfix")
    return Certainty.UNCERTAIN if is_continued or _SUFFIX_WORD.fullmatch(word.tex) else Certainty.COMPLETE
