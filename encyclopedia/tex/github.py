"""Replace the commands that make GitHub reject a formula."""

import re

from encyclopedia.tex.errors import check_depth
from encyclopedia.tex.lexer import TexLexer, concatenate_tex
from encyclopedia.tex.macros import expand_call, parse_macro
lazy from encyclopedia.tex.extensions import translate_command

# The replacements, in the format of `parse_macro`.
_TEMPLATES = {
    "operatorname": r"\mathop{\mathrm{#1}}",
    "phantom": r"#macro1{{\ }}",
    "hphantom": r"#macro1{{\ }}",
    "vphantom": "#macro1{{}}",
    "colorbox": r"\text{#2}",
    "fcolorbox": r"\boxed{\text{#3}}",
    "mathchoice": "#macro4{{#2}}",
    "require": "#macro1{}",
    **dict.fromkeys(("href", "class", "cssId", "style"), "{#2}"),
}
_MACROS = {name: parse_macro(template) for name, template in _TEMPLATES.items()}
_TRANSLATED_COMMANDS = ("unicode", "mmlToken", "mathtip", "texttip", "toggle")
_PREFILTER = re.compile(rf"\\(?:{'|'.join((*_TEMPLATES, *_TRANSLATED_COMMANDS))})")
_SCRIPT_START = re.compile(r"\s*[_^]")


def rewrite_for_github(tex: str, depth: int = 0) -> str:
    """Return `tex` without the rejected commands. It loses box colours, phantom widths and link targets."""
    check_depth(depth)
    if not _PREFILTER.search(tex):
        return tex
    lexer, fragments, start = TexLexer(tex), [], 0
    while command := lexer.read_command():
        name = command.command_name
        needs_nolimits = name == "operatorname" and not lexer.consume_pattern(r"\*")
        if name in _MACROS:
            replacement = expand_call(_MACROS[name], lexer)
        elif name in _TRANSLATED_COMMANDS:
            replacement = translate_command(name, lexer) or ""
        else:
            continue
        fragments += [tex[start : command.start], rewrite_for_github(replacement, depth + 1)]
        if needs_nolimits and _SCRIPT_START.match(tex, lexer.offset):
            fragments.append(r"\nolimits")
        start = lexer.offset
    return concatenate_tex([*fragments, tex[start:]])
