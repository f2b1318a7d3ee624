r"""Rewrite the infix fractions of plain TeX that have delimiters or a rule thickness, such as `\above`."""

import re

from encyclopedia.tex.dimensions import DIMENSION_PATTERN, convert_to_ems
from encyclopedia.tex.errors import check_depth
from encyclopedia.tex.lexer import TexLexer

_INFIX_COMMAND = re.compile(r"\\(?:above|(?:over|atop|above)withdelims)(?![a-zA-Z])")


def rewrite_infix_fractions(tex: str, depth: int = 0) -> str:
    r"""Return `tex` with `\genfrac` for each such fraction, which must fill a braced group or all of `tex`."""
    if not _INFIX_COMMAND.search(tex):
        return tex
    check_depth(depth)
    lexer, fragments, start = TexLexer(tex), [], 0
    while token := lexer.read_token("{"):
        if token.text == "{":
            lexer.offset = token.start
            fragments += [tex[start : token.end], rewrite_infix_fractions(lexer.read_argument(), depth + 1), "}"]
            start = lexer.offset
        elif _INFIX_COMMAND.fullmatch(token.text):
            name, numerator = token.command_name, "".join([*fragments, tex[start : token.start]])
            delimiters = [lexer.read_argument(), lexer.read_argument()] if name.endswith("withdelims") else None
            thickness = "0em" if name == "atopwithdelims" else ""
            if name.startswith("above"):
                thickness = f"{convert_to_ems(lexer.consume_pattern(DIMENSION_PATTERN) or lexer.read_argument())}em"
            denominator = rewrite_infix_fractions(tex[lexer.offset :], depth + 1)
            fraction = rf"\genfrac{{}}{{}}{{{thickness}}}{{}}{{{numerator}}}{{{denominator}}}"
            return rf"\left{delimiters[0]} {fraction}\right{delimiters[1]} " if delimiters else fraction
    return "".join([*fragments, tex[start:]])
