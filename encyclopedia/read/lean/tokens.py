"""Tokenize Lean source, skipping comments."""

import re
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct

QualifiedName = tuple[str, ...]

# Lean's `isIdFirst` and `isIdRest`. λ, Π and Σ are notation, and most scripts need «quotes».
_IDENTIFIER_START = (
    "A-Za-z_\u03b1-\u03ba\u03bc-\u03fb\u0391-\u039f\u03a1\u03a2\u03a4-\u03a9\u1f00-\u1ffe\u2100-\u214f"
    "\U0001d49c-\U0001d59f\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u017f"
)
_IDENTIFIER = f"[{_IDENTIFIER_START}][{_IDENTIFIER_START}0-9'!?\u2080-\u2089\u2090-\u209c\u1d62-\u1d6a\u2c7c]*+"
_COMPONENT = f"(?:{_IDENTIFIER}|«[^«»]*+»)"
_DOTTED_NAME = rf"{_COMPONENT}(?:\.{_COMPONENT})*+"
_TOKEN = re.compile(
    rf"""\s*+(?:
      (?P<comment>--[^\n]*+|/-)
    | (?P<raw>r\#*+")
    | (?P<WORD>{_DOTTED_NAME})
    | (?P<FIELD>\.{_DOTTED_NAME})
    | (?P<string>")
    | (?P<LITERAL>`{{1,2}}{_DOTTED_NAME} | '(?:[^'\\]|\\(?:x\w\w|u\w{{4}}|.))' | 0[xX][0-9a-fA-F_]++ | [0-9]++)
    | (?P<SYMBOL>:= | => | <;> | <\|> | <\| | \|> | \|\|++ | <- | \.\.++ | @\[ | `\(
        | \#{_IDENTIFIER} | [\]¹Σ×∑∏]' | \S)
    )""",
    re.VERBOSE,
)
_UNQUOTED_COMPONENT = re.compile(_IDENTIFIER)
_COMPONENT_TEXT = re.compile("«([^»]*)»|([^.]+)")
_COMMENT_DELIMITER = re.compile("/-|-/")
_STRING_REST = re.compile(r'(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_INTERPOLATED_STRING_REST = re.compile(r'(?:[^"\\{]++|\\.)*+(["{]?)', re.DOTALL)
_INTERPOLATORS = frozenset({"s!", "m!", "f!", "println!", "throwError", "dbg_trace"})

LEAN_OPENING_BRACKETS = frozenset({"(", "[", "{", "⟨", "⦃", "@[", "`("})
LEAN_CLOSING_BRACKETS = frozenset({")", "]", "]'", "}", "⟩", "⦄"})


class LeanTokenKind(Enum):
    """A word is a keyword or a dotted name, and a field is a name that starts with a dot."""

    WORD = auto()
    FIELD = auto()
    LITERAL = auto()
    SYMBOL = auto()


# By the index of a group of `_TOKEN`. A comment and the opener of a string have no kind.
_KINDS_BY_GROUP = [None, *map(LeanTokenKind.__members__.get, _TOKEN.groupindex)]
_COMMENT_GROUP = _TOKEN.groupindex["comment"]
_NESTING_LEXEMES = frozenset({"{", "}", "(", ")", "`(", "#exit"})


class Token(Struct, frozen=True, gc=False):
    """A token. `indent` is the column of the first token on its line.

    `is_quoted` is true inside a syntax quotation, where the token is data.
    """

    kind: LeanTokenKind
    text: str
    start: int
    line: int
    column: int
    indent: int
    is_first_on_line: bool
    is_quoted: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@lru_cache(maxsize=4096)
def split_qualified_name(text: str) -> QualifiedName:
    """Return the components of the dotted name `text`, without their «quotes»."""
    return tuple(quoted or unquoted for quoted, unquoted in _COMPONENT_TEXT.findall(text))


def is_lean_name(text: str) -> bool:
    """Return whether `text` is a dotted name."""
    return re.fullmatch(_DOTTED_NAME, text) is not None


def format_qualified_name(name: QualifiedName) -> str:
    """Return `name` as Lean prints it."""
    return ".".join(component if _UNQUOTED_COMPONENT.fullmatch(component) else f"«{component}»" for component in name)


def get_token_text(tokens: list[Token], index: int) -> str:
    """Return the text of the token at `index`, or "" if `index` is out of range."""
    return tokens[index].text if 0 <= index < len(tokens) else ""


def match_brackets(tokens: list[Token]) -> dict[int, int]:
    """Map the index of each opening bracket to the index of its closing bracket, if it has one."""
    closers: dict[int, int] = {}
    openers: list[int] = []
    for index, token in enumerate(tokens):
        if token.text in LEAN_OPENING_BRACKETS:
            openers.append(index)
        elif token.text in LEAN_CLOSING_BRACKETS and openers:
            closers[openers.pop()] = index
    return closers


def tokenize_lean(text: str) -> list[Token]:
    """Return the tokens of `text` up to `#exit`. An unclosed comment or string extends to the end of `text`."""
    tokens: list[Token] = []
    braces: list[bool] = []  # For each open brace, whether closing it resumes an interpolated string.
    quotation_depth = position = line_start = indent = previous_end = 0
    # `line_end` is the offset of the line break that ends `line`.
    line, line_end = 1, -1
    match_token, append_token = _TOKEN.match, tokens.append
    while match := match_token(text, position):
        group = match.lastindex or 0
        start, position = match.span(group)
        lexeme, kind, is_quoted = match[group], _KINDS_BY_GROUP[group], quotation_depth > 0
        if kind is None or lexeme in _NESTING_LEXEMES:
            if group == _COMMENT_GROUP:
                position = _find_comment_end(text, start) if lexeme == "/-" else position
                continue
            if lexeme == "#exit" and not quotation_depth:
                break
            if kind is None or (lexeme == "}" and braces and braces.pop()):
                position, opens_brace = _find_string_end(text, position, lexeme, tokens)
                lexeme, kind = text[start:position], LeanTokenKind.LITERAL
                braces += [True] * opens_brace
            elif lexeme == "{":
                braces.append(False)
            elif lexeme == "`(" or (quotation_depth and lexeme == "("):
                quotation_depth, is_quoted = quotation_depth + 1, True
            elif quotation_depth and lexeme == ")":
                quotation_depth -= 1
        is_first_on_line = False
        if start > line_end:
            line += text.count("\n", line_start, start)
            line_start = text.rfind("\n", 0, start) + 1
            line_end = offset if (offset := text.find("\n", start)) >= 0 else len(text)
            # A string that started on an earlier line may precede the token.
            if is_first_on_line := previous_end <= line_start:
                indent = start - line_start
        previous_end = position
        append_token(Token(kind, lexeme, start, line, start - line_start, indent, is_first_on_line, is_quoted))
    return tokens


def _find_string_end(text: str, position: int, opener: str, preceding_tokens: list[Token]) -> tuple[int, bool]:
    """Return the end of the string whose `opener` ends at `position`, and whether interpolated code follows it."""
    if opener.startswith("r"):
        closer = '"' + opener[1:-1]
        closer_offset = text.find(closer, position)
        return len(text) if closer_offset < 0 else closer_offset + len(closer), False
    is_interpolated = opener == "}" or _is_interpolated_string(preceding_tokens)
    rest = (_INTERPOLATED_STRING_REST if is_interpolated else _STRING_REST).match(text, position)
    assert rest, "both patterns match the empty string"
    return rest.end(), rest.groups() == ("{",)


def _find_comment_end(text: str, start: int) -> int:
    depth = 1
    # Lean skips the third character of every opener, so `/--/` does not close itself.
    for delimiter in _COMMENT_DELIMITER.finditer(text, start + 3):
        depth += 1 if delimiter[0] == "/-" else -1
        if depth == 0:
            return delimiter.end()
    return len(text)


def _is_interpolated_string(preceding_tokens: list[Token]) -> bool:
    """Return whether a string after `preceding_tokens` contains code between braces."""
    fourth, third, second, last = (["", "", "", ""] + [token.text for token in preceding_tokens[-4:]])[-4:]
    return last in _INTERPOLATORS or second == "throwErrorAt" or (fourth, third, last) == ("trace", "[", "]")
