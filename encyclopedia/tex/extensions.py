"""Translate the commands of MathJax and KaTeX that math-core lacks into more basic TeX."""

import re
import unicodedata

from encyclopedia.tex.dimensions import DIMENSION_PATTERN
from encyclopedia.tex.errors import TexError
from encyclopedia.tex.lexer import TexLexer
from encyclopedia.tex.macros import expand_call, parse_macro
from encyclopedia.tex.substitutions import COMMAND_TEMPLATES
lazy from encyclopedia.tex.chemistry import translate_formula, translate_quantity

_FONT_BY_MATHVARIANT = {
    "normal": "mathrm", "bold": "mathbf", "italic": "mathit", "bold-italic": "boldsymbol", "double-struck": "mathbb",
    "script": "mathscr", "fraktur": "mathfrak", "sans-serif": "mathsf", "monospace": "mathtt",
}  # fmt: skip


def translate_command(name: str, lexer: TexLexer) -> str | None:
    """Return the TeX for the command `name` and the arguments read from `lexer`, or None if it has no translation."""
    if name in COMMAND_TEMPLATES:
        if name in ("abs", "norm"):
            lexer.consume_pattern(r"\*")
        return expand_call(parse_macro(COMMAND_TEMPLATES[name]), lexer)
    match name:
        case "ce":
            return f"{{{translate_formula(lexer.read_argument())}}}"
        case "pu":
            return f"{{{translate_quantity(lexer.read_argument())}}}"
        case "root":
            return rf"\sqrt[{{{_read_until_command(lexer, 'of')}}}]"
        case "buildrel":
            return rf"\stackrel{{{_read_until_command(lexer, 'over')}}}"
        case "raise" | "lower" | "moveleft" | "moveright" | "minCDarrowwidth" | "minCDarrowheight":
            if not lexer.consume_pattern(DIMENSION_PATTERN):
                lexer.read_argument()
            return ""
        case "makebox":
            while lexer.read_optional_argument() is not None:
                pass
            return rf"\mbox{{{lexer.read_argument()}}}"
        case "scr":
            return rf"\mathscr{{{lexer.read_group_remainder()}}}"
        case "toggle":
            return f"{{{TexLexer(_read_until_command(lexer, 'endtoggle')).read_argument()}}}"
        case "mmlToken":
            return _translate_mathml_token(lexer)
        case "unicode" | "U" | "char":
            return _translate_code_point(name, lexer)
    return None


def _read_until_command(lexer: TexLexer, name: str) -> str:
    start = lexer.offset
    while command := lexer.read_command():
        if command.command_name == name:
            return lexer.tex[start : command.start]
    raise TexError(f"\\{name} is missing")


def _translate_mathml_token(lexer: TexLexer) -> str:
    r"""Read the arguments of `\mmlToken{ELEMENT}[ATTRIBUTES]{TEXT}`. Only the attribute `mathvariant` has an effect."""
    element, attributes, text = lexer.read_argument(), lexer.read_optional_argument(), lexer.read_argument()
    variant = re.search(r"mathvariant\W+([\w-]+)", attributes or "")
    if variant and variant[1] in _FONT_BY_MATHVARIANT:
        return rf"\{_FONT_BY_MATHVARIANT[variant[1]]}{{{text}}}"
    if element == "mtext":
        return rf"\text{{{text}}}"
    return rf"\mathrm{{{text}}}" if len(text) > 1 else text


def _translate_code_point(name: str, lexer: TexLexer) -> str:
    while name == "unicode" and lexer.read_optional_argument() is not None:
        pass
    number = lexer.consume_pattern(r'"[0-9A-F]+|\d+') if name == "char" else lexer.read_argument().strip()
    if match := re.fullmatch(r'(?:0?x|")([0-9a-fA-F]{1,5})|([0-9]{1,6})', "x" + number if name == "U" else number):
        character = chr(int(match[1], 16) if match[1] else int(match[2]))
        if unicodedata.category(character)[0] != "C":
            return r"\backslash" if character == "\\" else rf"\text{{{'\\' * (character in '{}$%#&_')}{character}}}"
    raise TexError(f"\\{name} needs the code point of a printable character")
