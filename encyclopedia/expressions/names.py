"""Parse a name from tokens: its letters, accent, subscript and superscript marks."""

import re
from functools import lru_cache

from msgspec import Struct

from encyclopedia.expressions.errors import UnsupportedExpressionError
from encyclopedia.expressions.token_cursor import TokenCursor
from encyclopedia.expressions.tokens import (
    LETTER_COMMANDS,
    WORD_TOKEN_PREFIX,
    flatten_tokens,
    is_letter_sequence,
    is_number,
    normalize_name,
    tokenize_expression,
)

_ACCENTS = ("\\hat", "\\bar", "\\tilde", "\\dot")
# TeX has no command for the other Greek capitals, which look like Latin ones.
_GREEK_CAPITAL_COMMANDS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega")
_SUPERSCRIPT_SUFFIXES = {"+": "plus", "-": "minus", "*": "star", "\\star": "star", "'": "prime"}


class ParsedName(Struct, frozen=True):
    """A canonical name and its TeX. `stem` is the name without its subscript, which may be an index variable."""

    name: str
    tex: str
    stem: str
    stem_tex: str
    subscript: tuple[str, ...] = ()


def can_start_name(token: str) -> bool:
    """Return whether a name can start with `token`."""
    return (
        is_letter_sequence(token)
        or token.startswith(WORD_TOKEN_PREFIX)
        or token[1:] in LETTER_COMMANDS
        or token in _ACCENTS
    )


def read_name(cursor: TokenCursor) -> ParsedName:
    """Consume and return the name at `cursor`. A sequence of letters is one name."""
    token, suffixes = cursor.consume_token(), ""
    if token in _ACCENTS:
        argument = [argument_token for argument_token in cursor.read_argument() if argument_token not in ("{", "}")]
        if (
            not argument
            or not can_start_name(argument[0])
            or argument[0] in _ACCENTS
            or argument[1:2] not in ([], ["_"])
        ):
            raise UnsupportedExpressionError(f"{token} is not over a name")
        cursor.tokens[cursor.index : cursor.index] = ["_", "{", *argument[2:], "}"] if argument[1:] else []
        base = flatten_tokens(argument[:1])
        suffixes = "_" + token[1:]
        tex = f"{token}{{{_format_tokens_as_tex(argument[:1])}}}"
    else:
        base, tex = flatten_tokens([token]), _format_tokens_as_tex([token])
        # \Delta x is one quantity.
        if token == "\\Delta" and is_letter_sequence(cursor.peek_token()) and len(cursor.peek_token()) == 1:
            suffixes, tex = "_" + cursor.peek_token(), f"{tex} {cursor.consume_token()}"
    subscript: list[str] = []
    while True:
        lookahead = [cursor.peek_token(i) for i in range(4)]
        mark = lookahead[2] if lookahead[1] == "{" and lookahead[3] == "}" else lookahead[1]
        if lookahead[0] == "_" and not subscript:
            cursor.consume_token()
            subscript = cursor.read_argument()
        elif lookahead[0] == "@":
            cursor.consume_token()
            qualifier = cursor.read_bracketed_tokens() if cursor.peek_token() == "{" else [cursor.consume_token()]
            base, tex = f"{base}@{flatten_tokens(qualifier)}", rf"{tex}\text{{@}}{_format_tokens_as_tex(qualifier)}"
        elif lookahead[0] == "'" or (lookahead[0] == "^" and mark in _SUPERSCRIPT_SUFFIXES):
            mark = "'" if cursor.consume_token() == "'" else cursor.read_argument()[0]
            suffixes = f"{suffixes}_{_SUPERSCRIPT_SUFFIXES[mark]}"
            tex = f"{{{tex}}}'" if mark == "'" else f"{{{tex}}}^{{{mark}}}"
        else:
            break
    full_tex = f"{tex}_{{{_format_tokens_as_tex(subscript)}}}" if subscript else tex
    return ParsedName(
        normalize_name(base, f"{suffixes}_{flatten_tokens(subscript)}"),
        full_tex,
        normalize_name(base, suffixes),
        tex,
        tuple(subscript),
    )


def format_application_name(name: ParsedName, argument_tokens: list[str]) -> tuple[str, str]:
    """Return the name and TeX of a notation such as P(A|B) that denotes one quantity."""
    return f"{name.name}({flatten_tokens(argument_tokens)})", f"{name.tex}({_format_tokens_as_tex(argument_tokens)})"


def format_cardinality_name(set_tokens: list[str]) -> tuple[str, str]:
    """Return the name and TeX of a notation such as |A ∩ B| that denotes one quantity."""
    return f"|{flatten_tokens(set_tokens)}|", f"|{_format_tokens_as_tex(set_tokens)}|"


def parse_complete_name(tokens: list[str]) -> tuple[ParsedName, list[str] | None] | None:
    """Return the name that `tokens` consist of and its parenthesized arguments, if any. Return None otherwise."""
    cursor = TokenCursor(tokens)
    if not can_start_name(cursor.peek_token()):
        return None
    try:
        name = read_name(cursor)
        argument_tokens = cursor.read_bracketed_tokens() if cursor.peek_token() == "(" else None
    except UnsupportedExpressionError:
        return None
    return None if cursor.peek_token() else (name, argument_tokens)


def read_compound_name(cursor: TokenCursor) -> tuple[str, str] | None:
    """Consume a notation such as S^2 or H[X] that may denote one quantity, and return its name and TeX."""
    start, name = cursor.index, read_name(cursor)
    if cursor.peek_token() == "[":
        tex = f"{name.tex}[{_format_tokens_as_tex(cursor.read_bracketed_tokens())}]"
    elif cursor.accept_token("^") and (exponent := "".join(cursor.read_argument())).isdecimal():
        tex = f"{{{name.tex}}}^{{{exponent}}}"
    else:
        return None
    return flatten_tokens(cursor.tokens[start : cursor.index]), tex


@lru_cache(maxsize=1024)
def normalize_key_name(key: str) -> str:
    """Return the canonical name for a TOML `key`, which is TeX or plain text such as v_max, x_bar or growth_rate."""
    if len(key) > 200:
        return key
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_ -]*(?<!-)", key):
        base, _, suffixes = key.partition("_")
        return normalize_name(base, suffixes)
    tokens = tokenize_expression(key)
    if len(tokens) > 2 and tokens[0] == tokens[-1] == "|":
        return format_cardinality_name(tokens[1:-1])[0]
    if parsed := parse_complete_name(tokens):
        return parsed[0].name if parsed[1] is None else format_application_name(parsed[0], parsed[1])[0]
    return flatten_tokens(tokens) or key


def format_key_as_tex(key: str) -> str:
    """Return TeX for a TOML `key` that occurs in no equation."""
    return _format_tokens_as_tex([key[:200]])


def format_name(tex: str) -> str:
    """Return the `tex` of a name as plain text, without font commands, backslashes or braces."""
    return re.sub(r"\\(?:mathrm|text)\b|[\\{}]", "", tex).strip()


def _format_tokens_as_tex(tokens: list[str]) -> str:
    """Return valid TeX for any `tokens`, omitting the characters that could make it invalid."""
    fragments = []
    for previous, token in zip(["", *tokens], tokens, strict=False):
        if previous == "^" and token.isdecimal():
            fragments.append(f"{{}}^{{{token}}}")
        elif token[1:] in LETTER_COMMANDS and token[0] == "\\":
            fragments.append(
                token + " "
                if token[1:].islower() or token[1:] in _GREEK_CAPITAL_COMMANDS
                else rf"\mathrm{{{token[1]}}}"
            )
        elif token in ("\\cap", "\\cup", "\\le", "\\ge", "\\ne"):
            fragments.append(f" {token} ")
        elif is_number(token) or (len(token) == 1 and (token.isalpha() or token in "+-=,|<>()/*")):
            fragments.append(token)
        elif word := re.sub(r"[^\w @-]|_", "", flatten_tokens([token])):
            fragments.append(rf"\mathrm{{{word}}}" if word.isalnum() else rf"\text{{{word}}}")
    return "".join(fragments).strip() + (" " if fragments and fragments[-1].endswith(" ") else "")
