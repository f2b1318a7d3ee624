"""Convert TeX formulas to MathML, and to TeX that other renderers accept."""

import re
from functools import lru_cache
from html import escape

from encyclopedia.diagnostics import Problem, locate_offset
from encyclopedia.model.project import Macros
from encyclopedia.tex.comments import remove_tex_comments
from encyclopedia.tex.errors import TexError, UnknownCommandError, check_length
from encyclopedia.tex.lexer import COMMAND_PATTERN, has_trailing_backslash, tokenize_tex
lazy from encyclopedia.tex.github import rewrite_for_github
lazy from encyclopedia.tex.macros import expand_macros
lazy from encyclopedia.tex.math_core_adapter import REQUIRES_REWRITE_PATTERN, check_complexity_limits, convert_to_mathml
lazy from encyclopedia.tex.mathjax import rewrite_for_mathjax
lazy from encyclopedia.tex.rewriter import rewrite_and_convert


def render_mathml(tex: str, macros: Macros, display: bool) -> tuple[str, Problem | None]:
    """Return the HTML for the formula `tex` and None, or the result of `render_invalid_tex` if it is invalid."""
    problem = None
    try:
        check_length(len(tex))
        # The annotation is what a reader copies, so it must not need the project's macros.
        expanded_tex = _expand_formula(remove_tex_comments(tex), macros)
        annotation = f'<annotation encoding="application/x-tex">{escape(expanded_tex.strip(), False)}</annotation>'
        start_tag = '<math display="block">' if display else "<math>"
        content = _convert_expanded_tex(expanded_tex, display, tex)
        markup = f"{start_tag}<semantics><mrow>{content}</mrow>{annotation}</semantics></math>"
        if "</mtext><mo" in markup:
            # Browsers treat a row of text and one operator as an embellished operator, and omit its spacing.
            markup = markup.replace("<mrow><mtext>", "<mrow><mi></mi><mtext>")
    except TexError as error:
        markup, problem = render_invalid_tex(tex, error)
    # Only a focusable element can be scrolled with the keyboard.
    return f'<span class="math-display" tabindex="0">{markup}</span>' if display else markup, problem


def render_invalid_tex(tex: str, error: TexError) -> tuple[str, Problem]:
    """Return HTML that shows the source `tex`, and a problem for `error` whose location is relative to `tex`."""
    hint = "define it under [macros] in entries.toml" if isinstance(error, UnknownCommandError) else ""
    message = error.problem.message if error.problem.code == "text-limit" else f"invalid TeX: {error.problem.message}"
    source_html = escape(remove_tex_comments(tex).strip(), False)
    markup = f'<code class="invalid-tex" title="{escape(message)}">{source_html}</code>'
    return markup, Problem(error.problem.code, message, locate_offset(tex, error.offset, 1), hint)


def convert_to_portable_tex(tex: str, macros: Macros) -> str:
    """Return `tex` in a form that GitHub renders, with `macros` expanded and without comments."""
    tex = remove_tex_comments(tex)
    if "\\" not in tex:
        return tex.strip()
    try:
        check_length(len(tex))
        tex = _expand_formula(tex, macros)
        tex = rewrite_for_github(rewrite_for_mathjax(tex))
    except TexError:
        pass  # `render_mathml` reports the error, and the source is the best fallback.
    return _strip_whitespace(tex)


def validate_macro(name: str, body: str) -> str:
    """Return an error message for a project macro, or an empty string if it is valid. `body` may use other macros."""
    if not re.fullmatch(r"\\?[a-zA-Z]+", name):
        return "a macro's name is made of the letters a to z only"
    without_commands = COMMAND_PATTERN.sub("", remove_tex_comments(body))
    if without_commands.endswith("\\"):
        return "it ends in a lone backslash"
    if without_commands.count("{") != without_commands.count("}"):
        return "its braces do not balance"
    if re.search(r"(?<![{#])#(?![1-9#])", without_commands):
        return r"a parameter is written #1 to #9, and the sign itself \#"
    try:
        check_complexity_limits(expand_macros("\\" + name.removeprefix("\\") + "{x}" * 9, ((name, body),)))
    except TexError as error:
        return error.problem.message
    return ""


# Cached because each formula is converted to MathML and then to portable TeX.
@lru_cache(maxsize=1)
def _expand_formula(tex: str, macros: Macros) -> str:
    return expand_macros(tex, macros)


def _strip_whitespace(tex: str) -> str:
    """Strip `tex`, but preserve the space of a final `\\ ` command."""
    tex = tex.strip()
    return tex + " {}" if has_trailing_backslash(tex) else tex


def _convert_expanded_tex(tex: str, display: bool, source_tex: str) -> str:
    """Return the MathML content for `tex`, rewriting it only if necessary. Error offsets refer to `source_tex`."""
    if not REQUIRES_REWRITE_PATTERN.search(tex):
        try:
            return convert_to_mathml(tex, display)
        except TexError:
            pass
    check_complexity_limits(tex)
    try:
        return rewrite_and_convert(tex, display)
    except TexError as error:
        error.offset = _find_error_offset(source_tex, error)
        raise


def _find_error_offset(source_tex: str, error: TexError) -> int:
    """Return the offset of the unknown command or unmatched brace in `source_tex`, or else of its first token."""
    if isinstance(error, UnknownCommandError):
        match = re.search(re.escape(error.command) + "(?![a-zA-Z])", source_tex)
        return match.start() if match else 0
    depth = 0
    for token in tokenize_tex(source_tex, "{}"):
        depth += (token.text == "{") - (token.text == "}")
        if depth < 0:
            return token.start
    return len(source_tex) - len(source_tex.lstrip())
