"""Replace the commands that MathJax lacks, for the Markdown output."""

import re
from functools import lru_cache
from html import unescape

from encyclopedia.tex.errors import TexError, check_depth
from encyclopedia.tex.lexer import COMMAND_PATTERN, TexLexer, concatenate_tex
from encyclopedia.tex.macros import expand_call, parse_macro
from encyclopedia.tex.math_core_adapter import convert_to_mathml
from encyclopedia.tex.mathjax_commands import MATHJAX_COMMANDS
lazy from encyclopedia.tex.extensions import translate_command
lazy from encyclopedia.tex.mathjax_text import rewrite_text_argument
lazy from encyclopedia.tex.substitutions import COMMAND_SUBSTITUTIONS

_ARROW_SYMBOLS = {
    "xLeftarrow": "Longleftarrow", "xRightarrow": "Longrightarrow", "xleftrightarrow": "longleftrightarrow",
    "xLeftrightarrow": "Longleftrightarrow",
}  # fmt: skip
_EXTENSIBLE_ARROW = re.compile(r"x(?:hook\w+|\w+harpoon\w+|[lL]eft\w*arrow|Rightarrow)")
_TEMPLATES = {
    "widecheck": r"\check{#1}", "Overrightarrow": r"\overset{\Longrightarrow}{#1}",
    "overgroup": r"\overparen{#1}", "undergroup": r"\underparen{#1}", "utilde": r"\underset{\sim}{#1}",
    "overleftharpoon": r"\overset{\leftharpoonup}{#1}", "overrightharpoon": r"\overset{\rightharpoonup}{#1}",
    "overbracket": r"\overbrace{#1}", "underbracket": r"\underbrace{#1}", "underbar": r"\underline{#1}",
    "phase": r"\enclose{phasorangle}{#1}", "angl": r"\enclose{actuarial}{#1}", "angln": r"\enclose{actuarial}{n}",
    "bold": r"\mathbf{#1}", "url": r"\texttt{#1}", "emph": r"\textit{#1}", "textsl": r"\textit{#1}",
    "textmd": r"\text{#1}", "textsc": r"\text{#1}", "mathllap": r"\llap{#1}", "mathrlap": r"\rlap{#1}",
    "mathclap": "{#1}", "clap": "{#1}", "raisebox": r"\raise{#1}{#2}", "prescript": "{}^{#1}_{#2}{#3}",
    "htmlClass": "{#2}", "htmlId": "{#2}", "htmlStyle": "{#2}", "htmlData": "{#2}", "relax": "",
    "footnotesize": r"\small", "SMALL": r"\scriptsize", "Small": r"\small", "HUGE": r"\Huge", "sixptsize": r"\Tiny",
    "medspace": r"\:", "thickspace": r"\;", "operatornamewithlimits": r"\operatorname*",
    "intertext": r"\text{#1}\\", "shortintertext": r"\text{#1}\\", "coloneqq": r"\mathrel{:=}",
    "eqqcolon": r"\mathrel{=:}", "plim": r"\operatorname*{plim}",
    "cramped": "{#1}", "mathreflectbox": "{#1}", "slashed": r"\not{#1}", "cline": "#macro1{}", "vspace": "#macro1{}",
    # MathJax rejects these outside a table cell.
    "hfil": "", "hfill": "", "hfilll": "",
}  # fmt: skip
_PORTABLE_COMMANDS = MATHJAX_COMMANDS.difference(_TEMPLATES)
# The TeX that replaces `\begin` and `\end` of each environment that MathJax 3 lacks.
_ENVIRONMENT_BOUNDARIES = {
    name: (rf"{prefix}\begin{{{replacement}}}{column_spec}", rf"\end{{{replacement}}}{suffix}")
    for names, prefix, replacement, column_spec, suffix in (
        ("dcases cases* dcases*", "", "cases", "", ""),
        ("rcases drcases rcases* drcases*", r"\left.", "array", "{ll}", r"\right\}"),
        ("darray tabular", "", "array", "", ""),
        ("multlined lgathered rgathered gathered* displaymath math", "", "gathered", "", ""),
        ("aligned* split*", "", "aligned", "", ""),
        ("psmallmatrix", r"\left(", "smallmatrix", "", r"\right)"),
        ("bsmallmatrix", r"\left[", "smallmatrix", "", r"\right]"),
        ("vsmallmatrix", r"\left|", "smallmatrix", "", r"\right|"),
        *((f"{kind}matrix*", "", f"{kind}matrix", "", "") for kind in ("", *"pbBvV")),
    )
    for name in names.split()
}
_ENVIRONMENT_COMMAND = re.compile(r"\\(begin|end)\s*\{([a-zA-Z*]+)\}(?:(?<=matrix\*\})\s*\[[lcr]\])?")
_COMMAND_IN_TEXT = re.compile(r"\\(?:text[a-z]*|[mhf]box)\s*\{(?:[^{}\\]++|\{[^{}\\]*+\})*+\{?[^{}\\]*+\\")
_TOKEN_ELEMENT = re.compile(r"<(m[ion])\b[^>]*>([^<]*)</\1>")
_TEXT_COMMAND = re.compile("text(?!color|style|tip)[a-z]*|[mhf]box")


def rewrite_for_mathjax(tex: str, depth: int = 0) -> str:
    """Return `tex` with an equivalent for each command and environment that MathJax lacks, unless it is unknown."""
    check_depth(depth)
    if r"\begin" in tex:
        tex = _ENVIRONMENT_COMMAND.sub(_replace_environment_command, tex)
    if _PORTABLE_COMMANDS.issuperset(COMMAND_PATTERN.findall(tex)) and not _COMMAND_IN_TEXT.search(tex):
        return tex
    lexer, fragments, start = TexLexer(tex), [], 0
    while command := lexer.read_command():
        name = command.command_name
        if name in _PORTABLE_COMMANDS:
            if _TEXT_COMMAND.fullmatch(name) and "\\" in (body := lexer.read_argument()):
                body = rewrite_text_argument(body, lambda formula: rewrite_for_mathjax(formula, depth + 1))
                fragments += [tex[start : command.end], f"{{{body}}}"]
                start = lexer.offset
        elif (replacement := _replace_command(name, lexer)) is not None:
            fragments += [tex[start : command.start], rewrite_for_mathjax(replacement, depth + 1)]
            start = lexer.offset
    return concatenate_tex([*fragments, tex[start:]])


def _replace_environment_command(match: re.Match[str]) -> str:
    boundaries = _ENVIRONMENT_BOUNDARIES.get(match[2])
    return boundaries[match[1] == "end"] if boundaries else match[0]


def _replace_command(name: str, lexer: TexLexer) -> str | None:
    if name in _TEMPLATES:
        if name == "vspace":
            lexer.consume_pattern(r"\*")
        return expand_call(parse_macro(_TEMPLATES[name]), lexer)
    if name in COMMAND_SUBSTITUTIONS:
        return COMMAND_SUBSTITUTIONS[name]
    if _EXTENSIBLE_ARROW.fullmatch(name):
        symbol, below = "\\" + _ARROW_SYMBOLS.get(name, name[1:]), lexer.read_optional_argument()
        arrow = rf"\underset{{{below}}}{{{symbol}}}" if below else symbol
        return rf"\mathrel{{\overset{{{lexer.read_argument()}}}{{{arrow}}}}}"
    translation = translate_command(name, lexer)
    return _convert_symbol(name) if translation is None else translation


@lru_cache(maxsize=1024)
def _convert_symbol(name: str) -> str | None:
    """Return the characters or the operator name that math-core shows for the command `name`, if it is a symbol."""
    try:
        elements = _TOKEN_ELEMENT.findall(convert_to_mathml("\\" + name))
    except TexError:
        return None
    text = re.sub("[\u2061\ufe00\ufe01]", "", unescape("".join(content for _, content in elements)))
    if len(text) > 1 and text.isascii() and text.isalpha():
        return rf"\operatorname{{{text}}}"
    if len(elements) > 1:
        return rf"\mathrel{{{text}}}"
    return "\\" + text if text in set("{}$%#&_") else text or None
