"""Spell the math alphabets that math-core lacks with Unicode's mathematical alphanumeric symbols."""

import re
import unicodedata

from encyclopedia.tex.lexer import COMMAND_PATTERN

_UNICODE_STYLE_BY_SUFFIX = {
    "bfcal": "BOLD SCRIPT",
    "bfscr": "BOLD SCRIPT",
    "bffrak": "BOLD FRAKTUR",
    "bfsf": "SANS-SERIF BOLD",
    "bfsfup": "SANS-SERIF BOLD",
    "bfsfit": "SANS-SERIF BOLD ITALIC",
    "sfit": "SANS-SERIF ITALIC",
}
UNICODE_STYLE_BY_COMMAND = {
    prefix + suffix: style for prefix in ("math", "sym") for suffix, style in _UNICODE_STYLE_BY_SUFFIX.items()
}
_COMMAND_OR_ALPHANUMERIC = re.compile(f"{COMMAND_PATTERN.pattern}|[A-Za-z0-9]", re.S)


def apply_alphabet(tex: str, style: str) -> str:
    """Return `tex` with its Latin letters and digits in `style`, a value of `UNICODE_STYLE_BY_COMMAND`."""
    styled_tex = _COMMAND_OR_ALPHANUMERIC.sub(
        lambda match: match[0] if match[1] else _convert_character(match[0], style), tex
    )
    return rf"\boldsymbol{{{styled_tex}}}" if "BOLD" in style else rf"\mathsf{{{styled_tex}}}"


def _convert_character(character: str, style: str) -> str:
    if character.isalpha():
        return unicodedata.lookup(f"MATHEMATICAL {style} {'CAPITAL' if character.isupper() else 'SMALL'} {character}")
    # Unicode has no italic, script or Fraktur digits.
    digit_style = re.sub(" (?:ITALIC|SCRIPT|FRAKTUR)", "", style)
    return unicodedata.lookup(f"MATHEMATICAL {digit_style} {unicodedata.name(character)}")
