"""Find where a declaration's statement ends, and which of its identifiers are local."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from encyclopedia.read.lean.tokens import (
    LEAN_CLOSING_BRACKETS,
    LEAN_OPENING_BRACKETS,
    LeanTokenKind,
    Token,
    split_qualified_name,
)

_DEFINITION_KEYWORDS = frozenset({"let", "have", "letI", "haveI", "let_fun", "obtain"})
_BINDER_KEYWORDS = frozenset({"fun", "λ", "∀", "∃"})
_INTRO_TACTICS = frozenset({"intro", "intros", "rintro", "rename_i"})


def count_signature_tokens(tokens: list[Token]) -> int:
    """Return the number of `tokens` before the proof or the body."""
    depth = open_definition_count = 0
    is_in_match = False
    arm_column = -1  # The column of the alternatives of a `match` in the statement, whose bars do not start the proof.
    for index, token in enumerate(tokens):
        text = token.text
        depth += (text in LEAN_OPENING_BRACKETS) - (text in LEAN_CLOSING_BRACKETS)
        if depth > 0:
            continue
        if text in _DEFINITION_KEYWORDS:
            open_definition_count += 1
        elif text == ":=" and open_definition_count:
            open_definition_count -= 1
        elif text in (":=", "where"):
            return index
        elif text == "|" and _is_surrounded_by_spaces(tokens, index):
            if tokens[index - 1].text in ("with", "fun"):
                is_in_match, arm_column = True, token.column if token.is_first_on_line else -1
            elif not is_in_match or (token.is_first_on_line and token.column < arm_column):
                return index
    return len(tokens)


def find_type_colon(tokens: list[Token]) -> int:
    """Return the index of the colon that ends the parameters, or the signature's length if there is none."""
    depth, signature_length = 0, count_signature_tokens(tokens)
    for index, token in enumerate(tokens[:signature_length]):
        depth += (token.text in LEAN_OPENING_BRACKETS) - (token.text in LEAN_CLOSING_BRACKETS)
        if depth <= 0 and token.text == ":":
            return index
    return signature_length


def _is_surrounded_by_spaces(tokens: list[Token], index: int) -> bool:
    """Return whether the bar at `index` has whitespace on both sides, unlike the bars of `|x|`."""
    bar = tokens[index]
    return index + 1 < len(tokens) and tokens[index - 1].end < bar.start and bar.end < tokens[index + 1].start


def find_parameters(tokens: list[Token]) -> dict[int, str]:
    """Map the index of each name in a binder such as `(a b : T)` to the first word of its type."""
    type_by_index: dict[int, str] = {}
    for index, token in enumerate(tokens):
        if token.text in LEAN_OPENING_BRACKETS:
            end = index + 1
            while end < len(tokens) and tokens[end].kind is LeanTokenKind.WORD:
                end += 1
            if end + 1 < len(tokens) and tokens[end].text == ":":
                type_by_index |= dict.fromkeys(range(index + 1, end), tokens[end + 1].text)
    return type_by_index


class _Binder(Struct, frozen=True):
    """Local names, which are in scope until their bracket closes or a line starts left of `column`."""

    keyword: str
    names: list[str]
    depth: int
    column: int

    def is_closed_by(self, token: Token, depth: int) -> bool:
        if token.text == "," and depth == self.depth and self.keyword in ("fun", "λ"):
            return True
        return depth < self.depth or (token.is_first_on_line and token.column < self.column)


def find_name_references(tokens: list[Token], variables: set[str]) -> Iterator[tuple[int, bool]]:
    """Yield the index of each name that the declaration `tokens` uses, and whether it starts with a local name.

    `variables` are the names that are local throughout.
    """
    signature_length = count_signature_tokens(tokens)
    binding_indexes = set(find_parameters(tokens[: find_type_colon(tokens)]))
    local_names = Counter(variables)
    binders: list[_Binder] = []
    # `have h := h` still means the outer `h`, so a definition takes effect only once its value ends.
    pending_binders: list[_Binder] = []
    depth = 0
    for index, token in enumerate(tokens):
        text = token.text
        depth += (text in LEAN_OPENING_BRACKETS) - (text in LEAN_CLOSING_BRACKETS)
        while pending_binders and (
            depth < pending_binders[-1].depth or (token.is_first_on_line and token.column <= pending_binders[-1].column)
        ):
            binders.append(pending_binders.pop())
            local_names.update(binders[-1].names)
        while binders and (index == signature_length or binders[-1].is_closed_by(token, depth)):
            local_names.subtract(binders.pop().names)
        if text in _BINDER_KEYWORDS or text in _INTRO_TACTICS or text in _DEFINITION_KEYWORDS:
            bound_indexes = _find_bound_name_indexes(tokens, index + 1)
            binding_indexes.update(bound_indexes)
            names = [tokens[position].text for position in bound_indexes]
            binder = _Binder(text, names, depth, token.indent if text in _BINDER_KEYWORDS else token.column)
            if text in _DEFINITION_KEYWORDS:
                pending_binders.append(binder)
            else:
                binders.append(binder)
                local_names.update(names)
        elif token.kind is LeanTokenKind.FIELD:
            yield index, False
        elif token.kind is LeanTokenKind.WORD and index not in binding_indexes and not _is_label(tokens, index):
            yield index, local_names[split_qualified_name(text)[0]] > 0


def _find_bound_name_indexes(tokens: list[Token], start: int) -> list[int]:
    """Return the indexes of the names that the binder at `start` introduces, as in `x ⟨y, z⟩ (h : T)`."""
    indexes: list[int] = []
    depth, is_in_type = 0, False
    for index in range(start, len(tokens)):
        token = tokens[index]
        text = token.text
        depth += (text in LEAN_OPENING_BRACKETS) - (text in LEAN_CLOSING_BRACKETS)
        if (
            token.is_first_on_line
            or depth < 0
            or text in _BINDER_KEYWORDS
            or text in _INTRO_TACTICS
            or text in _DEFINITION_KEYWORDS
        ):
            break
        if token.kind is LeanTokenKind.WORD:
            indexes += [] if is_in_type else [index]
        elif depth == 0 and text not in LEAN_CLOSING_BRACKETS:
            break
        else:
            is_in_type = depth > 0 and (is_in_type or text in (":", "["))
    return indexes


def _is_label(tokens: list[Token], index: int) -> bool:
    """Return whether the word at `index` labels a field, argument or case: `{ a := 1 }`, `(a := 1)`, `| a => 1`."""
    if not 0 < index < len(tokens) - 1:
        return False
    before, after = tokens[index - 1].text, tokens[index + 1].text
    return (after == ":=" and before in ("(", "{", "with", "where")) or (after == "=>" and before in ("|", "case"))
