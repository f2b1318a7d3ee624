r"""Replace the commands in the argument of `\text`. MathJax 3 shows them as source, and MathJax 4 rejects most."""

import re
from collections.abc import Callable
from functools import lru_cache
from html import unescape

from encyclopedia.tex.accents import COMBINING_CHARACTER_BY_ACCENT, apply_accent
from encyclopedia.tex.errors import TexError
from encyclopedia.tex.lexer import NESTED_FORMULA_PATTERNS, TexLexer, concatenate_tex
from encyclopedia.tex.math_core_adapter import convert_to_mathml, is_convertible
from encyclopedia.tex.substitutions import COMMAND_SUBSTITUTIONS, FONT_SIZE_PERCENTAGES, TEXT_FONT_COMMANDS

_ARITY_BY_MATH_COMMAND = {
    **dict.fromkeys((*TEXT_FONT_COMMANDS, "ref", "eqref", "url", "ce", "pu", "unicode"), 1),
    **dict.fromkeys(("underline", "underbar", "sout", "textcircled"), 1),
    "textcolor": 2,
}
_COMMANDS_WITH_MATH_ARGUMENT = ("underline", "underbar", "sout", "textcolor")
_MATH_BY_SPECIAL_CHARACTER = {
    **{character: "\\" + character for character in "{}$%#&_"},
    "\\": r"\backslash", "^": r"\hat{}", "~": r"\sim",
}  # fmt: skip
_TEXT_ELEMENT = re.compile("<mtext>([^<]*)</mtext>")


def rewrite_text_argument(body: str, rewrite_math: Callable[[str], str]) -> str:
    r"""Return the text-mode `body` with characters for its symbols and accents, and its other commands in `\(…\)`.

    `rewrite_math` is applied to each nested formula. An unknown command is preserved.
    """
    lexer, fragments, start = TexLexer(body), [], 0
    while token := lexer.read_token("$"):
        formula_pattern = NESTED_FORMULA_PATTERNS.get(token.text)
        if formula_pattern and (formula := lexer.consume_match(formula_pattern)):
            replacement = token.text + rewrite_math(formula[1]) + body[formula.end(1) : formula.end()]
        elif (result := _replace_text_command(token.command_name, lexer, rewrite_math)) is not None:
            replacement = result
        else:
            continue
        fragments += [body[start : token.start], replacement]
        start = lexer.offset
    return concatenate_tex([*fragments, body[start:]])


def _replace_text_command(name: str, lexer: TexLexer, rewrite_math: Callable[[str], str]) -> str | None:
    command = "\\" + name
    if name in _ARITY_BY_MATH_COMMAND:
        *options, content = (lexer.read_argument() for _ in range(_ARITY_BY_MATH_COMMAND[name]))
        content = rf"\text{{{content}}}" if name in _COMMANDS_WITH_MATH_ARGUMENT else content
        arguments = "".join(f"{{{argument}}}" for argument in (*options, content))
        return rf"\({rewrite_math(command + arguments)}\)"
    if name in FONT_SIZE_PERCENTAGES or name == "sixptsize":
        return lexer.consume_pattern("")
    if name in COMBINING_CHARACTER_BY_ACCENT:
        argument = lexer.read_argument()
        if lexer.tex.endswith(("\\i", "\\j"), 0, lexer.offset):
            lexer.consume_pattern("")
        return _escape_special_character(apply_accent(name, _convert_text(argument) or argument))
    if not name.isalpha():
        return None
    if text := _convert_text(command):
        lexer.consume_pattern("")
        return _escape_special_character(text)
    if name in COMMAND_SUBSTITUTIONS or is_convertible(command):
        math = rewrite_math(command)
        return math and rf"\({math}\)"
    return None


def _escape_special_character(text: str) -> str:
    return rf"\({_MATH_BY_SPECIAL_CHARACTER[text]}\)" if text in _MATH_BY_SPECIAL_CHARACTER else text


@lru_cache(maxsize=1024)
def _convert_text(body: str) -> str:
    """Return the characters that math-core shows for the text-mode `body`, or "" unless they are unstyled text."""
    try:
        match = _TEXT_ELEMENT.fullmatch(convert_to_mathml(rf"\text{{{body}}}"))
    except TexError:
        return ""
    return unescape(match[1]) if match else ""
