r"""Commands that make a character active in formulas, or save its ordinary meaning."""

import re

from encyclopedia.read.books.latex.command_table import CommandTable
from encyclopedia.read.books.latex.commands.definitions import define_command, read_defined_key
from encyclopedia.read.books.latex.interpreter import Interpreter
from encyclopedia.read.books.latex.macros import Macro
from encyclopedia.read.books.latex.tokens import (
    ACTIVE_MATH_CHARACTERS,
    LITERAL_CHARACTER,
    LOWERCASE_TILDE,
    format_command,
)

COMMANDS = CommandTable()

_ACTIVE_MATH_CODE = 0x8000
_NUMBER = r"""`\\?[^\s\x04]|"[0-9A-F]{1,6}|'[0-7]{1,8}|[0-9]{1,8}"""
_CODE_ASSIGNMENT = re.compile(rf"({_NUMBER})[ \x04]*=? *(?:\\(?:string|number)[ \x04]*)?({_NUMBER})?[ \x04]*")
_MATH_CODE_QUERY = re.compile(rf" *=? *\\mathcode[ \x04]*({_NUMBER})[ \x04]*")
# TeX never consults the math code of these characters, except for `'`, which is already active.
_SPECIAL_CHARACTERS = "\\{}$%&#^_~'"
# The slots in which the `operators` font has the ASCII character.
_OPERATOR_SLOT = re.compile(r"`\\?([!()+,./:;=?\[\]0-9])")


def _parse_number(text: str) -> int:
    if text.startswith("`"):
        return ord(text[-1])
    return int(text.lstrip("\"'"), {'"': 16, "'": 8}.get(text[0], 10))


def _parse_character(text: str) -> str:
    """Return the character whose code is the TeX number `text`, or "" unless it is an ordinary ASCII character."""
    code = _parse_number(text)
    return chr(code) if ord("!") <= code <= ord("~") and chr(code) not in _SPECIAL_CHARACTERS else ""


def _define_literal_character(interpreter: Interpreter, key: str, character: str) -> None:
    define_command(interpreter, key, Macro(format_command(LITERAL_CHARACTER) + character, is_robust=True))


@COMMANDS.assignments.register("mathcode")
def _set_math_code(interpreter: Interpreter, _: str) -> None:
    is_global, interpreter.is_global = interpreter.is_global, False
    match = interpreter.input.consume_pattern(_CODE_ASSIGNMENT)
    if match and (character := _parse_character(match[1])):
        characters = interpreter.get_active_math_characters().replace(character, "")
        if match[2] and _parse_number(match[2]) == _ACTIVE_MATH_CODE:
            characters += character
        interpreter.set_meaning(ACTIVE_MATH_CHARACTERS, characters, is_global=is_global)


@COMMANDS.assignments.register("lccode")
def _set_lowercase_code(interpreter: Interpreter, _: str) -> None:
    r"""Record the lowercase of `~`, with which `\lowercase{\def~}` defines another active character."""
    match = interpreter.input.consume_pattern(_CODE_ASSIGNMENT)
    if match and match[2] and _parse_number(match[1]) == ord("~"):
        interpreter.set_meaning(LOWERCASE_TILDE, _parse_character(match[2]) or "~")


@COMMANDS.assignments.register("mathchardef")
def _save_math_code(interpreter: Interpreter, _: str) -> None:
    key = read_defined_key(interpreter)
    match = interpreter.input.consume_pattern(_MATH_CODE_QUERY)
    if match and (character := _parse_character(match[1])):
        _define_literal_character(interpreter, key, character)


@COMMANDS.assignments.register("DeclareMathSymbol")
def _declare_math_symbol(interpreter: Interpreter, _: str) -> None:
    key = read_defined_key(interpreter)
    math_class, font, slot = (interpreter.input.read_argument().strip() for _ in range(3))
    if font == "operators" and math_class.startswith("\\mathord") and (match := _OPERATOR_SLOT.fullmatch(slot)):
        _define_literal_character(interpreter, key, match[1])
