r"""The representation of TeX tokens in strings.

Input stays in strings, so that a regular expression can scan a run of text at once. A few control characters, which are
removed from every file, encode what a string would otherwise lose.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

# `@` while it is a letter, as after `\makeatletter`.
AT_LETTER = "\x01"
# The delimiters of a command name that has other characters than letters, as `\csname` can create.
NAME_START, NAME_END = "\x02", "\x03"
# Ends a command name, so that a letter or a space after it is a separate token.
WORD_END = "\x04"
# What a counter prints if its value is unknown.
UNKNOWN_VALUE = "?"
# Keys in `Expander.meanings`, so that groups scope their values: the characters whose math code is "8000, and the
# lowercase of `~`.
ACTIVE_MATH_CHARACTERS, LOWERCASE_TILDE = f"{NAME_START}<mathcode>{NAME_END}", f"{NAME_START}<lccode>{NAME_END}"
# The key of a command that prints the next character, even if that is active.
LITERAL_CHARACTER = f"{NAME_START}<literal>{NAME_END}"

LETTERS = "a-zA-Z\x01"
_SPACE_AFTER_WORD = r"(?:\x04|[ \t]*+(?:\n[ \t]*+(?!\n))?)"
# The only group is the name. A match includes the spaces that TeX skips after a name.
COMMAND = rf"\\([{LETTERS}]++|\x02[^\x03]*+\x03|(?s:.))(?:(?<=[{LETTERS}\x03]){_SPACE_AFTER_WORD})?"
# A match includes the line break, unless a blank line follows.
COMMENT = r"%[^\n]*+(?:\n[ \t]*+(?!\n))?"
PARAGRAPH_BREAK = r"\n(?:[ \t]*+\n)++"
LINE_BREAK = r"\n(?![ \t]*+\n)"

COMMAND_PATTERN = re.compile(COMMAND)
TOKEN_PATTERN = re.compile(rf"{COMMAND}|\s+|(?s:.)")
_WORD = re.compile(f"[{LETTERS}]+|.")
_TRAILING_WORD = re.compile(rf"\\[{LETTERS}]++(?=\s*\Z)")
# Includes the noncharacters that delimit placeholders.
_RESERVED_CHARACTERS = tuple(map(chr, (*range(0x09), *range(0x0B, 0x20), 0x7F, *range(0xFDD0, 0xFDD3))))
_DECODING = str.maketrans({AT_LETTER: "@", NAME_START: "", NAME_END: "", WORD_END: ""})
_LIST_SYNTAX = re.compile(r"\\.|[{},=]", re.S)


class InterpreterError(Exception):
    """A command cannot be executed, because its arguments are malformed or it exceeds a limit."""


class ExpansionLimitError(InterpreterError):
    """Expansion exceeds a limit on its cost, depth or length."""


def remove_reserved_characters(text: str) -> str:
    """Return the file content `text` with a space for each character that has an internal meaning."""
    # A search for each character is several times faster than one for a character class.
    for character in _RESERVED_CHARACTERS:
        if character in text:
            text = text.replace(character, " ")
    return text


@lru_cache(maxsize=4096)
def encode_name(name: str) -> str:
    """Return the key of the command `name`, which may contain any character."""
    name = name.replace("@", AT_LETTER)
    return name if _WORD.fullmatch(name) else f"{NAME_START}{decode_text(name)}{NAME_END}"


def encode_active_character(character: str) -> str:
    """Return the key under which the definition of the active `character` is stored."""
    return encode_name(f"<active {character}>")


def decode_text(text: str) -> str:
    """Return `text` without its internal encoding."""
    return text.translate(_DECODING)


@lru_cache(maxsize=4096)
def format_command(key: str) -> str:
    """Return the token for the command whose encoded name is `key`."""
    return f"\\{key}{WORD_END}" if len(key) > 1 or key.isalpha() or key == AT_LETTER else f"\\{key}"


def parse_command(token: str) -> str:
    """Return the encoded name of the command `token`, or "" if `token` is not exactly one command."""
    match = COMMAND_PATTERN.fullmatch(token.lstrip())
    return match[1] if match else ""


def terminate_command(text: str) -> str:
    """Return `text` with `WORD_END` after its last token if that is a command, so that any text can follow it."""
    start = text.rfind("\\")
    if start < 0 or not (match := _TRAILING_WORD.match(text, start)):
        return text
    is_escaped = (start - len(text[:start].rstrip("\\"))) % 2
    return text if is_escaped else text[: match.end()] + WORD_END


def split_tokens(text: str) -> list[str]:
    """Return the tokens of `text` in a normal form, for comparison."""
    return [
        format_command(match[1]) if match[1] else " " if match[0].isspace() else match[0]
        for match in TOKEN_PATTERN.finditer(text)
        if match[0] != WORD_END
    ]


def remove_outer_braces(text: str) -> str:
    """Return the content of `text` if it is exactly one group, or else `text`."""
    if not (text.startswith("{") and text.endswith("}")):
        return text
    depth = 0
    for match in _LIST_SYNTAX.finditer(text):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth == 0:
            return text[1:-1] if match.end() == len(text) else text
    return text


def _find_separators(text: str, separator: str) -> Iterator[int]:
    """Yield the offset of each `separator`, "," or "=", that is outside braces in `text`."""
    depth = 0
    for match in _LIST_SYNTAX.finditer(text):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth == 0 and match[0] == separator:
            yield match.start()


def split_list_items(text: str) -> list[str]:
    """Split `text` at the commas outside braces, and return the nonempty items without surrounding spaces."""
    boundaries = pairwise((-1, *_find_separators(text + ",", ",")))
    return [item for start, end in boundaries if (item := text[start + 1 : end].strip())]


def parse_key_values(text: str) -> dict[str, str]:
    """Parse a list such as `name={a, b}, resume`. A key without a value has the value ""."""
    values: dict[str, str] = {}
    for item in split_list_items(text):
        key_end = next(_find_separators(item, "="), len(item))
        values[item[:key_end].strip()] = remove_outer_braces(item[key_end + 1 :].strip())
    return values


def split_names(text: str) -> list[str]:
    """Return the items of the comma-separated list `text`, without surrounding spaces or empty items."""
    return [name for item in decode_text(text).split(",") if (name := " ".join(item.split()))]
